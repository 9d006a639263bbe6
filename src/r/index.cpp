// Routines that extract and replace elements.
#include "core/assign.h"
#include "core/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// A pick is a run, c(count, from, by), or else list(count, positions, may_repeat, ...).
Selection selection_of(SEXP picks, const std::vector<double>& extents) {
  Selection selection(extents.size());
  for (std::size_t k = 0; k < extents.size(); ++k) {
    SEXP pick = VECTOR_ELT(picks, static_cast<R_xlen_t>(k));
    Subscript& subscript = selection[k];
    subscript.extent = static_cast<Length>(extents[k]);
    if (TYPEOF(pick) == REALSXP) {
      subscript.count = static_cast<Length>(REAL(pick)[0]);
      subscript.start = static_cast<Length>(REAL(pick)[1]) - 1;
      subscript.step = static_cast<Length>(REAL(pick)[2]);
    } else {
      subscript.positions = operand(VECTOR_ELT(pick, 1));
      subscript.count = subscript.positions->length;
      subscript.may_repeat = Rcpp::as<bool>(VECTOR_ELT(pick, 2));
    }
  }
  return selection;
}

SEXP extracted(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP attributes) {
  const Selection selection = selection_of(picks, extents);
  return new_array(extract(operand(x), selection), attributes);
}
CUARRAY_EXPORT(extracted);

// x with `value` recycled over the picks.
SEXP replaced(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP value) {
  const Selection selection = selection_of(picks, extents);
  const std::vector<NodePtr> nodes = operands({x, value});
  const DType type = promote(nodes[0]->type, nodes[1]->type);
  const NodePtr result = assign(convert(nodes[0], type), selection, recycle(convert(nodes[1], type), selected_count(selection)));
  return dressed_array(result, [&](SEXP fresh) { SHALLOW_DUPLICATE_ATTRIB(fresh, x); });
}
CUARRAY_EXPORT(replaced);

}  // namespace
}  // namespace cuarray::r

// Routines that extract and replace elements.
#include "core/graph/assign.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "r/operands.h"
#include "r/results.h"
#include "r/subscripts.h"

namespace cuarray::r {
namespace {

SEXP extract_elements(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP attributes) {
  const Selection selection = selection_of(picks, extents);
  return new_array(extract(operand(x), selection), attributes);
}
CUARRAY_EXPORT(extract_elements);

// x with `value` recycled over the selection.
SEXP with_replacement(SEXP x, const Selection& selection, SEXP value) {
  const std::vector<NodePtr> nodes = operands({x, value});
  const DType type = promote(nodes[0]->type, nodes[1]->type);
  const NodePtr result = assign(convert(nodes[0], type), selection,
                                recycle(convert(nodes[1], type), selected_count(selection)));
  return new_array_with(result, [&](SEXP fresh) { SHALLOW_DUPLICATE_ATTRIB(fresh, x); });
}

SEXP replace_elements(SEXP x, SEXP picks, const std::vector<double>& extents, SEXP value) {
  return with_replacement(x, selection_of(picks, extents), value);
}
CUARRAY_EXPORT(replace_elements);

// Slices in loops are too frequent to leave to R code. These two routines do those that need no
// thought about names, warnings or errors. For any other they give the list of subscripts.

SEXP quick_extract(SEXP x, SEXP frame, int count, SEXP drop) {
  const Rcpp::Shield<SEXP> subscripts(subscripts_in(frame, count));
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const bool unnamed =
      Rf_getAttrib(x, count == 1 ? R_NamesSymbol : R_DimNamesSymbol) == R_NilValue &&
      Rf_length(dim) != 1 && Rf_getAttrib(dim, R_NamesSymbol) == R_NilValue;
  const bool whole = count == 1 && VECTOR_ELT(subscripts, 0) == R_MissingArg;
  const std::optional<Selection> selection =
      is_operand(x) && unnamed && !whole ? regular_selection(x, subscripts) : std::nullopt;
  if (!selection) {
    return subscripts;
  }
  const bool drops = Rf_asLogical(drop) != FALSE;
  std::vector<int> extents;
  for (const Subscript& subscript : *selection) {
    if (count > 1 && !(drops && subscript.count == 1)) {
      extents.push_back(static_cast<int>(subscript.count));
    }
  }
  if (selected_count(*selection) == 1 && drops) {
    Length offset = 0;
    for (auto along = selection->rbegin(); along != selection->rend(); ++along) {
      offset = offset * along->extent + along->start;
    }
    const NodePtr values = operand(x);
    return plain_scalar(element_at(values, offset), values->type);
  }
  return new_array_with(extract(operand(x), *selection), [&](SEXP result) {
    if (extents.size() > 1) {
      set_dim(result, extents);
    }
  });
}
CUARRAY_EXPORT(quick_extract);

SEXP quick_replace(SEXP x, SEXP frame, int count, SEXP value) {
  const Rcpp::Shield<SEXP> subscripts(subscripts_in(frame, count));
  if (is_operand(x) && is_operand(value) && XLENGTH(value) > 0) {
    const std::optional<Selection> selection = regular_selection(x, subscripts);
    if (selection && selected_count(*selection) % XLENGTH(value) == 0) {
      return with_replacement(x, *selection, value);
    }
  }
  return subscripts;
}
CUARRAY_EXPORT(quick_replace);

}  // namespace
}  // namespace cuarray::r

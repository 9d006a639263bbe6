// Routines for element-wise functions.
#include <string>

#include "core/graph/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// The result has all of x's attributes, or only its shape and names.
SEXP map_one(SEXP name, SEXP x, bool keeps_all) {
  const Op op = op_named(CHAR(STRING_ELT(name, 0)));
  return new_array_with(operate(op, operand(x)), [&](SEXP result) {
    array_of(result).holds_exact_integers =
        (op == Op::negate || op == Op::abs) && holds_exact_integers(x);
    if (keeps_all) {
      SHALLOW_DUPLICATE_ATTRIB(result, x);
    } else {
      copy_shape(x, result);
    }
  });
}
CUARRAY_EXPORT(map_one);

SEXP map_many(const std::string& name, SEXP list, Length length, SEXP attributes) {
  return new_array(fold(op_named(name), operands(elements_of(list)), length), attributes);
}
CUARRAY_EXPORT(map_many);

SEXP select_where(SEXP test, SEXP yes, SEXP no, SEXP attributes) {
  const NodePtr mask = operand(test);
  const std::vector<NodePtr> nodes = operands({yes, no});
  return new_array(select(mask, recycle(nodes[0], mask->length), recycle(nodes[1], mask->length)),
                   attributes);
}
CUARRAY_EXPORT(select_where);

// The number of operands of each operation in the table, by name.
Rcpp::IntegerVector operations() {
  Rcpp::IntegerVector counts;
  for (const OpInfo& about : operation_table()) {
    counts.push_back(about.operands, about.name);
  }
  return counts;
}
CUARRAY_EXPORT_PLAIN(operations);

}  // namespace
}  // namespace cuarray::r

// The routines for matrix products.
#include "core/algebra/product.h"

#include "r/product.h"
#include "r/quick.h"

namespace cuarray::r {
namespace {

// A form is c(rows, columns, whether to transpose).
ProductOperand factor(NodePtr values, const std::vector<double>& form) {
  return {std::move(values), static_cast<Length>(form.at(0)), static_cast<Length>(form.at(1)),
          form.at(2) != 0};
}

SEXP product(SEXP x, const std::vector<double>& x_form, SEXP y, const std::vector<double>& y_form,
             SEXP attributes) {
  const std::vector<NodePtr> nodes = x == y ? operands({x}) : operands({x, y});
  return new_array(multiply(factor(nodes.front(), x_form), factor(nodes.back(), y_form)),
                   attributes);
}
CUARRAY_EXPORT(product);

// A factor, by the extents that the product keeps and that it sums over.
struct Side {
  Length kept;
  Length depth;
  SEXP labels;
};

// A vector has the depth, unless `is_outer`.
Side side_of(SEXP x, int kept, bool is_outer) {
  if (SEXP dim = dim_of(x); dim != R_NilValue) {
    return {INTEGER_ELT(dim, kept), INTEGER_ELT(dim, 1 - kept), labels_along(x, kept)};
  }
  return is_outer ? Side{XLENGTH(x), 1, R_NilValue} : Side{1, XLENGTH(x), R_NilValue};
}

// A GPU's product of floats loses NA, so R code has to see those unless `takes_floats`.
SEXP quick_product(SEXP name, SEXP x, SEXP y, bool takes_floats) {
  if (TYPEOF(x) == S4SXP) {
    return text_of(name) == "tcrossprod" ? R_NilValue
                                         : quick_sparse_product(x, y, text_of(name) == "crossprod");
  }
  y = y == R_NilValue && text_of(name) != "%*%" ? x : y;
  if (!is_usual(x) || !is_usual(y) || !has_usual_shape(x) || !has_usual_shape(y)) {
    return R_NilValue;
  }
  enter_engine();
  const bool x_turns = text_of(name) == "crossprod";
  const bool y_turns = text_of(name) == "tcrossprod";
  const int vectors = (dim_of(x) == R_NilValue ? 1 : 0) + (dim_of(y) == R_NilValue ? 1 : 0);
  const Side left = side_of(x, x_turns ? 1 : 0, y_turns);
  const Side right = side_of(y, y_turns ? 0 : 1, y_turns);
  // R's versions differ on what is left out here.
  const bool loses_labels = x == y && Rf_getAttrib(x, R_DimNamesSymbol) != R_NilValue &&
                            left.labels == R_NilValue && right.labels == R_NilValue;
  if (left.depth != right.depth || std::max(left.kept, right.kept) > scalar::kMaxInt ||
      (vectors > 0 && y_turns && x != y) || (vectors > 0 && !y_turns && left.depth == 1) ||
      loses_labels ||
      (!takes_floats && (is_single(operand_type(x)) || is_single(operand_type(y))))) {
    return R_NilValue;
  }
  const std::vector<NodePtr> nodes = x == y ? operands({x}) : operands({x, y});
  const NodePtr result = multiply(
      {nodes.front(), x_turns ? left.depth : left.kept, x_turns ? left.kept : left.depth, x_turns},
      {nodes.back(), y_turns ? right.kept : right.depth, y_turns ? right.depth : right.kept,
       y_turns});
  return new_array_with(result, [&](SEXP fresh) {
    set_matrix_shape(fresh, left.kept, right.kept, left.labels, right.labels);
  });
}
CUARRAY_EXPORT_PLAIN(quick_product);

}  // namespace
}  // namespace cuarray::r

// The routine for matrix products.
#include "core/algebra/product.h"

#include "r/operands.h"
#include "r/results.h"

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

}  // namespace
}  // namespace cuarray::r

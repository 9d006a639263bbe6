// Routines for Fourier transforms and convolutions.
#include "core/signals/signals.h"

#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// The result has x's attributes. Base R takes any `inverse` that is not true as false.
SEXP fourier_transform(SEXP x, const std::vector<double>& extents, SEXP inverse) {
  bool backwards = false;
  with_r([&] {
    backwards = Rf_asLogical(inverse) == TRUE;
    return R_NilValue;
  });
  return new_array_with(fourier(operand(x), {extents.begin(), extents.end()}, backwards),
                        [&](SEXP result) { SHALLOW_DUPLICATE_ATTRIB(result, x); });
}
CUARRAY_EXPORT(fourier_transform);

// A form has a column for each field of a ConvolutionAxis, and a row for each dimension.
ConvolutionAxis convolution_axis(const std::vector<double>& form, std::size_t dimension) {
  const auto field = [&](std::size_t k) { return static_cast<Length>(form.at(2 * k + dimension)); };
  return {field(0), field(1), field(2), field(3), field(4)};
}

SEXP sliding_sums(SEXP x, SEXP weights, const std::vector<double>& form) {
  const std::vector<NodePtr> nodes = operands({x, weights});
  return new_array(
      correlate(nodes[0], nodes[1], convolution_axis(form, 0), convolution_axis(form, 1)),
      R_NilValue);
}
CUARRAY_EXPORT(sliding_sums);

}  // namespace
}  // namespace cuarray::r

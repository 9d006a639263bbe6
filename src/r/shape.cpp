// Routines that rearrange and join arrays.
#include "core/graph/bind.h"
#include "core/graph/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

SEXP strided_view(SEXP x, Length offset, const std::vector<double>& extents,
                  const std::vector<double>& strides, SEXP attributes) {
  std::vector<Axis> axes;
  axes.reserve(extents.size());
  for (std::size_t k = 0; k < extents.size(); ++k) {
    axes.push_back({checked_length(extents[k]), static_cast<Length>(strides.at(k))});
  }
  return rearranged(x, new_array(view(operand(x), offset, axes), attributes));
}
CUARRAY_EXPORT(strided_view);

SEXP recycle_array(SEXP x, double length, SEXP attributes) {
  return rearranged(x, new_array(recycle(operand(x), checked_length(length)), attributes));
}
CUARRAY_EXPORT(recycle_array);

// Stacks the pieces, each first recycled to its length.
SEXP bind_arrays(SEXP list, const std::vector<double>& lengths, Length columns, SEXP attributes) {
  std::vector<NodePtr> pieces = operands(elements_of(list));
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    pieces[k] = recycle(pieces[k], checked_length(lengths.at(k)));
  }
  return new_array(stack(pieces, columns), attributes);
}
CUARRAY_EXPORT(bind_arrays);

}  // namespace
}  // namespace cuarray::r

// Routines for reductions.
#include "core/reduce.h"

#include <string>

#include "core/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

SEXP reduce_whole(SEXP x, const std::string& name, bool skip_missing) {
  const NodePtr values = operand(x);
  return plain_scalar(reduce_all(values, reducer_named(name), skip_missing), is_complex(values->type) ? DType::complex : DType::float64);
}
CUARRAY_EXPORT(reduce_whole);

// Reduces the middle one of three extents. Floats give floats.
SEXP reduce_middle(SEXP x, const std::string& name, bool skip_missing, const std::vector<double>& extents, SEXP attributes) {
  const NodePtr values = operand(x);
  const NodePtr result = reduce(values, {reducer_named(name), skip_missing, checked_length(extents.at(0)),
                                         checked_length(extents.at(1)), checked_length(extents.at(2))});
  return new_array(is_single(values->type) ? convert(result, single_precision(result->type)) : result, attributes);
}
CUARRAY_EXPORT(reduce_middle);

SEXP element(SEXP x, Length position) {
  const NodePtr values = operand(x);
  return plain_scalar(element_at(values, position - 1), values->type);
}
CUARRAY_EXPORT(element);

SEXP which_nonzero(SEXP mask) { return new_array(nonzero_positions(operand(mask)), R_NilValue); }
CUARRAY_EXPORT(which_nonzero);

}  // namespace
}  // namespace cuarray::r

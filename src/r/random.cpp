// The routine for random draws.
#include <cstdint>
#include <string>

#include "core/graph/formula.h"
#include "core/graph/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// An empty parameter gives NA.
SEXP random_draws(const std::string& name, double count, SEXP a, SEXP b,
                  const std::vector<double>& key_pieces) {
  const Length length = checked_length(count);
  if (XLENGTH(a) == 0 || XLENGTH(b) == 0) {
    return new_array(constant(DType::float64, scalar::na<double>(), length), R_NilValue);
  }
  const NodePtr first = recycle(operand(a), length);
  return new_array(draw(name, first, recycle(operand(b), length), random_key(key_pieces)),
                   R_NilValue);
}
CUARRAY_EXPORT(random_draws);

}  // namespace
}  // namespace cuarray::r

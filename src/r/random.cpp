// The routine for random draws.
#include <cstdint>
#include <string>

#include "core/formula.h"
#include "core/graph.h"
#include "r/operands.h"
#include "r/results.h"

namespace cuarray::r {
namespace {

// The key comes as 16-bit pieces, the highest first. An empty parameter gives NA.
SEXP random_draws(const std::string& name, double count, SEXP a, SEXP b,
                  const std::vector<double>& key_pieces) {
  std::uint64_t key = 0;
  for (const double piece : key_pieces) {
    key = key << 16 | static_cast<std::uint64_t>(piece);
  }
  const Length length = checked_length(count);
  if (XLENGTH(a) == 0 || XLENGTH(b) == 0) {
    return new_array(constant(DType::float64, scalar::na<double>(), length), R_NilValue);
  }
  const NodePtr first = recycle(operand(a), length);
  return new_array(draw(name, first, recycle(operand(b), length), key), R_NilValue);
}
CUARRAY_EXPORT(random_draws);

}  // namespace
}  // namespace cuarray::r

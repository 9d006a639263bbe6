#include "core/algebra_backend.h"
#include "cuda/areas.h"

namespace cuarray::cuda {

Algebra& algebra(const Device& /*device*/) {
  static Algebra routines;
  return routines;
}

}  // namespace cuarray::cuda

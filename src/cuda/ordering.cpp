#include "core/ordering_backend.h"
#include "cuda/areas.h"

namespace cuarray::cuda {

Ordering& ordering(const Device& /*device*/) {
  static Ordering routines;
  return routines;
}

}  // namespace cuarray::cuda

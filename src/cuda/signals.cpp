#include "core/signals_backend.h"
#include "cuda/areas.h"

namespace cuarray::cuda {

Signals& signals(const Device& /*device*/) {
  static Signals routines;
  return routines;
}

}  // namespace cuarray::cuda

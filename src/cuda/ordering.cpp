#include "cuda/ordering.h"

#include "cuda/areas.h"

namespace cuarray::cuda {

OrderingBackend& ordering(const Device& device) {
  static CudaOrdering routines(device);
  return routines;
}

}  // namespace cuarray::cuda

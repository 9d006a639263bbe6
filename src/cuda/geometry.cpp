#include "core/geometry_backend.h"
#include "cuda/areas.h"

namespace cuarray::cuda {

Geometry& geometry(const Device& /*device*/) {
  static Geometry routines;
  return routines;
}

}  // namespace cuarray::cuda

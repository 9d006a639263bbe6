#include "core/geometry_backend.h"
#include "cpu/areas.h"

namespace cuarray::cpu {

Geometry& geometry() {
  static Geometry routines;
  return routines;
}

}  // namespace cuarray::cpu

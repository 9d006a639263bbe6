#include "core/ordering_backend.h"
#include "cpu/areas.h"

namespace cuarray::cpu {

Ordering& ordering() {
  static Ordering routines;
  return routines;
}

}  // namespace cuarray::cpu

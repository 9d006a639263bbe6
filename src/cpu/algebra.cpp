#include "core/algebra_backend.h"
#include "cpu/areas.h"

namespace cuarray::cpu {

Algebra& algebra() {
  static Algebra routines;
  return routines;
}

}  // namespace cuarray::cpu

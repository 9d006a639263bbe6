#include "core/signals_backend.h"
#include "cpu/areas.h"

namespace cuarray::cpu {

Signals& signals() {
  static Signals routines;
  return routines;
}

}  // namespace cuarray::cpu

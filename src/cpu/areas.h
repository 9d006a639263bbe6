// This back end's form of each area in core/runtime/backend.h.
#pragma once

#include "core/runtime/backend.h"

namespace cuarray::cpu {

Algebra& algebra();
Ordering& ordering();
Signals& signals();
Sparses& sparses();
Geometry& geometry();
Batches& batches();

}  // namespace cuarray::cpu

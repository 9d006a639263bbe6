// This back end's form of each area in core/runtime/backend.h.
#pragma once

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

Algebra& algebra(const Device& device);
Ordering& ordering(const Device& device);
Signals& signals(const Device& device);
Sparses& sparses(const Device& device);
Geometry& geometry(const Device& device);
Batches& batches(const Device& device);

}  // namespace cuarray::cuda

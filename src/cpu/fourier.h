// The CPU's Fourier transform, in O(n log n) time for every length.
#pragma once

#include "core/signals/backend.h"

namespace cuarray::cpu {

// For a transform with one extent.
void transform_columns(const Transform& transform);

}  // namespace cuarray::cpu

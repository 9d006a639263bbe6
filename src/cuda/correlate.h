// Sliding weighted sums over a matrix.
#pragma once

#include "core/signals/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

void correlate(const Correlation& correlation, const Device& device);

}  // namespace cuarray::cuda

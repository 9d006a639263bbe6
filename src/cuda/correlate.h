// Sliding weighted sums over a matrix.
#pragma once

#include <cuda_runtime_api.h>

#include "core/signals/backend.h"

namespace cuarray::cuda {

void correlate(const Correlation& correlation, cudaStream_t stream);

}  // namespace cuarray::cuda

// Makes a square matrix symmetric by copying its upper triangle to the lower.
#pragma once

#include <cuda_runtime_api.h>

#include "core/dtype.h"

namespace cuarray::cuda {

void mirror_upper_triangle(void* matrix, DType type, Length order, cudaStream_t stream);

}  // namespace cuarray::cuda

// Transposes one triangle of a square matrix.
#pragma once

#include <cuda_runtime_api.h>

#include "core/base/dtype.h"

namespace cuarray::cuda {

// Writes the lower triangle of `to`. If that is `from`, the matrix becomes symmetric.
void transpose_upper_triangle(const void* from, void* to, DType type, Length order,
                              cudaStream_t stream);

// Moves the lower triangle to the upper, and leaves zeros below the diagonal.
void move_lower_triangle_up(void* matrix, DType type, Length order, cudaStream_t stream);

}  // namespace cuarray::cuda

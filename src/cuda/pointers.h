// The arrays of pointers that cuBLAS's and cuSOLVER's batched routines take.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "batch/job.h"

namespace cuarray::cuda {

void list_pointers(const batch::Table& table, std::size_t element_size, int count, void* out,
                   cudaStream_t stream);

}  // namespace cuarray::cuda

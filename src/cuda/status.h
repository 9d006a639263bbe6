// Turns the CUDA runtime's status values into faults.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "core/error.h"
#include "core/fork.h"

namespace cuarray::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // Clears an error that the device can recover from.
    throw Error(status == cudaErrorMemoryAllocation ? Fault::memory : Fault::device,
                std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
  }
}

inline void require_own_process() {
  if (in_forked_child()) {
    throw Error(
        Fault::device,
        "CUDA cannot be used in a forked process, as under mclapply(); use a socket cluster");
  }
}

}  // namespace cuarray::cuda

// Turns the CUDA runtime's status values into faults.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "core/base/error.h"
#include "core/runtime/fork.h"

namespace cuarray::cuda {

// After one of these, CUDA answers every later call of the process with it.
inline bool loses_device(cudaError_t status) {
  return status == cudaErrorIllegalAddress || status == cudaErrorMisalignedAddress ||
         status == cudaErrorInvalidAddressSpace || status == cudaErrorIllegalInstruction ||
         status == cudaErrorInvalidPc || status == cudaErrorHardwareStackError ||
         status == cudaErrorAssert || status == cudaErrorLaunchFailure ||
         status == cudaErrorLaunchTimeout || status == cudaErrorECCUncorrectable;
}

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // Clears an error that the device can recover from.
    throw Error(status == cudaErrorMemoryAllocation ? Fault::memory : Fault::device,
                std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status) +
                    (loses_device(status)
                         ? ". After such a fault, as in a kernel's own C code, all arrays on the "
                           "device are lost, and R must be restarted to use it again"
                         : ""));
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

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

inline const char* advice_on(cudaError_t status) {
  if (status == cudaErrorLaunchTimeout) {
    return ". The watchdog of a card that drives a screen has ended a long kernel. All arrays on "
           "the device are lost: restart R, and work in smaller steps or on a card with no screen";
  }
  return loses_device(status) ? ". After such a fault, as in a kernel's own C code, all arrays on "
                                "the device are lost, and R must be restarted to use it again"
                              : "";
}

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // Clears an error that the device can recover from.
    throw Error(status == cudaErrorMemoryAllocation ? Fault::memory : Fault::device,
                std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status) +
                    advice_on(status));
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

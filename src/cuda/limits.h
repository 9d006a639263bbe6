// The hardware limits that gpuquery() prints.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "core/runtime/runtime.h"
#include "cuda/status.h"

namespace cuarray::cuda {

inline std::vector<std::pair<std::string, double>> device_limits() {
  constexpr std::array<std::pair<const char*, cudaDeviceAttr>, 17> kLimits{{
      {"multiprocessors", cudaDevAttrMultiProcessorCount},
      {"clock rate in kHz", cudaDevAttrClockRate},
      {"bytes of shared memory per block", cudaDevAttrMaxSharedMemoryPerBlock},
      {"bytes of constant memory", cudaDevAttrTotalConstantMemory},
      {"registers per block", cudaDevAttrMaxRegistersPerBlock},
      {"warp size", cudaDevAttrWarpSize},
      {"largest pitch in bytes", cudaDevAttrMaxPitch},
      {"threads per block", cudaDevAttrMaxThreadsPerBlock},
      {"largest block in x", cudaDevAttrMaxBlockDimX},
      {"largest block in y", cudaDevAttrMaxBlockDimY},
      {"largest block in z", cudaDevAttrMaxBlockDimZ},
      {"largest grid in x", cudaDevAttrMaxGridDimX},
      {"largest grid in y", cudaDevAttrMaxGridDimY},
      {"largest grid in z", cudaDevAttrMaxGridDimZ},
      {"texture alignment in bytes", cudaDevAttrTextureAlignment},
      {"engines that copy during kernels", cudaDevAttrAsyncEngineCount},
      {"kernel time-out (1 if there is one)", cudaDevAttrKernelExecTimeout},
  }};
  require_own_process();
  std::vector<std::pair<std::string, double>> found;
  for (const auto& [name, attribute] : kLimits) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, settings().device), "describing a device");
    found.emplace_back(name, value);
  }
  return found;
}

}  // namespace cuarray::cuda

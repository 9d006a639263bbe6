// Launches a kernel that calls await_earlier_work() before it touches memory.
#pragma once

#include "cuda/device.h"
#include "cuda/status.h"

namespace cuarray::cuda {

// From Hopper on it is set up while the kernel before it runs, which saves 0.5 microseconds of 3.
inline void launch_early(const void* kernel, unsigned blocks, unsigned threads, void** parameters,
                         const Device& device) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t settings{};
  settings.gridDim = dim3(blocks);
  settings.blockDim = dim3(threads);
  settings.stream = device.stream;
  settings.attrs = &overlap;
  settings.numAttrs = device.capability >= 90 ? 1 : 0;
  check(cudaLaunchKernelExC(&settings, kernel, parameters), "launching a kernel");
}

}  // namespace cuarray::cuda

// What the parts of the CUDA back end share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace cuarray::cuda {

struct Device {
  // Room for the partial states of one reduction: a few waves of threads with one state each.
  // Between reductions, other work uses it as scratch.
  static constexpr std::size_t kStateBytes = std::size_t{32} << 20;

  cudaStream_t stream = nullptr;
  int capability = 0;
  int multiprocessors = 0;
  // Whether it drives a screen or has slow doubles, so that a large product may take too long.
  bool cuts_products = false;
  bool emulates = false;
  void* partial_states = nullptr;

  // A screen's watchdog ends a kernel after some seconds. So many operations take 0.2 s where
  // doubles run at 1/64 of the rate of floats, which is two a cycle on each multiprocessor.
  [[nodiscard]] double operations_in_launch() const { return 6e8 * multiprocessors; }
};

// For what only this back end can do.
const Device& running_device();

}  // namespace cuarray::cuda

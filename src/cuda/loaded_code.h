// Compiled code in the driver's hands. It stays loaded until the process ends.
#pragma once

#include <string>
#include <utility>

#include "cuda/device.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {

class LoadedCode {
 public:
  explicit LoadedCode(std::string code) : code_(std::move(code)) {
    check(cudaLibraryLoadData(&library_, code_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
          "loading a kernel");
  }
  LoadedCode(const LoadedCode&) = delete;
  LoadedCode& operator=(const LoadedCode&) = delete;
  ~LoadedCode() = default;

  [[nodiscard]] cudaKernel_t kernel(const std::string& symbol) const {
    cudaKernel_t found = nullptr;
    check(cudaLibraryGetKernel(&found, library_, symbol.c_str()), "loading a kernel");
    return found;
  }

 private:
  // The driver loads lazily, and may read this at the first launch.
  std::string code_;
  cudaLibrary_t library_ = nullptr;
};

// How many of a kernel's blocks the card runs at once.
inline long long resident_blocks(cudaKernel_t kernel, const Device& device) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, grid::kBlockThreads, 0),
        "sizing a grid");
  return static_cast<long long>(blocks) * device.multiprocessors;
}

}  // namespace cuarray::cuda

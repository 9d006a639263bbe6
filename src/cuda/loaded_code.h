// Source on its way to the driver's hands. Once loaded, it stays until the process ends.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "core/runtime/runtime.h"
#include "cuda/compiler.h"
#include "cuda/device.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {

class LoadedCode : public Compilation {
 public:
  LoadedCode(Source source, const Device& device)
      : Compilation(std::move(source), device.capability) {}

  // Waits for the compiler if need be.
  cudaKernel_t kernel(const std::string& symbol) {
    if (library_ == nullptr) {
      check(cudaLibraryLoadData(&library_, code().data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
            "loading a kernel");
    }
    cudaKernel_t found = nullptr;
    check(cudaLibraryGetKernel(&found, library_, symbol.c_str()), "loading a kernel");
    return found;
  }

 private:
  cudaLibrary_t library_ = nullptr;
};

// Code for one case, whose work a general kernel does, bit for bit, until it is worth having.
class SpecialisedCode {
 public:
  // The code for a launch, or null for the general kernel, whose work takes `seconds` more.
  template <class MakeSource>
  LoadedCode* choose(MakeSource source, LoadedCode* general, double seconds, const Device& device) {
    constexpr double kSecondsLostInLaunch = 8e-6;
    const When policy = settings().compiling;
    if (policy == When::never && general != nullptr) {
      return nullptr;
    }
    const bool waits = policy == When::always || general == nullptr || !general->is_ready();
    lost_ += kSecondsLostInLaunch + seconds;
    if (!own_ && (waits || lost_ > kSecondsWorthSaving)) {
      own_.emplace(source(), device);
    }
    if (own_ && !waits) {
      own_->start();
      // R would otherwise queue a whole loop's launches before their code is ready.
      if (seconds > kSecondsWorthSaving && !own_->is_ready()) {
        check(cudaStreamSynchronize(device.stream), "computing");
      }
    }
    return own_ && (waits || own_->is_ready()) ? &*own_ : nullptr;
  }

  [[nodiscard]] bool was_sought() const { return own_.has_value(); }
  void make_worthwhile() { lost_ += kSecondsWorthSaving; }

 private:
  // About what it takes to find code and load it.
  static constexpr double kSecondsWorthSaving = 250e-6;

  std::optional<LoadedCode> own_;
  double lost_ = 0;
};

// How many of a kernel's blocks the card runs at once.
inline long long resident_blocks(cudaKernel_t kernel, const Device& device) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, grid::kBlockThreads, 0),
        "sizing a grid");
  return static_cast<long long>(blocks) * device.multiprocessors;
}

}  // namespace cuarray::cuda

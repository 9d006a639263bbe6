// The CUDA form of OrderingBackend. Its routines are in scan.cu, sort.cu and bins.cu.
#pragma once

#include <algorithm>

#include "core/ordering/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

class CudaOrdering final : public OrderingBackend {
 public:
  static constexpr int kThreads = 256;

  explicit CudaOrdering(const Device& device) : device_(device) {}

  void scan(Scan kind, Values x, Length period, void* out) override;
  void sort(Values x, void* out) override;
  void order(Values x, SortRule rule, const int* ties, int* out) override;
  void search(Values x, Values table, bool count_equal, int* out) override;
  void bracket(Values x, const Brackets& brackets) override;
  void count(Values x, int* counts, Length bins) override;
  void segmented_sum(Values x, const Segments& segments, bool skip_missing, double* out) override;

 private:
  // For a kernel that loops over the work of `threads` threads.
  [[nodiscard]] unsigned blocks_for(Length threads, Length per_multiprocessor = 32) const {
    return static_cast<unsigned>(
        std::min(ceil_div(threads, kThreads), per_multiprocessor * device_.multiprocessors));
  }

  const Device& device_;
};

}  // namespace cuarray::cuda

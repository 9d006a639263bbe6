#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <cub/device/device_select.cuh>

#include "core/memory/pool.h"
#include "core/runtime/runtime.h"
#include "cuda/compact.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// CUB counts with an int in CUDA 12.8, so a longer mask goes in runs.
template <class Position>
void select_positions(const int* mask, Length length, void* out, const Device& device) {
  constexpr Length kLongestRun = Length{1} << 30;
  auto* next = static_cast<Position*>(out);
  auto* found = static_cast<Length*>(device.partial_states);
  for (Length first = 0; first < length; first += kLongestRun) {
    if (first > 0) {
      Length count = 0;
      backend().download(&count, found, sizeof(count));
      next += count;
    }
    std::size_t bytes = 0;
    const auto select = [&](void* workspace) {
      check(cub::DeviceSelect::Flagged(
                workspace, bytes, thrust::counting_iterator<Length>(first + 1), mask + first, next,
                found, static_cast<int>(std::min(kLongestRun, length - first)), device.stream),
            "finding positions");
    };
    select(nullptr);
    const Storage workspace(bytes);
    select(workspace.data());
  }
}

}  // namespace

void find_nonzero(const int* mask, Length length, void* out, const Device& device) {
  (position_type(length) == DType::integer ? select_positions<int>
                                           : select_positions<double>)(mask, length, out, device);
}

}  // namespace cuarray::cuda

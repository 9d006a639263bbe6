#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_select.cuh>

#include "core/memory/pool.h"
#include "cuda/compact.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

template <class Position>
void select_positions(const int* mask, Length length, void* out, const Device& device) {
  std::size_t bytes = 0;
  const auto select = [&](void* workspace) {
    check(cub::DeviceSelect::Flagged(workspace, bytes, thrust::counting_iterator<Length>(1), mask,
                                     static_cast<Position*>(out),
                                     static_cast<Length*>(device.partial_states), length,
                                     device.stream),
          "finding positions");
  };
  select(nullptr);
  const Storage workspace(bytes);
  select(workspace.data());
}

}  // namespace

void find_nonzero(const int* mask, Length length, void* out, const Device& device) {
  (position_type(length) == DType::integer ? select_positions<int>
                                           : select_positions<double>)(mask, length, out, device);
}

}  // namespace cuarray::cuda

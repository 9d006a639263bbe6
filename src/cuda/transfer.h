// Copies between ordinary host memory and the device. One thread cannot fill the link from
// pageable memory, so large copies go through several threads' small pinned buffers.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <vector>

#include "core/memory/host_memory.h"

namespace cuarray::cuda {

class Transfers {
 public:
  void upload(void* to, const StridedHostMemory& from, std::size_t bytes, cudaStream_t stream);
  void download(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

  // One thread's buffers: it fills or empties one while the link works on the other.
  struct Lane {
    std::array<char*, 2> buffers{};
    std::array<cudaStream_t, 2> streams{};
  };

 private:
  template <class Copy>
  void in_lanes(std::size_t bytes, cudaStream_t stream, Copy copy);

  std::vector<Lane> lanes_;
};

}  // namespace cuarray::cuda

#include "cuda/pointers.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = 256;

__global__ void write_pointers(const batch::Table table, std::size_t element_size, int count,
                               char** out) {
  const long long slice = blockIdx.x * static_cast<long long>(kThreads) + threadIdx.x;
  if (slice < count) {
    const long long offset = table.offsets != nullptr ? static_cast<long long>(table.offsets[slice])
                                                      : slice * table.stride;
    out[slice] = static_cast<char*>(table.data) + offset * element_size;
  }
}

}  // namespace

void list_pointers(const batch::Table& table, std::size_t element_size, int count, void* out,
                   cudaStream_t stream) {
  write_pointers<<<(count - 1) / kThreads + 1, kThreads, 0, stream>>>(table, element_size, count,
                                                                      static_cast<char**>(out));
  check(cudaGetLastError(), "listing a batch's matrices");
}

}  // namespace cuarray::cuda

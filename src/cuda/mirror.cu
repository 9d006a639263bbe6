#include "cuda/mirror.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kTile = 32;
constexpr int kThreadColumns = 8;

// A tile goes through shared memory, so that both the reads and the writes run down columns.
template <class T>
__global__ void mirror_tiles(T* matrix, Length order) {
  __shared__ T tile[kTile][kTile + 1];
  const Length top = Length{blockIdx.x} * kTile;
  const Length left = Length{blockIdx.y} * kTile;
  if (top > left) {
    return;
  }
  for (unsigned k = threadIdx.y; k < kTile; k += kThreadColumns) {
    if (top + threadIdx.x < order && left + k < order) {
      tile[k][threadIdx.x] = matrix[top + threadIdx.x + (left + k) * order];
    }
  }
  __syncthreads();
  for (unsigned k = threadIdx.y; k < kTile; k += kThreadColumns) {
    const Length row = left + threadIdx.x;
    if (row < order && top + k < row) {
      matrix[row + (top + k) * order] = tile[threadIdx.x][k];
    }
  }
}

}  // namespace

void mirror_upper_triangle(void* matrix, DType type, Length order, cudaStream_t stream) {
  const auto tiles = static_cast<unsigned>((order + kTile - 1) / kTile);
  with_element_type(type, [&](auto element) {
    mirror_tiles<<<dim3(tiles, tiles), dim3(kTile, kThreadColumns), 0, stream>>>(
        static_cast<decltype(element)*>(matrix), order);
  });
  check(cudaGetLastError(), "mirroring a triangle");
}

}  // namespace cuarray::cuda

#include "cuda/status.h"
#include "cuda/transpose_triangle.h"

namespace cuarray::cuda {
namespace {

constexpr int kTile = 32;
constexpr int kThreadColumns = 8;

// A tile goes through shared memory, so that both the reads and the writes run down columns.
// `Raising` reads the lower triangle and clears it; otherwise the upper is read.
template <bool Raising, class T>
__global__ void transpose_tiles(T* from, T* to, Length order) {
  __shared__ T tile[kTile][kTile + 1];
  const Length top = Length{blockIdx.x} * kTile;
  const Length left = Length{blockIdx.y} * kTile;
  const auto is_read = [order](Length row, Length column) {
    return Raising ? column < row && row < order : row <= column && column < order;
  };
  if (Raising ? top < left : top > left) {
    return;
  }
#pragma unroll
  for (unsigned step = 0; step < kTile; step += kThreadColumns) {
    const unsigned k = step + threadIdx.y;
    if (is_read(top + threadIdx.x, left + k)) {
      tile[k][threadIdx.x] = from[top + threadIdx.x + (left + k) * order];
    }
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < kTile; step += kThreadColumns) {
    const unsigned k = step + threadIdx.y;
    if (is_read(top + k, left + threadIdx.x)) {
      to[left + threadIdx.x + (top + k) * order] = tile[threadIdx.x][k];
    }
    if (Raising && is_read(top + threadIdx.x, left + k)) {
      from[top + threadIdx.x + (left + k) * order] = T{};
    }
  }
}

template <bool Raising>
void transpose_triangle(void* from, void* to, DType type, Length order, cudaStream_t stream) {
  const auto tiles = static_cast<unsigned>(ceil_div(order, kTile));
  with_element_type(type, [&](auto element) {
    using T = decltype(element);
    transpose_tiles<Raising><<<dim3(tiles, tiles), dim3(kTile, kThreadColumns), 0, stream>>>(
        static_cast<T*>(from), static_cast<T*>(to), order);
  });
  check(cudaGetLastError(), "transposing a triangle");
}

}  // namespace

void transpose_upper_triangle(const void* from, void* to, DType type, Length order,
                              cudaStream_t stream) {
  transpose_triangle<false>(const_cast<void*>(from), to, type, order, stream);
}

void move_lower_triangle_up(void* matrix, DType type, Length order, cudaStream_t stream) {
  transpose_triangle<true>(matrix, matrix, type, order, stream);
}

}  // namespace cuarray::cuda

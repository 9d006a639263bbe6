// With so few columns, cuBLAS's syrk leaves the card idle and its gemm forms both triangles.
//
// A block brings a stage of rows, with all their columns, into shared memory. Each of its warps
// adds them to one tile of the upper triangle. Where there are more warps than tiles, they share
// out the rows. What each has summed is a layer, and a second kernel adds the layers in a fixed
// order. The rows' weights, if there are any, are one more column of a stage.
#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cstdint>

#include "cuda/status.h"
#include "cuda/tall_product.h"

namespace cuarray::cuda {
namespace {

// The instruction below, and this much shared memory, pay on this generation alone.
constexpr int kCapability = 90;
constexpr int kLargestOrder = 256;
constexpr Length kLeastDepth = 4096;

constexpr int kLanes = 32;
constexpr int kWarps = 16;
constexpr int kThreads = kWarps * kLanes;
// The tensor cores multiply strips of this many columns, as many rows at a time.
constexpr int kStrip = 8;
constexpr int kStrips = 4;
constexpr int kTile = kStrips * kStrip;
constexpr int kStageElements = 9216;
constexpr int kStages = 3;
constexpr int kSharedBytes = kStages * kStageElements * sizeof(double);

struct Job {
  const double* data;
  const double* weights;
  Length leading;
  Length depth;
  int order;
  // A stage has 2^row_bits rows.
  int row_bits;
  int tiles;
  int warps_per_tile;
  double* layers;
};

// A column's place in a stage is padded, so that neighbouring lanes meet in no bank.
__host__ __device__ __forceinline__ int pitch_for(int row_bits) { return (1 << row_bits) + 4; }

// A thread brings one pair of rows, of every so many columns.
template <bool Weighted>
__device__ __forceinline__ void request_stage(const Job& job, Length number, double* stage) {
  const int row = 2 * threadIdx.x & ((1 << job.row_bits) - 1);
  const int step = 2 * kThreads >> job.row_bits;
  int column = 2 * threadIdx.x >> job.row_bits;
  const Length first = (number << job.row_bits) + row;
  const double* from = job.data + column * job.leading + first;
  double* to = stage + column * pitch_for(job.row_bits) + row;
  if (Weighted && column == 0) {
    double* weights = to + job.order * pitch_for(job.row_bits);
    for (int k = 0; k < 2; ++k) {
      if (first + k < job.depth) {
        __pipeline_memcpy_async(weights + k, job.weights + first + k, sizeof(double));
      } else {
        weights[k] = 0;
      }
    }
  }
  const auto for_each_column = [&](auto copy) {
#pragma unroll 1
    for (; column < job.order; column += step) {
      copy();
      from += step * job.leading;
      to += step * pitch_for(job.row_bits);
    }
  };
  if (first + 1 >= job.depth) {
    for_each_column([&] {
      to[0] = first < job.depth ? *from : 0;
      to[1] = 0;
    });
  } else if (reinterpret_cast<std::uintptr_t>(from) % sizeof(double2) == 0 &&
             step * job.leading % 2 == 0) {
    for_each_column([&] { __pipeline_memcpy_async(to, from, sizeof(double2)); });
  } else {
    for_each_column([&] {
      __pipeline_memcpy_async(to, from, sizeof(double));
      __pipeline_memcpy_async(to + 1, from + 1, sizeof(double));
    });
  }
  __pipeline_commit();
}

// Adds the products of two strips with a third. A lane holds two rows of one column of each.
__device__ __forceinline__ void add_products(double (&sums)[4], double2 upper, double2 lower,
                                             double2 right) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper.x), "d"(lower.x), "d"(upper.y), "d"(lower.y), "d"(right.x), "d"(right.y));
#else
  sums[0] = upper.x + lower.x + right.x;
  __trap();
#endif
}

// One warp's tile. A product with a column past the last is never written, whatever it is.
template <bool Weighted>
struct Tile {
  int top;
  int left;
  double sums[kStrips / 2][kStrips][4];

  // `Columns` counts the strips across that have a column of the matrix.
  template <int Columns, bool OnDiagonal>
  __device__ __forceinline__ void add_strips(const Job& job, const double* stage, int share) {
    const int lane = threadIdx.x % kLanes;
    const auto start_of = [&](int column) {
      return stage + min(column + lane / 4, job.order - 1) * pitch_for(job.row_bits) + lane % 4;
    };
#pragma unroll 1
    for (int row = share * kStrip; row < 1 << job.row_bits; row += job.warps_per_tile * kStrip) {
      const auto strip = [&](int column) {
        return double2{start_of(column)[row], start_of(column)[row + 4]};
      };
      const double* weights = stage + job.order * pitch_for(job.row_bits) + lane % 4 + row;
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
        double2 right = strip((OnDiagonal ? top : left) + j * kStrip);
        if constexpr (Weighted) {
          right = {right.x * weights[0], right.y * weights[4]};
        }
#pragma unroll
        for (int i = 0; i < (OnDiagonal ? j + 1 : kStrips); i += 2) {
          add_products(sums[i / 2][j], strip(top + i * kStrip), strip(top + (i + 1) * kStrip),
                       right);
        }
      }
    }
  }

  // The loop is bound by its instructions, so each shape of tile has its own.
  template <int Columns = kStrips>
  __device__ __forceinline__ void add_stage(const Job& job, const double* stage, int share) {
    if constexpr (Columns > 1) {
      if (left + (Columns - 1) * kStrip >= job.order) {
        add_stage<Columns - 1>(job, stage, share);
        return;
      }
    }
    if (top == left) {
      add_strips<Columns, true>(job, stage, share);
    } else {
      add_strips<Columns, false>(job, stage, share);
    }
  }

  __device__ __forceinline__ void write(double* layer, int order) const {
    const int lane = threadIdx.x % kLanes;
#pragma unroll
    for (int k = 0; k < 2 * kStrips * kStrips; ++k) {
      const int i = k / 2 % kStrips;
      const int j = k / 2 / kStrips;
      const int row = top + i * kStrip + lane / 4;
      const int column = left + j * kStrip + lane % 4 * 2 + k % 2;
      if (row <= column && column < order) {
        layer[row + column * order] = sums[i / 2][j][i % 2 * 2 + k % 2];
      }
    }
  }
};

// Blocks along x share out the tiles, and blocks along y the stages.
template <bool Weighted>
__global__ void __launch_bounds__(kThreads) sum_layers(const Job job) {
  extern __shared__ double2 shared[];
  const auto stage = [](int turn) {
    return reinterpret_cast<double*>(shared) + turn % kStages * kStageElements;
  };
  const auto number = [](int turn) { return blockIdx.y + Length{gridDim.y} * turn; };
  const int warp = threadIdx.x / kLanes * gridDim.x + blockIdx.x;
  const int share = warp / job.tiles;
  const bool has_work = share < job.warps_per_tile;
  Tile<Weighted> tile{warp % job.tiles * kTile, 0, {}};
  while (tile.top > tile.left) {
    tile.left += kTile;
    tile.top -= tile.left;
  }
  for (int turn = 0; turn < kStages - 1; ++turn) {
    request_stage<Weighted>(job, number(turn), stage(turn));
  }
  for (int turn = 0; number(turn) << job.row_bits < job.depth; ++turn) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();
    request_stage<Weighted>(job, number(turn + kStages - 1), stage(turn + kStages - 1));
    if (has_work) {
      tile.add_stage(job, stage(turn), share);
    }
  }
  if (has_work) {
    tile.write(job.layers + (blockIdx.y * job.warps_per_tile + share) * job.order * job.order,
               job.order);
  }
}

// A warp adds up one element of the upper triangle, and writes it to both.
__global__ void add_layers(const double* layers, int count, int order, bool accumulates,
                           double* out) {
  const int element = blockIdx.x * kWarps + threadIdx.x / kLanes;
  const int row = element % order;
  const int column = element / order;
  if (row > column || column >= order) {
    return;
  }
  double sum = 0;
  for (int layer = threadIdx.x % kLanes; layer < count; layer += kLanes) {
    sum += layers[layer * order * order + element];
  }
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % kLanes == 0) {
    out[element] = out[column + row * order] = accumulates ? out[element] + sum : sum;
  }
}

// A build for older cards alone runs here too, but lacks the instruction.
template <bool Weighted>
bool prepare_kernel() {
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, sum_layers<Weighted>), "loading a kernel");
  check(cudaFuncSetAttribute(sum_layers<Weighted>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             kSharedBytes),
        "loading a kernel");
  return kernel.ptxVersion >= kCapability;
}

}  // namespace

bool is_tall(Length rows, Length columns, const Device& device) {
  if (columns == 1 || columns > kLargestOrder || rows < kLeastDepth ||
      device.capability != kCapability) {
    return false;
  }
  static const bool is_built = prepare_kernel<false>() && prepare_kernel<true>();
  return is_built;
}

bool multiply_if_tall(const MatrixProduct& product, const Device& device) {
  if (!product.symmetric || !product.left.transposed || product.type != DType::float64 ||
      !is_tall(product.depth, product.rows, device)) {
    return false;
  }
  const bool weighted = product.weights != nullptr;
  const int order = static_cast<int>(product.rows);
  const int side = static_cast<int>(ceil_div(order, kTile));
  Job job{static_cast<const double*>(product.left.data),
          product.weights,
          product.left.leading,
          product.depth,
          order,
          0,
          side * (side + 1) / 2,
          1,
          static_cast<double*>(device.partial_states)};
  const int staged = order + (weighted ? 1 : 0);
  while (staged * pitch_for(job.row_bits + 1) <= kStageElements && 1 << job.row_bits <= kThreads) {
    ++job.row_bits;
  }
  const Length groups = ceil_div(job.tiles, kWarps);
  job.warps_per_tile = static_cast<int>(groups * kWarps / job.tiles);
  const Length room = Device::kStateBytes / sizeof(double) / (order * order * job.warps_per_tile);
  const Length parts = std::min({ceil_div(job.depth, Length{1} << job.row_bits), room,
                                 std::max<Length>(device.multiprocessors / groups, 1)});
  const auto kernel = weighted ? sum_layers<true> : sum_layers<false>;
  kernel<<<dim3(groups, parts), kThreads, kSharedBytes, device.stream>>>(job);
  add_layers<<<ceil_div(order * order, kWarps), kThreads, 0, device.stream>>>(
      job.layers, static_cast<int>(parts) * job.warps_per_tile, order, product.accumulates,
      static_cast<double*>(product.out));
  check(cudaGetLastError(), "multiplying matrices");
  return true;
}

}  // namespace cuarray::cuda

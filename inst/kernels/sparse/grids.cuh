// How a GPU runs a pass. Sums are added in a fixed order, so every run gives the same bits.
#ifndef CUARRAY_KERNELS_SPARSE_GRIDS_CUH
#define CUARRAY_KERNELS_SPARSE_GRIDS_CUH

#include "engine/grids.h"
#include "sparse/passes.h"

namespace cuarray::sparse {

using grid::kBlockThreads, grid::kWarpThreads;

constexpr unsigned kFullWarpMask = 0xffffffffU;
// A row with more entries than this for each of its lanes is left to the whole warp.
constexpr int kMaxForLane = 8 * kEntriesAtOnce;

// Light passes are bound by memory alone, and want every thread that a multiprocessor can hold.
template <class P>
constexpr int kResidentBlocks = P::kForm == Form::elements&& P::kSums <= 3 ? 6 : 4;

// From compute capability 9.0 a kernel is started while the one before it still runs, which hides
// the gap between them. It must call this before it touches memory.
inline void await_predecessor() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Every one of `lanes` neighbouring threads gets their total.
template <class R>
R sum_over_lanes(R x, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    x += __shfl_xor_sync(kFullWarpMask, x, distance);
  }
  return x;
}
template <class R>
Pair<R> sum_over_lanes(Pair<R> x, int lanes) {
  return {sum_over_lanes(x.re, lanes), sum_over_lanes(x.im, lanes)};
}

// One lane's part of the product of `count` entries. All the loads of a round are in flight at
// once.
template <class T>
T lane_sum(const Job& job, Count first, unsigned count, unsigned lane, unsigned lanes) {
  const int* columns = job.a.columns + first;
  const T* values = static_cast<const T*>(job.a.values) + first;
  const T* in = static_cast<const T*>(job.in);
  T sum{};
#pragma unroll 1
  for (unsigned k = lane; k < count; k += kEntriesAtOnce * lanes) {
    int column[kEntriesAtOnce];
    T value[kEntriesAtOnce];
    T factor[kEntriesAtOnce];
#pragma unroll
    for (int j = 0; j < kEntriesAtOnce; ++j) {
      const bool present = k + j * lanes < count;
      column[j] = present ? columns[k + j * lanes] : -1;
      value[j] = present ? values[k + j * lanes] : T{};
    }
#pragma unroll
    for (int j = 0; j < kEntriesAtOnce; ++j) {
      factor[j] = column[j] >= 0 ? in[column[j]] : T{};
    }
#pragma unroll
    for (int j = 0; j < kEntriesAtOnce; ++j) {
      sum = fused_multiply_add(sum, value[j], factor[j]);
    }
  }
  return sum;
}

// A warp for each segment, which it sums if that lies within one row.
template <class T>
void sum_segments(const Job& job) {
  const Count segment = (Count{blockIdx.x} * kBlockThreads + threadIdx.x) / kWarpThreads;
  const Count first = segment * kSegment;
  if (Pass::is_skipped(job) || first + kSegment > job.a.entries ||
      job.a.start(job.a.row_of(first) + 1) < first + kSegment) {
    return;
  }
  const unsigned lane = threadIdx.x % kWarpThreads;
  const T sum = sum_over_lanes(lane_sum<T>(job, first, kSegment, lane, kWarpThreads), kWarpThreads);
  if (lane == 0) {
    static_cast<T*>(job.a.segments)[segment] = sum;
  }
}

template <class T>
T long_row_sum(const Job& job, Count first, unsigned count) {
  const unsigned lane = threadIdx.x % kWarpThreads;
  const Count first_segment = (first + kSegment - 1) / kSegment;
  const Count end_segment = (first + count) / kSegment;
  const bool cut = job.a.segments != nullptr && first_segment < end_segment;
  T sum =
      lane_sum<T>(job, first, cut ? first_segment * kSegment - first : count, lane, kWarpThreads);
  if (cut) {
    for (Count segment = first_segment + lane; segment < end_segment; segment += kWarpThreads) {
      sum = sum + static_cast<const T*>(job.a.segments)[segment];
    }
    const Count rest = end_segment * kSegment;
    sum = sum + lane_sum<T>(job, rest, first + count - rest, lane, kWarpThreads);
  }
  return sum_over_lanes(sum, kWarpThreads);
}

// All the threads of a warp come here together.
template <class T>
T row_sum(const Job& job, Count row) {
  const int lanes = job.a.lanes;
  const Count first = row < job.count ? job.a.start(row) : 0;
  const unsigned count = row < job.count ? job.a.start(row + 1) - first : 0;
  const unsigned lane = threadIdx.x & (lanes - 1);
  const bool is_long = count > kMaxForLane * lanes;
  T sum = sum_over_lanes(lane_sum<T>(job, first, is_long ? 0 : count, lane, lanes), lanes);
  for (unsigned left = __ballot_sync(kFullWarpMask, is_long && lane == 0); left != 0;
       left &= left - 1) {
    const int owner = __ffs(left) - 1;
    const T total = long_row_sum<T>(job, __shfl_sync(kFullWarpMask, first, owner),
                                    __shfl_sync(kFullWarpMask, count, owner));
    sum = threadIdx.x % kWarpThreads == owner ? total : sum;
  }
  return sum;
}

// Leaves the block's totals with its first thread.
template <int kSums>
void add_within_block(double* sums) {
  constexpr int kWarps = kBlockThreads / kWarpThreads;
  __shared__ double of_warps[kSums > 0 ? kSums : 1][kWarps];
#pragma unroll
  for (int k = 0; k < kSums; ++k) {
    const double total = sum_over_lanes(sums[k], kWarpThreads);
    if (threadIdx.x % kWarpThreads == 0) {
      of_warps[k][threadIdx.x / kWarpThreads] = total;
    }
  }
  __syncthreads();
  if (threadIdx.x < kWarpThreads) {
#pragma unroll
    for (int k = 0; k < kSums; ++k) {
      sums[k] = sum_over_lanes(of_warps[k][threadIdx.x % kWarps], kWarps);
    }
  }
}

// The block that ends last adds up all the blocks' sums, which spares a second launch.
template <class P>
void finish_pass(const Job& job, double* sums, volatile double* of_blocks) {
  __shared__ bool is_last;
  add_within_block<P::kSums>(sums);
  if (threadIdx.x == 0) {
#pragma unroll
    for (int k = 0; k < P::kSums; ++k) {
      of_blocks[k * gridDim.x + blockIdx.x] = sums[k];
    }
    // One instruction that orders memory both ways costs less than a fence on each side.
    unsigned earlier = 0;
    asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], 1;"
                 : "=r"(earlier)
                 : "l"(&job.state->ended)
                 : "memory");
    is_last = earlier == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) {
    return;
  }
#pragma unroll
  for (int k = 0; k < P::kSums; ++k) {
    sums[k] = 0;
  }
  for (unsigned block = threadIdx.x; block < gridDim.x; block += kBlockThreads) {
#pragma unroll
    for (int k = 0; k < P::kSums; ++k) {
      sums[k] += of_blocks[k * gridDim.x + block];
    }
  }
  add_within_block<P::kSums>(sums);
  if (threadIdx.x == 0) {
    job.state->ended = 0;
    P::finish(job, sums);
  }
}

// A thread for each row. Blocks take rows in the order in which they start, so that a row only
// waits for rows that are running. Vector 0 has a zero for each row, and one for that count.
template <class P>
void run_in_order(const Job& job) {
  __shared__ int place;
  volatile int* done = job.vector<int>(0);
  if (threadIdx.x == 0) {
    place = atomicAdd(job.vector<int>(0) + job.count, 1);
  }
  __syncthreads();
  const P pass(job);
  const Count row = Count{place} * kBlockThreads + threadIdx.x;
  bool working = row < job.count;
  Count entry = working ? job.a.start(row) : 0;
  while (__any_sync(kFullWarpMask, working)) {
    if (working && job.a.columns[entry] >= row) {
      __threadfence();
      done[row] = 1;
      working = false;
    } else if (working && done[job.a.columns[entry]] != 0) {
      __threadfence();
      pass.at(row, entry++);
    }
  }
}

template <template <class> class Of, class T>
void run_pass(const Job& job, double* of_blocks) {
  using P = Of<T>;
  if constexpr (P::kForm == Form::in_order) {
    run_in_order<P>(job);
  } else if (!P::is_skipped(job)) {
    const P pass(job);
    double sums[P::kSums + 1] = {};
    const Count first = Count{blockIdx.x} * kBlockThreads;
    const Count stride = Count{gridDim.x} * kBlockThreads;
    if constexpr (P::kForm == Form::elements) {
      for (Count k = first + threadIdx.x; k < job.count; k += stride) {
        pass.at(k, sums);
      }
    } else if (job.a.rows == 0) {
      for (Count k = first + threadIdx.x; k < job.count; k += stride) {
        pass.at(k, static_cast<const T*>(job.in)[k], sums);
      }
    } else {
      const int shift = __ffs(job.a.lanes) - 1;
      for (Count k = first; k < job.count << shift; k += stride) {
        const Count row = (k + threadIdx.x) >> shift;
        const T product = row_sum<T>(job, row);
        if (row < job.count && (threadIdx.x & (job.a.lanes - 1)) == 0) {
          pass.at(row, product, sums);
        }
      }
    }
    if constexpr (P::kFinishes) {
      finish_pass<P>(job, sums, of_blocks);
    }
  }
}

}  // namespace cuarray::sparse

#endif

// Kernels that put values into bins: to find their places, to count them and to sum them.
#include "core/ordering/scan_states.h"
#include "core/ordering/sort_keys.h"
#include "cuda/ordering.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = CudaOrdering::kThreads;
constexpr int kLanes = 32;
// Loads that a thread has in flight at once.
constexpr int kBatch = 8;
// Up to this many bins are first counted in shared memory.
constexpr int kSharedBins = 4096;

__device__ __forceinline__ Length first_index() {
  return static_cast<Length>(blockIdx.x) * kThreads + threadIdx.x;
}
__device__ __forceinline__ Length all_threads() {
  return static_cast<Length>(gridDim.x) * kThreads;
}

template <class T>
__global__ void search_table(const T* __restrict__ x, Length length, Values table, bool count_equal,
                             int* __restrict__ out) {
  for (Length k = first_index(); k < length; k += all_threads()) {
    out[k] = portable::count_before(x[k], static_cast<const T*>(table.data),
                                    static_cast<int>(table.length), count_equal);
  }
}

template <class T>
__global__ void bracket_values(const T* __restrict__ x, Length length, Brackets brackets) {
  __shared__ double bounds[Brackets::kMaxBounds];
  __shared__ unsigned histogram[2 * Brackets::kMaxBounds + 1];
  __shared__ unsigned kept_in_block;
  __shared__ unsigned block_place;
  const int buckets = portable::bucket_count(brackets.count);
  for (int k = threadIdx.x; k < buckets; k += kThreads) {
    histogram[k] = 0;
    if (k < brackets.count) {
      bounds[k] = brackets.bounds[k];
    }
  }
  if (threadIdx.x == 0) {
    kept_in_block = 0;
  }
  __syncthreads();
  for (Length start = static_cast<Length>(blockIdx.x) * kThreads * kBatch; start < length;
       start += all_threads() * kBatch) {
    T items[kBatch];
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      portable::store_narrow(portable::na(), items[k]);
      if (const Length at = start + k * kThreads + threadIdx.x; at < length) {
        items[k] = x[at];
      }
    }
    unsigned keeps = 0;
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      if (const double value = portable::load_wide(items[k]); !portable::is_nan(value)) {
        const int bucket = portable::bucket_of(value, bounds, brackets.count);
        atomicAdd(&histogram[bucket], 1U);
        keeps |= portable::is_inside_pair(bucket) ? 1U << k : 0;
      }
    }
    // The block claims its room at once, as all blocks share one counter.
    unsigned place = keeps == 0 ? 0 : atomicAdd(&kept_in_block, __popc(keeps));
    __syncthreads();
    if (threadIdx.x == 0 && kept_in_block > 0) {
      block_place = atomicAdd(&brackets.histogram[buckets], kept_in_block);
      kept_in_block = 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kBatch; ++k) {
      if ((keeps >> k & 1) != 0 && block_place + place < brackets.room) {
        static_cast<T*>(brackets.kept)[block_place + place++] = items[k];
      }
    }
  }
  for (int k = threadIdx.x; k < buckets; k += kThreads) {
    atomicAdd(&brackets.histogram[k], histogram[k]);
  }
}

__global__ void count_values(const int* __restrict__ x, Length length, int* counts, int bins) {
  __shared__ int near[kSharedBins];
  const int near_bins = min(bins, kSharedBins);
  for (int k = threadIdx.x; k < near_bins; k += kThreads) {
    near[k] = 0;
  }
  __syncthreads();
#pragma unroll kBatch
  for (Length k = first_index(); k < length; k += all_threads()) {
    if (const int bin = x[k]; bin >= 1 && bin <= near_bins) {
      atomicAdd(&near[bin - 1], 1);
    } else if (bin >= 1 && bin <= bins) {
      atomicAdd(&counts[bin - 1], 1);
    }
  }
  __syncthreads();
  for (int k = threadIdx.x; k < near_bins; k += kThreads) {
    if (near[k] != 0) {
      atomicAdd(&counts[k], near[k]);
    }
  }
}

// A team of 2^team_bits neighbouring threads sums one segment in one column. Columns are taken in
// turn, so that the rows read out of order are still in the cache.
template <class T>
__global__ void sum_each_segment(const T* __restrict__ x, Length cells, Segments segments,
                                 bool skip_missing, int team_bits, double* __restrict__ out) {
  const int team = 1 << team_bits;
  const int member = threadIdx.x % team;
  const Length cell = first_index() >> team_bits;
  portable::RunningSum sum;
  if (cell < cells) {
    const Length segment = cell % segments.count;
    const T* column = x + cell / segments.count * segments.rows;
    const unsigned end =
        segment + 1 < segments.count ? segments.starts[segment + 1] - 1 : segments.rows;
    for (unsigned start = segments.starts[segment] - 1 + member; start < end;
         start += team * kBatch) {
      T items[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const unsigned at = start + k * team;
        items[k] =
            at < end ? column[segments.listed == nullptr ? at : segments.listed[at] - 1] : T{};
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const double value = portable::load_wide(items[k]);
        sum.add(skip_missing && portable::is_nan(value) ? 0 : value);
      }
    }
  }
  for (int distance = team / 2; distance > 0; distance /= 2) {
    const auto from_above = [=](double part) { return __shfl_down_sync(~0U, part, distance); };
    const scalar::DoubleDouble ordinary{from_above(sum.ordinary.high),
                                        from_above(sum.ordinary.low)};
    sum.merge({{ordinary}, from_above(sum.huge)});
  }
  if (cell < cells && member == 0) {
    out[cell] = sum.result();
  }
}

}  // namespace

void CudaOrdering::search(Values x, Values table, bool count_equal, int* out) {
  with_real_elements(x, [&](const auto* elements) {
    search_table<<<blocks_for(x.length), kThreads, 0, device_.stream>>>(elements, x.length, table,
                                                                        count_equal, out);
  });
  check(cudaGetLastError(), "searching");
}

void CudaOrdering::bracket(Values x, const Brackets& brackets) {
  with_real_elements(x, [&](const auto* elements) {
    bracket_values<<<blocks_for(ceil_div(x.length, kBatch)), kThreads, 0, device_.stream>>>(
        elements, x.length, brackets);
  });
  check(cudaGetLastError(), "selecting");
}

void CudaOrdering::count(Values x, int* counts, Length bins) {
  count_values<<<blocks_for(ceil_div(x.length, kBatch), 8), kThreads, 0, device_.stream>>>(
      static_cast<const int*>(x.data), x.length, counts, static_cast<int>(bins));
  check(cudaGetLastError(), "counting");
}

void CudaOrdering::segmented_sum(Values x, const Segments& segments, bool skip_missing,
                                 double* out) {
  int team_bits = 0;
  while ((1 << team_bits) < kLanes && (segments.count * kBatch << team_bits) < segments.rows) {
    ++team_bits;
  }
  const Length cells = x.length / segments.rows * segments.count;
  const auto blocks = static_cast<unsigned>(ceil_div(cells << team_bits, kThreads));
  with_real_elements(x, [&](const auto* elements) {
    sum_each_segment<<<blocks, kThreads, 0, device_.stream>>>(elements, cells, segments,
                                                              skip_missing, team_bits, out);
  });
  check(cudaGetLastError(), "summing groups");
}

}  // namespace cuarray::cuda

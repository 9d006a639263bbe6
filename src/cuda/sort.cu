// Sorts, by CUB but for short stretches.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "core/memory/pool.h"
#include "core/ordering/sort_keys.h"
#include "cuda/ordering.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// CUB's routines first say how much room they need.
template <class Sort>
void with_workspace(Sort sort) {
  std::size_t bytes = 0;
  check(sort(nullptr, bytes), "sorting");
  const Storage workspace(bytes);
  check(sort(workspace.data(), bytes), "sorting");
}

template <class T>
void sort_keys(const T* x, void* out, unsigned length, cudaStream_t stream) {
  with_workspace([&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, x, static_cast<T*>(out), length, 0,
                                          8 * sizeof(T), stream);
  });
}

// The position of the element that would come k-th if all were tied.
__device__ __forceinline__ int position_at(unsigned k, const int* ties) {
  return ties == nullptr ? static_cast<int>(k + 1) : ties[k];
}

template <class T>
__global__ void make_pairs(const T* __restrict__ x, unsigned length, SortRule rule,
                           const int* __restrict__ ties, portable::KeyOf<T>* keys, int* positions) {
  if (const unsigned k = blockIdx.x * blockDim.x + threadIdx.x; k < length) {
    const int position = position_at(k, ties);
    keys[k] = portable::sort_key(x[position - 1], rule);
    positions[k] = position;
  }
}

// Up to here each element counts those that go before it, in one pass with no workspace.
constexpr Length kLongestCounted = 128;

// A block has `in_block` elements, which are whole stretches. The first count looks only at each
// key's leading word. Elements that come to the same place then count among themselves, in full.
template <class T>
__global__ void order_by_counting(const T* __restrict__ x, unsigned length, unsigned in_block,
                                  SortRule rule, const int* __restrict__ ties, int* out) {
  using Key = portable::KeyOf<T>;
  constexpr int kRoom = CudaOrdering::kThreads;
  __shared__ Key keys[kRoom];
  // Each stretch starts a group of four, and its last group is filled up with the largest word.
  __shared__ uint4 leads[kRoom];
  __shared__ int claims[kRoom];
  __shared__ unsigned rivals[kRoom];
  const auto period = static_cast<unsigned>(rule.period);
  const unsigned groups = (period + 3) / 4;
  const unsigned k = blockIdx.x * in_block + threadIdx.x;
  const bool has_element = threadIdx.x < in_block && k < length;
  const unsigned place = threadIdx.x % period;
  const unsigned first = threadIdx.x - place;
  uint4* stretch = leads + threadIdx.x / period * groups;
  const int position = has_element ? position_at(k, ties) : 0;
  const Key own = has_element ? portable::sort_key(x[position - 1], rule) : 0;
  const auto lead = static_cast<unsigned>(own >> (8 * sizeof(Key) - 32));
  keys[threadIdx.x] = own;
  claims[threadIdx.x] = 0;
  for (unsigned word = place; has_element && word < 4 * groups; word += period) {
    reinterpret_cast<unsigned*>(stretch)[word] = word == place ? lead : ~0U;
  }
  __syncthreads();
  unsigned before = 0;
  if (has_element) {
#pragma unroll 4
    for (unsigned group = 0; group < groups; ++group) {
      const uint4 four = stretch[group];
      before += (four.x < lead) + (four.y < lead) + (four.z < lead) + (four.w < lead);
    }
    rivals[first + before + atomicAdd(claims + first + before, 1)] = threadIdx.x;
  }
  __syncthreads();
  if (has_element) {
    const unsigned group = first + before;
    for (int rival = 0; rival < claims[group]; ++rival) {
      const unsigned other = rivals[group + rival];
      before += other < threadIdx.x ? keys[other] <= own : keys[other] < own;
    }
    out[k - place + before] = position;
  }
}

__global__ void mark_stretches(int count, int period, int* starts) {
  if (const int k = blockIdx.x * blockDim.x + threadIdx.x; k <= count) {
    starts[k] = k * period;
  }
}

template <class Key>
void sort_stretches(cub::DoubleBuffer<Key>& keys, cub::DoubleBuffer<int>& positions, int length,
                    int period, cudaStream_t stream) {
  const int count = length / period;
  const Storage room((count + std::size_t{1}) * sizeof(int));
  auto* starts = static_cast<int*>(room.data());
  const auto blocks = static_cast<unsigned>(count / CudaOrdering::kThreads + 1);
  mark_stretches<<<blocks, CudaOrdering::kThreads, 0, stream>>>(count, period, starts);
  check(cudaGetLastError(), "sorting");
  with_workspace([&](void* workspace, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortPairs(workspace, bytes, keys, positions, length,
                                                     count, starts, starts + 1, stream);
  });
}

template <class T>
void sort_pairs(const T* x, unsigned length, SortRule rule, const int* ties, int* out,
                cudaStream_t stream) {
  using Key = portable::KeyOf<T>;
  const Storage first_keys(length * sizeof(Key));
  const Storage second_keys(length * sizeof(Key));
  const Storage spare(length * sizeof(int));
  cub::DoubleBuffer<Key> keys(static_cast<Key*>(first_keys.data()),
                              static_cast<Key*>(second_keys.data()));
  cub::DoubleBuffer<int> positions(out, static_cast<int*>(spare.data()));
  const auto blocks = static_cast<unsigned>(ceil_div(length, CudaOrdering::kThreads));
  make_pairs<<<blocks, CudaOrdering::kThreads, 0, stream>>>(x, length, rule, ties, keys.Current(),
                                                            out);
  check(cudaGetLastError(), "sorting");
  const int bits = rule.bits == 0 ? static_cast<int>(8 * sizeof(Key)) : rule.bits;
  if (rule.period > 0) {
    sort_stretches(keys, positions, static_cast<int>(length), static_cast<int>(rule.period),
                   stream);
  } else {
    with_workspace([&](void* workspace, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, positions, length, 0, bits,
                                             stream);
    });
  }
  if (positions.Current() != out) {
    check(cudaMemcpyAsync(out, spare.data(), spare.bytes(), cudaMemcpyDeviceToDevice, stream),
          "sorting");
  }
}

}  // namespace

void CudaOrdering::sort(Values x, void* out) {
  with_real_elements(x, [&](const auto* elements) {
    sort_keys(elements, out, static_cast<unsigned>(x.length), device_.stream);
  });
}

void CudaOrdering::order(Values x, SortRule rule, const int* ties, int* out) {
  with_real_elements(x, [&](const auto* elements) {
    const auto length = static_cast<unsigned>(x.length);
    if (rule.period == 0 || rule.period > kLongestCounted) {
      sort_pairs(elements, length, rule, ties, out, device_.stream);
      return;
    }
    const auto in_block = static_cast<unsigned>(kThreads / rule.period * rule.period);
    const auto blocks = static_cast<unsigned>(ceil_div(x.length, in_block));
    order_by_counting<<<blocks, kThreads, 0, device_.stream>>>(elements, length, in_block, rule,
                                                               ties, out);
    check(cudaGetLastError(), "sorting");
  });
}

}  // namespace cuarray::cuda

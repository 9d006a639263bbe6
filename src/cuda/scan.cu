// A scan in one pass that rounds alike in every run, which CUB's does not.
//
// Each block scans a tile. The tiles' totals form a fixed tree with 32 branches to a node, whose
// nodes the last tile beneath them publishes. What precedes a tile is then the nearest tiles
// themselves, and for the others a few nodes on each level. As in CUB, a block waits only for
// blocks that started before it.
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>
#include <type_traits>

#include "core/memory/pool.h"
#include "core/ordering/scan_states.h"
#include "cuda/ordering.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = CudaOrdering::kThreads;
constexpr int kLanes = 32;
constexpr int kLevelBits = 5;
constexpr int kMaxLevels = 7;
// The tiles of this many groups are read singly, since their group's node would come too late.
constexpr int kNearGroups = 4;
// A block asks for a tile this share of the cache ahead, so memory is busy while blocks wait.
constexpr int kCacheSharesAhead = 5;
constexpr int kLineBytes = 128;

// Odd, so that threads that each read a stretch of shared memory meet in no bank.
template <class T>
constexpr int kItems = sizeof(T) == 16 ? 9 : (sizeof(T) == 8 ? 23 : 31);

// The state after some elements, among which the scan may have started afresh.
template <class State>
struct SegmentState {
  State state;
  // As wide as the state's members, so that there is no padding to publish.
  long long restarts = 0;
};

struct Join {
  template <class S>
  __device__ S operator()(S earlier, const S& later) const {
    if (later.restarts != 0) {
      return later;
    }
    earlier.state.merge(later.state);
    return earlier;
  }
};

// Each 32 bits of a node travel in one word with a mark, so that a reader needs no fence.
struct Tree {
  static constexpr unsigned long long kMark = 1ULL << 32;

  volatile unsigned long long* words;
  Length nodes;
  Length level_starts[kMaxLevels];
  int levels;

  template <class S>
  __device__ void publish(int level, Length node, const S& value) const {
    unsigned parts[sizeof(S) / 4];
    memcpy(parts, &value, sizeof(S));
#pragma unroll
    for (int k = 0; k < static_cast<int>(sizeof(S) / 4); ++k) {
      words[k * nodes + level_starts[level] + node] = kMark | parts[k];
    }
  }

  template <class S>
  __device__ S await(int level, Length node) const {
    unsigned parts[sizeof(S) / 4];
    for (unsigned long long marks = 0; marks == 0;) {
      marks = kMark;
#pragma unroll
      for (int k = 0; k < static_cast<int>(sizeof(S) / 4); ++k) {
        const unsigned long long word = words[k * nodes + level_starts[level] + node];
        parts[k] = static_cast<unsigned>(word);
        marks &= word;
      }
      if (marks == 0) {
        __nanosleep(200);
      }
    }
    S value;
    memcpy(&value, parts, sizeof(S));
    return value;
  }
};

// A warp joins `count` siblings. Its last lane has the result.
template <class S>
__device__ S joined(const Tree& tree, int level, Length first, int count) {
  __shared__ typename cub::WarpScan<S>::TempStorage storage[kThreads / kLanes];
  const int lane = threadIdx.x % kLanes;
  S value = lane < count ? tree.await<S>(level, first + lane) : S{};
  __syncwarp();
  cub::WarpScan<S>(storage[threadIdx.x / kLanes]).InclusiveScan(value, value, Join{});
  return value;
}

template <class S>
__device__ S earlier_siblings(const Tree& tree, int level, Length node) {
  return joined<S>(tree, level, node - node % kLanes, static_cast<int>(node % kLanes));
}

// What precedes this tile, in parts from the nearest: the near groups, and then the upper levels.
template <class S>
__device__ S preceding_part(const Tree& tree, int part) {
  const Length group = static_cast<Length>(blockIdx.x / kLanes) - min(part, kNearGroups - 1);
  if (group < 0) {
    return S{};
  }
  if (part < kNearGroups) {
    return joined<S>(tree, 0, group * kLanes, part == 0 ? blockIdx.x % kLanes : kLanes);
  }
  return earlier_siblings<S>(tree, part - kNearGroups + 1,
                             group >> (kLevelBits * (part - kNearGroups)));
}

// One warp publishes this tile's total, while the others find all that precedes the tile.
template <class S>
__device__ S exchange(const Tree& tree, S total) {
  __shared__ cub::Uninitialized<S> before[kNearGroups + kMaxLevels - 1];
  const int parts = kNearGroups + tree.levels - 1;
  const int warp = threadIdx.x / kLanes;
  const bool last_lane = threadIdx.x % kLanes == kLanes - 1;
  if (warp == 0) {
    Length node = blockIdx.x;
    for (int level = 0; level < tree.levels; ++level, node /= kLanes) {
      if (last_lane) {
        tree.publish(level, node, total);
      }
      if (node % kLanes != kLanes - 1) {
        break;
      }
      total = Join{}(earlier_siblings<S>(tree, level, node), total);
    }
  } else {
    for (int part = warp - 1; part < parts; part += kThreads / kLanes - 1) {
      const S found = preceding_part<S>(tree, part);
      if (last_lane) {
        before[part].Alias() = found;
      }
    }
  }
  __syncthreads();
  S all{};
  for (int part = parts - 1; part >= 0; --part) {
    all = Join{}(all, before[part].Alias());
  }
  return all;
}

// A sum of ordinary numbers needs no branch, which lets its steps overlap. This does nothing, and
// gives false, for other states and numbers.
template <bool Writes, class State, class T>
__device__ bool advance_plainly(State& state, T* items) {
  if constexpr (std::is_same_v<State, portable::RunningSum>) {
    bool ordinary = state.huge == 0;
#pragma unroll
    for (int k = 0; k < kItems<T>; ++k) {
      ordinary &= fabs(static_cast<double>(items[k])) < scalar::kHuge;
    }
    if (ordinary) {
#pragma unroll
      for (int k = 0; k < kItems<T>; ++k) {
        state.ordinary.add(items[k]);
        if constexpr (Writes) {
          items[k] = static_cast<T>(state.ordinary.high + state.ordinary.low);
        }
      }
    }
    return ordinary;
  }
  return false;
}

// Takes a state through one thread's items, of which the first is `phase` into its period.
template <bool Writes, class State, class T>
__device__ void advance(SegmentState<State>& stretch, T* items, Length phase, Length period) {
  const auto take = [&](int k) {
    stretch.state.add(portable::load_wide(items[k]));
    if constexpr (Writes) {
      portable::store_narrow(stretch.state.result(), items[k]);
    }
  };
  if (phase != 0 && period - phase >= kItems<T>) {
    if (advance_plainly<Writes>(stretch.state, items)) {
      return;
    }
#pragma unroll 8
    for (int k = 0; k < kItems<T>; ++k) {
      take(k);
    }
    return;
  }
#pragma unroll 1
  for (int k = 0; k < kItems<T>; ++k) {
    if (phase == 0) {
      stretch = {State{}, 1};
    }
    take(k);
    phase = phase + 1 == period ? 0 : phase + 1;
  }
}

template <class State, class T>
__global__ void __launch_bounds__(kThreads, sizeof(T) == 16 ? 2 : 4)
    scan_tiles(const T* __restrict__ x, T* __restrict__ out, Length length, Length period,
               int ahead, const __grid_constant__ Tree tree) {
  using S = SegmentState<State>;
  using BlockScan = cub::BlockScan<S, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr int kTile = kThreads * kItems<T>;
  __shared__ T tile[kTile];
  __shared__ typename BlockScan::TempStorage storage;

  const Length start = static_cast<Length>(blockIdx.x) * kTile;
  const int count = static_cast<int>(min(length - start, static_cast<Length>(kTile)));
  x += start + threadIdx.x;
  out += start + threadIdx.x;
  const int left = count - static_cast<int>(threadIdx.x);
#pragma unroll
  for (int k = 0; k < kTile; k += kThreads) {
    tile[k + threadIdx.x] = k < left ? x[k] : T{};
  }
  constexpr int kLine = kLineBytes / sizeof(T);
  for (int k = threadIdx.x * kLine; k < kTile && start + ahead + k < length;
       k += kThreads * kLine) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(x - threadIdx.x + ahead + k));
  }
  T* items = tile + threadIdx.x * kItems<T>;
  const Length first = start + threadIdx.x * kItems<T>;
  const Length phase = first < period ? first : first % period;
  __syncthreads();

  S own{};
  advance<false>(own, items, phase, period);
  S total;
  BlockScan(storage).ExclusiveScan(own, own, S{}, Join{}, total);
  own = Join{}(exchange(tree, total), own);
  advance<true>(own, items, phase, period);
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kTile; k += kThreads) {
    if (k < left) {
      out[k] = tile[k + threadIdx.x];
    }
  }
}

int cache_bytes() {
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device), "scanning");
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device), "scanning");
  return bytes;
}

template <class State, class T>
void launch_scan(const T* x, void* out, Length length, Length period, cudaStream_t stream) {
  const Length tiles = ceil_div(length, kThreads * kItems<T>);
  Tree tree{};
  for (Length width = tiles; width > 1; width = ceil_div(width, kLanes)) {
    tree.level_starts[tree.levels++] = tree.nodes;
    tree.nodes += ceil_div(width, kLanes) * kLanes;
  }
  const Storage words(2 * sizeof(SegmentState<State>) * std::max<Length>(tree.nodes, 1));
  tree.words = static_cast<unsigned long long*>(words.data());
  check(cudaMemsetAsync(words.data(), 0, words.bytes(), stream), "scanning");
  const int ahead = cache_bytes() / kCacheSharesAhead / kLineBytes * (kLineBytes / sizeof(T));
  scan_tiles<State><<<static_cast<unsigned>(tiles), kThreads, 0, stream>>>(
      x, static_cast<T*>(out), length, period, ahead, tree);
  check(cudaGetLastError(), "scanning");
}

}  // namespace

void CudaOrdering::scan(Scan kind, Values x, Length period, void* out) {
  portable::with_scan_state(kind, x, [&](auto state, const auto* elements) {
    launch_scan<decltype(state)>(elements, out, x.length, period, device_.stream);
  });
}

}  // namespace cuarray::cuda

// The loops around a generated Body, which computes Body::kUnroll elements at a time:
//
//   static void run(const Arguments&, const Index* positions, Value* values, Index* targets);
//
// A position past the end is replaced by a valid one, and its value is dropped.
#ifndef CUARRAY_KERNELS_ENGINE_LOOPS_CUH
#define CUARRAY_KERNELS_ENGINE_LOOPS_CUH

#include "engine/grids.h"

namespace cuarray::grid {

enum class Write { in_order, scattered, largest };

template <Write How, class Body>
__device__ void write_elements(const typename Body::Arguments& arguments, const Elements& work) {
  using Index = typename Body::Index;
  constexpr int kUnroll = Body::kUnroll;
  const Index count = work.count;
  const Index block = work.first_block + blockIdx.x;
  const Index start = block * (kBlockThreads * kUnroll) + threadIdx.x;
  Index positions[kUnroll];
  Index targets[kUnroll];
  typename Body::Value values[kUnroll];
#pragma unroll
  for (int u = 0; u < kUnroll; ++u) {
    positions[u] = static_cast<Index>(work.first) + min(start + u * kBlockThreads, count - 1);
  }
  Body::run(arguments, positions, values, targets);
  auto* out = static_cast<typename Body::Value*>(work.out);
#pragma unroll
  for (int u = 0; u < kUnroll; ++u) {
    const Index slot = start + u * kBlockThreads;
    if (slot >= count) {
      return;
    }
    if constexpr (How == Write::in_order) {
      out[slot] = values[u];
    } else if (targets[u] >= 0) {
      if constexpr (How == Write::scattered) {
        out[targets[u]] = values[u];
      } else {
        // Doubles that are not negative have the same order as their bits.
        atomicMax(reinterpret_cast<long long*>(out + targets[u]), __double_as_longlong(values[u]));
      }
    }
  }
}

// For a result that reads an input across its rows: square tiles use all of each cache line.
template <class Body>
__device__ void write_tiles(const typename Body::Arguments& arguments, const Elements& work) {
  using Index = typename Body::Index;
  const Index rows = work.rows;
  const Index columns = static_cast<Index>(work.count) / rows;
  const Index tiles_down = (rows + kTileOrder - 1) / kTileOrder;
  const unsigned block = work.first_block + blockIdx.x;
  const Index row = block % tiles_down * kTileOrder + threadIdx.x % kTileOrder;
  const Index column = block / tiles_down * kTileOrder + threadIdx.x / kTileOrder * kTileSpan;
  Index positions[kTileSpan];
  Index targets[kTileSpan];
  typename Body::Value values[kTileSpan];
#pragma unroll
  for (int u = 0; u < kTileSpan; ++u) {
    positions[u] = min(row, rows - 1) + rows * min(column + u, columns - 1);
  }
  Body::run(arguments, positions, values, targets);
#pragma unroll
  for (int u = 0; u < kTileSpan; ++u) {
    if (row < rows && column + u < columns) {
      static_cast<typename Body::Value*>(work.out)[positions[u]] = values[u];
    }
  }
}

template <class State>
__device__ State shuffle_down(const State& state, int distance) {
  unsigned words[(sizeof(State) + 3) / 4] = {};
  memcpy(words, &state, sizeof(State));
  for (unsigned& word : words) {
    word = __shfl_down_sync(0xffffffffU, word, distance);
  }
  State other;
  memcpy(&other, words, sizeof(State));
  return other;
}

// Leaves the merged state of each group of lanes in its first thread. The order is fixed.
template <class State>
__device__ void merge_lanes(State& state, int lanes) {
  for (int distance = min(lanes, kWarpThreads) / 2; distance > 0; distance /= 2) {
    state.merge(shuffle_down(state, distance));
  }
  if (lanes <= kWarpThreads) {
    return;
  }
  __shared__ alignas(State) char space[sizeof(State) * kBlockThreads / kWarpThreads];
  State* warps = reinterpret_cast<State*>(space) + threadIdx.x / kWarpThreads;
  if (threadIdx.x % kWarpThreads == 0) {
    *warps = state;
  }
  __syncthreads();
  if (threadIdx.x % lanes == 0) {
    for (int warp = 1; warp < lanes / kWarpThreads; ++warp) {
      state.merge(warps[warp]);
    }
  }
}

// Gives a thread its output, part and lane, lets `visit` fill its state, and writes the result.
template <class State, class Index, class Visit>
__device__ void fold_with(const Fold& work, Visit visit) {
  const Index block = work.first_block + blockIdx.x;
  const Index group = block * (kBlockThreads / work.lanes) + threadIdx.x / work.lanes;
  const Index lane = threadIdx.x % work.lanes;
  const Index output = group % static_cast<Index>(work.outputs);
  const Index part = group / static_cast<Index>(work.outputs);
  State state;
  if (part < work.parts) {
    visit(state, output, part * work.lanes + lane, static_cast<Index>(work.parts * work.lanes));
  }
  merge_lanes(state, work.lanes);
  if (lane != 0 || part >= work.parts) {
    return;
  }
  if (work.parts == 1) {
    static_cast<typename State::Value*>(work.out)[output] = state.result(work.elements_per_output);
  } else {
    static_cast<State*>(work.partial_states)[output * work.parts + part] = state;
  }
}

template <class State, class Body>
__device__ void fold_elements(const typename Body::Arguments& arguments, const Fold& work) {
  using Index = typename Body::Index;
  constexpr int kUnroll = Body::kUnroll;
  const Index inner = work.inner;
  const Index length = work.length;
  fold_with<State, Index>(work, [&](State& state, Index output, Index first, Index step) {
    const Index origin = output % inner + output / inner * inner * length;
    for (Index along = first; along < length; along += step * kUnroll) {
      Index positions[kUnroll];
      Index targets[kUnroll];
      typename Body::Value values[kUnroll];
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        positions[u] = origin + inner * min(along + u * step, length - 1);
      }
      Body::run(arguments, positions, values, targets);
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        if (along + u * step < length) {
          state.add(values[u], along + u * step, work.skip_missing != 0);
        }
      }
    }
  });
}

// The second pass, over `length` partial states for each output.
template <class State>
__device__ void fold_states(const Fold& work) {
  const int length = static_cast<int>(work.length);
  fold_with<State, int>(work, [&](State& state, int output, int first, int step) {
#pragma unroll 4
    for (int along = first; along < length; along += step) {
      state.merge(static_cast<const State*>(work.partial_states)[output * length + along]);
    }
  });
}

}  // namespace cuarray::grid

#endif

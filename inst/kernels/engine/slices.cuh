// The loops of a slice kernel, in which a team of threads takes one slice through all its passes.
//
// Sizes are constants, so that a single thread's arrays become registers once it unrolls its loops.
#ifndef CUARRAY_KERNELS_ENGINE_SLICES_CUH
#define CUARRAY_KERNELS_ENGINE_SLICES_CUH

#include "engine/loops.cuh"

namespace cuarray::grid {

// An array in the device's memory, as one slice sees it.
template <class T>
struct Strided {
  const T* data;
  long long stride;

  __forceinline__ T operator[](long long at) const { return data[at * stride]; }
};

template <int Size>
struct Team {
  static __forceinline__ int member() { return Size > 1 ? threadIdx.x % Size : 0; }

  static __forceinline__ void meet() {
    if constexpr (Size > 1) {
      __syncthreads();
    }
  }

  template <int Count, bool Unrolls, class Visit>
  static __forceinline__ void each(Visit visit) {
    constexpr int kTurns = (Count + Size - 1) / Size;
#pragma unroll(Unrolls&& Size == 1 ? kTurns : 1)
    for (int turn = 0; turn < kTurns; ++turn) {
      if (const int at = turn * Size + member(); at < Count) {
        visit(at);
      }
    }
  }

  // The order of fold_elements() with these lanes, in one part. `Batch` elements are computed
  // together, each from its place along the first dimension and along the rest. Lanes are used only
  // where the team has enough for all outputs at once.
  template <class State, int Inner, int Length, int Outer, int Lanes, int Batch, bool Unrolls,
            class Element>
  static __forceinline__ void fold(typename State::Value* out, bool skip_missing, Element element) {
    constexpr int kOutputs = Inner * Outer;
    constexpr int kTurns = (kOutputs * Lanes + Size - 1) / Size;
    constexpr int kBatches = (Length + Lanes * Batch - 1) / (Lanes * Batch);
    const int lane = member() % Lanes;
#pragma unroll(Unrolls&& Size == 1 && kTurns > 0 ? kTurns : 1)
    for (int turn = 0; turn < kTurns; ++turn) {
      const int output = (turn * Size + member()) / Lanes;
      State state;
      if (output < kOutputs) {
#pragma unroll(Unrolls && (Size == 1 || Lanes == 1) && kBatches > 0 ? kBatches : 1)
        for (int batch = 0; batch < kBatches; ++batch) {
          typename State::Value values[Batch];
#pragma unroll
          for (int u = 0; u < Batch; ++u) {
            const int along = min(lane + (batch * Batch + u) * Lanes, Length - 1);
            values[u] = element(Outer == 1 ? output : output % Inner,
                                along + (Outer == 1 ? 0 : output / Inner * Length));
          }
#pragma unroll
          for (int u = 0; u < Batch; ++u) {
            if (const int along = lane + (batch * Batch + u) * Lanes; along < Length) {
              state.add(values[u], along, skip_missing);
            }
          }
        }
      }
      merge_lanes(state, Lanes);
      if (lane == 0 && output < kOutputs) {
        out[output] = state.result(Length);
      }
    }
  }

  // Doubles that are not negative have the same order as their bits.
  static __forceinline__ void keep_largest(double& place, double value) {
    if constexpr (Size > 1) {
      atomicMax(reinterpret_cast<long long*>(&place), __double_as_longlong(value));
    } else {
      place = fmax(place, value);
    }
  }
};

}  // namespace cuarray::grid

#endif

#include "cuda/correlate.h"
#include "cuda/pieces.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = 128;
// A thread makes this many neighbouring outputs of one row, which share most of their taps.
constexpr int kSpan = 8;

// Adds one row of taps to each sum. The elements slide through registers, so that each is read
// once.
template <class T>
__device__ void add_shared_taps(const T* __restrict__ in, const T* __restrict__ weights,
                                const Correlation& work, T (&sums)[kSpan]) {
  T window[kSpan];
#pragma unroll
  for (int k = 0; k + 1 < kSpan; ++k, in += work.down.extent) {
    window[k] = *in;
  }
#pragma unroll 1
  for (int left = static_cast<int>(work.across.taps); left > 0; left -= kSpan) {
#pragma unroll
    for (int tap = 0; tap < kSpan; ++tap, in += work.down.extent, weights += work.down.taps) {
      if (tap >= left) {
        break;
      }
      window[(tap + kSpan - 1) % kSpan] = *in;
      const T weight = *weights;
#pragma unroll
      for (int k = 0; k < kSpan; ++k) {
        sums[k] = fma(weight, window[(tap + k) % kSpan], sums[k]);
      }
    }
  }
}

// One sum, whose taps start at row `top` and column `left` and may pass any edge of the matrix.
template <class T>
__device__ T edge_sum(const Correlation& work, Length top, Length left) {
  const Length first_row = max(-top, Length{0});
  const Length rows = min(work.down.taps, work.down.extent - top) - first_row;
  const Length end = min(work.across.taps, work.across.extent - left);
  T sum = 0;
  for (Length column = max(-left, Length{0}); column < end; ++column) {
    const T* in =
        static_cast<const T*>(work.in) + (top + first_row + (left + column) * work.down.extent);
    const T* weights = static_cast<const T*>(work.weights) + (first_row + column * work.down.taps);
#pragma unroll 4
    for (int row = 0; row < static_cast<int>(rows); ++row) {
      sum = fma(weights[row], in[row], sum);
    }
  }
  return sum;
}

template <class T>
__global__ void __launch_bounds__(kThreads)
    correlate_rows(const Correlation work, Length first_block) {
  const ConvolutionAxis& down = work.down;
  const ConvolutionAxis& across = work.across;
  const Length thread = (first_block + blockIdx.x) * kThreads + threadIdx.x;
  const Length row = thread % down.outputs;
  const Length column = thread / down.outputs * kSpan;
  const Length top = row * down.stride - down.before;
  const Length left = column * across.stride - across.before;
  T* out = static_cast<T*>(work.out) + row;
  if (across.stride > 1 || left < 0 || left + across.taps + kSpan - 1 > across.extent) {
#pragma unroll 1
    for (int k = 0; k < kSpan && column + k < across.outputs; ++k) {
      out[(column + k) * down.outputs] = edge_sum<T>(work, top, left + k * across.stride);
    }
    return;
  }
  const Length end = min(down.taps, down.extent - top);
  T sums[kSpan] = {};
#pragma unroll 1
  for (Length tap = max(-top, Length{0}); tap < end; ++tap) {
    add_shared_taps(static_cast<const T*>(work.in) + (top + tap + left * down.extent),
                    static_cast<const T*>(work.weights) + tap, work, sums);
  }
#pragma unroll
  for (int k = 0; k < kSpan; ++k) {
    out[(column + k) * down.outputs] = sums[k];
  }
}

}  // namespace

void correlate(const Correlation& correlation, const Device& device) {
  const Length threads = correlation.down.outputs * ceil_div(correlation.across.outputs, kSpan);
  const double operations = static_cast<double>(threads * kSpan) *
                            static_cast<double>(correlation.down.taps * correlation.across.taps);
  in_pieces(ceil_div(threads, kThreads), operations, true, device, [&](Length first, Length count) {
    with_float_or_double(correlation.type, [&](auto element) {
      correlate_rows<decltype(element)>
          <<<static_cast<unsigned>(count), kThreads, 0, device.stream>>>(correlation, first);
    });
  });
  check(cudaGetLastError(), "convolving");
}

}  // namespace cuarray::cuda

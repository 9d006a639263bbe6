#include <array>

#include "cuda/launch.h"
#include "cuda/small_product.h"
#include "engine/grids.h"
#include "engine/overlap.cuh"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = 256;
using grid::kWarpThreads;
// Nothing is reused from shared memory, which is the quicker way up to about this many terms.
constexpr double kMostTerms = 1 << 22;
constexpr int kMostTermsInThread = 64;
// The time goes on waiting for loads, so a thread asks for this many terms at once.
constexpr int kTermsInFlight = 8;
// So many threads all run at once on a large card.
constexpr Length kThreadsAtOnce = 1 << 16;

// An operand's element (i, k) is at i * across + k * along, where k is summed over.
template <class T>
struct Factor {
  const T* data;
  Length across;
  Length along;
};

// `lanes` threads share each sum. Neighbouring threads read neighbouring elements of the left
// factor. Every sum takes its terms in the same order, so a cross-product is exactly symmetric.
template <class T>
__global__ void __launch_bounds__(kThreads)
    multiply_small(Factor<T> left, Factor<T> right, int rows, int outputs, int depth, int lanes,
                   bool accumulates, bool overlaps, T* out) {
  __shared__ T sums[kThreads];
  const int in_block = kThreads / lanes;
  const bool lanes_adjoin = left.along == 1;
  const int lane = lanes_adjoin ? threadIdx.x % lanes : threadIdx.x / in_block;
  const int output =
      blockIdx.x * in_block + (lanes_adjoin ? threadIdx.x / lanes : threadIdx.x % in_block);
  T sum = 0;
  if (overlaps) {
    grid::admit_next_kernel();
  } else {
    grid::await_earlier_work();
  }
  if (output < outputs) {
    const T* a = left.data + output % rows * left.across;
    const T* b = right.data + output / rows * right.across;
    for (int first = lane; first < depth; first += kTermsInFlight * lanes) {
      T lefts[kTermsInFlight];
      T rights[kTermsInFlight];
#pragma unroll
      for (int term = 0; term < kTermsInFlight; ++term) {
        const int k = first + term * lanes;
        lefts[term] = k < depth ? a[k * left.along] : 0;
        rights[term] = k < depth ? b[k * right.along] : 0;
      }
#pragma unroll
      for (int term = 0; term < kTermsInFlight; ++term) {
        sum = fma(lefts[term], rights[term], sum);
      }
    }
  }
  // Lanes in one warp meet by shuffles, and then the first lane adds up the warps.
  const int spacing = lanes_adjoin ? 1 : in_block;
  const int in_warp = min(lanes, max(kWarpThreads / spacing, 1));
  for (int half = in_warp / 2; half > 0; half /= 2) {
    sum += __shfl_down_sync(~0U, sum, half * spacing);
  }
  if (in_warp < lanes) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    for (int other = in_warp; lane == 0 && other < lanes; other += in_warp) {
      sum += sums[threadIdx.x + other * spacing];
    }
  }
  if (lane == 0 && output < outputs) {
    out[output] = accumulates ? out[output] + sum : sum;
  }
  // The next kernel waits only for this one.
  if (overlaps) {
    grid::await_earlier_work();
  }
}

template <class T>
Factor<T> factor(const MatrixOperand& operand, bool sums_down_columns) {
  return {static_cast<const T*>(operand.data), sums_down_columns ? operand.leading : 1,
          sums_down_columns ? 1 : operand.leading};
}

// Lanes that do not adjoin leave a block's neighbouring threads to neighbouring rows.
int most_lanes(const MatrixProduct& product) {
  return product.left.transposed || product.rows < 8 ? kThreads : 32;
}

// A thread has two rounds of loads, or one while there are threads to spare.
int lanes_for(const MatrixProduct& product) {
  int lanes = 1;
  while (lanes < most_lanes(product)) {
    const bool has_spare = 2 * lanes * product.rows * product.columns <= kThreadsAtOnce;
    if (product.depth <= lanes * kTermsInFlight * (has_spare ? 1 : 2)) {
      break;
    }
    lanes *= 2;
  }
  return lanes;
}

}  // namespace

bool is_small(const MatrixProduct& product) {
  const auto outputs = static_cast<double>(product.rows * product.columns);
  return !is_complex(product.type) && product.depth <= most_lanes(product) * kMostTermsInThread &&
         outputs * static_cast<double>(product.depth) <= kMostTerms;
}

bool multiply_if_small(const MatrixProduct& product, const Device& device) {
  if (!is_small(product)) {
    return false;
  }
  int rows = static_cast<int>(product.rows);
  int outputs = static_cast<int>(product.rows * product.columns);
  int depth = static_cast<int>(product.depth);
  bool accumulates = product.accumulates;
  bool overlaps = product.may_overlap;
  void* out = product.out;
  int lanes = lanes_for(product);
  with_float_or_double(product.type, [&](auto element) {
    using T = decltype(element);
    Factor<T> left = factor<T>(product.left, product.left.transposed);
    Factor<T> right = factor<T>(product.right, !product.right.transposed);
    std::array<void*, 9> parameters{&left,  &right,       &rows,     &outputs, &depth,
                                    &lanes, &accumulates, &overlaps, &out};
    launch(reinterpret_cast<const void*>(multiply_small<T>),
           ceil_div(Length{outputs} * lanes, kThreads), kThreads, parameters.data(), 0, true,
           device);
  });
  return true;
}

}  // namespace cuarray::cuda

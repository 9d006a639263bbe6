#include "cuda/small_product.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = 256;
// Nothing is reused from shared memory, which is the quicker way up to about this many terms.
constexpr double kMostTerms = 1 << 22;
constexpr int kMostTermsInThread = 64;
// A thread with fewer has too little to do.
constexpr int kFewestTermsInThread = 8;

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
                   bool accumulates, T* out) {
  __shared__ T sums[kThreads];
  const int in_block = kThreads / lanes;
  const bool lanes_adjoin = left.along == 1;
  const int lane = lanes_adjoin ? threadIdx.x % lanes : threadIdx.x / in_block;
  const int output =
      blockIdx.x * in_block + (lanes_adjoin ? threadIdx.x / lanes : threadIdx.x % in_block);
  T sum = 0;
  if (output < outputs) {
    const T* a = left.data + output % rows * left.across;
    const T* b = right.data + output / rows * right.across;
#pragma unroll 8
    for (int k = lane; k < depth; k += lanes) {
      sum = fma(a[k * left.along], b[k * right.along], sum);
    }
  }
  for (int half = lanes / 2; half > 0; half /= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (lane < half) {
      sum += sums[threadIdx.x + half * (lanes_adjoin ? 1 : in_block)];
    }
    __syncthreads();
  }
  if (lane == 0 && output < outputs) {
    out[output] = accumulates ? out[output] + sum : sum;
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
  const Length outputs = product.rows * product.columns;
  int lanes = 1;
  while (lanes < most_lanes(product) && 2 * lanes * kFewestTermsInThread <= product.depth) {
    lanes *= 2;
  }
  with_float_or_double(product.type, [&](auto element) {
    using T = decltype(element);
    multiply_small<<<ceil_div(outputs * lanes, kThreads), kThreads, 0, device.stream>>>(
        factor<T>(product.left, product.left.transposed),
        factor<T>(product.right, !product.right.transposed), static_cast<int>(product.rows),
        static_cast<int>(outputs), static_cast<int>(product.depth), lanes, product.accumulates,
        static_cast<T*>(product.out));
  });
  check(cudaGetLastError(), "multiplying matrices");
  return true;
}

}  // namespace cuarray::cuda

#include <algorithm>

#include "cuda/deep_product.h"
#include "cuda/libraries.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kLanes = 32;
// The terms of one sum in single precision, whose error then stays near 1e-6.
constexpr Length kStretch = 2048;
// Up to here the error of a whole sum is hardly larger.
constexpr Length kLeastDepth = 8 * kStretch;

// A warp adds up one element of all layers, in double precision.
__global__ void add_layers(const float* layers, Length count, Length size, bool accumulates,
                           float* out) {
  const Length element = (Length{blockIdx.x} * kThreads + threadIdx.x) / kLanes;
  if (element >= size) {
    return;
  }
  double sum = 0;
  for (Length layer = threadIdx.x % kLanes; layer < count; layer += kLanes) {
    sum += layers[layer * size + element];
  }
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % kLanes == 0) {
    out[element] = static_cast<float>(accumulates ? out[element] + sum : sum);
  }
}

// Multiplies `count` stretches of `terms` terms, from term `first` on, each into its own layer.
void multiply_stretches(const MatrixProduct& product, Length first, Length terms, Length count,
                        bool accumulates, void* layers, const Device& device) {
  const MatrixOperand& a = product.left;
  const MatrixOperand& b = product.right;
  const Length a_step = a.transposed ? 1 : a.leading;
  const Length b_step = b.transposed ? b.leading : 1;
  const Length bytes = element_bytes(product.type);
  const cudaDataType type = data_type(product.type);
  // A real product reads only the real part.
  const cuComplex one{1, 0};
  const cuComplex beta{accumulates ? 1.0F : 0.0F, 0};
  check(cublasGemmStridedBatchedEx_64(
      blas_handle(device), form_of(a), form_of(b), product.rows, product.columns, terms, &one,
      static_cast<const char*>(a.data) + first * a_step * bytes, type, a.leading, terms * a_step,
      static_cast<const char*>(b.data) + first * b_step * bytes, type, b.leading, terms * b_step,
      &beta, layers, type, product.rows, product.rows * product.columns, count, CUBLAS_COMPUTE_32F,
      CUBLAS_GEMM_DEFAULT));
}

}  // namespace

// Each stretch of terms is added to one of as many layers as the scratch memory holds. A result
// that is too large for two layers is its own only one.
bool multiply_if_deep(const MatrixProduct& product, const Device& device) {
  if (!is_single(product.type) || product.depth <= kLeastDepth) {
    return false;
  }
  const Length bytes = product.rows * product.columns * element_bytes(product.type);
  const Length stretches = product.depth / kStretch;
  const Length count = std::clamp<Length>(Device::kStateBytes / bytes, 1, stretches);
  void* layers = count > 1 ? device.partial_states : product.out;
  for (Length done = 0; done < stretches; done += count) {
    multiply_stretches(product, done * kStretch, kStretch, std::min(count, stretches - done),
                       done > 0 || (count == 1 && product.accumulates), layers, device);
  }
  if (const Length rest = product.depth % kStretch; rest > 0) {
    multiply_stretches(product, stretches * kStretch, rest, 1, true, layers, device);
  }
  if (count > 1) {
    const Length size = bytes / Length{sizeof(float)};
    add_layers<<<ceil_div(size * kLanes, kThreads), kThreads, 0, device.stream>>>(
        static_cast<const float*>(layers), count, size, product.accumulates,
        static_cast<float*>(product.out));
    check(cudaGetLastError(), "multiplying matrices");
  }
  return true;
}

}  // namespace cuarray::cuda

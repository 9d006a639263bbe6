#include <algorithm>

#include "cuda/blas.h"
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

// The distance between the terms of a sum, in elements.
Length left_step(const MatrixProduct& product) {
  return product.left.transposed ? 1 : product.left.leading;
}
Length right_step(const MatrixProduct& product) {
  return product.right.transposed ? product.right.leading : 1;
}

MatrixProduct stretch_from(MatrixProduct product, Length first) {
  const Length offset = first * element_bytes(product.type);
  product.left.data = static_cast<const char*>(product.left.data) + offset * left_step(product);
  product.right.data = static_cast<const char*>(product.right.data) + offset * right_step(product);
  product.depth = std::min(kStretch, product.depth - first);
  return product;
}

// Multiplies this stretch and those after it, each into its own layer of the scratch memory.
void multiply_into_layers(const MatrixProduct& first, Length count, bool accumulates,
                          const Device& device) {
  const cudaDataType type = data_type(first.type);
  // A real product reads only the real part.
  const cuComplex one{1, 0};
  const cuComplex beta{accumulates ? 1.0F : 0.0F, 0};
  check(cublasGemmStridedBatchedEx_64(
      blas_handle(device), form_of(first.left), form_of(first.right), first.rows, first.columns,
      first.depth, &one, first.left.data, type, first.left.leading, kStretch * left_step(first),
      first.right.data, type, first.right.leading, kStretch * right_step(first), &beta,
      device.partial_states, type, first.rows, first.rows * first.columns, count,
      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

// cuBLAS itself spreads a few dot products over the whole card, and does it faster.
bool is_few_dot_products(const MatrixProduct& product) {
  return std::min(product.rows, product.columns) == 1 && product.rows * product.columns <= kLanes &&
         left_step(product) == 1 && right_step(product) == 1;
}

}  // namespace

bool multiply_if_deep(const MatrixProduct& product, const Device& device) {
  if (!is_single(product.type) || product.depth <= kLeastDepth || is_few_dot_products(product)) {
    return false;
  }
  const Length bytes = product.rows * product.columns * element_bytes(product.type);
  const Length stretches = product.depth / kStretch;
  const Length count = std::min<Length>(Device::kStateBytes / bytes, stretches);
  // So large a result is its own only layer. Memory leaves it few stretches.
  if (count < 2) {
    for (Length first = 0; first < product.depth; first += kStretch) {
      MatrixProduct stretch = stretch_from(product, first);
      stretch.accumulates = product.accumulates || first > 0;
      multiply_in_cublas(stretch, device);
    }
    return true;
  }
  for (Length done = 0; done < stretches; done += count) {
    multiply_into_layers(stretch_from(product, done * kStretch), std::min(count, stretches - done),
                         done > 0, device);
  }
  if (product.depth % kStretch > 0) {
    multiply_into_layers(stretch_from(product, stretches * kStretch), 1, true, device);
  }
  const Length size = bytes / Length{sizeof(float)};
  add_layers<<<ceil_div(size * kLanes, kThreads), kThreads, 0, device.stream>>>(
      static_cast<const float*>(device.partial_states), count, size, product.accumulates,
      static_cast<float*>(product.out));
  check(cudaGetLastError(), "multiplying matrices");
  return true;
}

}  // namespace cuarray::cuda

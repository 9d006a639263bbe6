// The process's handles for cuBLAS and cuSOLVER, and their status values as faults.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include "core/base/dtype.h"
#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

inline cudaDataType data_type(DType type) {
  switch (type) {
    case DType::float32:
      return CUDA_R_32F;
    case DType::float64:
      return CUDA_R_64F;
    case DType::cfloat:
      return CUDA_C_32F;
    case DType::complex:
      return CUDA_C_64F;
    case DType::logical:
    case DType::integer:
    case DType::index:
      break;
  }
  unexpected_type(type, "a CUDA library");
}

inline cublasOperation_t form_of(const MatrixOperand& operand) {
  return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

void check(cublasStatus_t status);
void check(cusolverStatus_t status);
// LAPACK's `info`, unless it is negative and so names a bad argument.
int checked_outcome(int info);

// Each is made at its first use, and works on the device's stream.
cublasHandle_t blas_handle(const Device& device);
cusolverDnHandle_t solver_handle(const Device& device);
cusolverDnParams_t solver_parameters();

}  // namespace cuarray::cuda

#include "cuda/libraries.h"

#include <string>

#include "core/base/error.h"

namespace cuarray::cuda {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? Fault::memory : Fault::device,
                std::string("cuBLAS failed: ") + cublasGetStatusString(status));
  }
}

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw Error(status == CUSOLVER_STATUS_ALLOC_FAILED ? Fault::memory : Fault::device,
                "cuSOLVER failed with status " + std::to_string(status));
  }
}

int checked_outcome(int info) {
  if (info < 0) {
    throw Error(Fault::device,
                "the vendor's routine refused its argument " + std::to_string(-info));
  }
  return info;
}

cublasHandle_t blas_handle(const Device& device) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, device.stream));
  }
  return handle;
}

cusolverDnHandle_t solver_handle(const Device& device) {
  static cusolverDnHandle_t handle = nullptr;
  if (handle == nullptr) {
    check(cusolverDnCreate(&handle));
    check(cusolverDnSetStream(handle, device.stream));
  }
  return handle;
}

cusolverDnParams_t solver_parameters() {
  static cusolverDnParams_t parameters = nullptr;
  if (parameters == nullptr) {
    check(cusolverDnCreateParams(&parameters));
  }
  return parameters;
}

}  // namespace cuarray::cuda

#include "core/buffers/backend.h"
#include "cuda/blas.h"
#include "cuda/libraries.h"

namespace cuarray::cuda {
namespace {

cublasStatus_t call_cublas(const BlasCall& call, cublasHandle_t handle) {
  const cublasOperation_t form = call.a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasFillMode_t part = call.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
  const cublasDiagType_t diagonal = call.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  const cublasSideMode_t side = call.on_left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
  const double* alpha = &call.alpha;
  const double* beta = &call.beta;
  const double* a = call.a.data;
  const double* b = call.b.data;
  double* out = call.out.data;
  const Length lda = call.a.leading();
  const Length ldb = call.b.leading();
  const Length m = call.out.rows;
  const Length n = call.out.columns;
  switch (call.routine) {
    case BlasRoutine::axpy:
      return cublasDaxpy_64(handle, m * n, alpha, a, 1, out, 1);
    case BlasRoutine::gemv:
      return cublasDgemv_64(handle, form, call.a.rows, call.a.columns, alpha, a, lda, b, 1, beta,
                            out, 1);
    case BlasRoutine::gbmv:
      return cublasDgbmv_64(handle, form, call.a.rows, call.a.columns, call.below, call.above,
                            alpha, a, lda, b, 1, beta, out, 1);
    case BlasRoutine::symv:
      return cublasDsymv_64(handle, part, m, alpha, a, lda, b, 1, beta, out, 1);
    case BlasRoutine::sbmv:
      return cublasDsbmv_64(handle, part, m, call.below, alpha, a, lda, b, 1, beta, out, 1);
    case BlasRoutine::trmv:
      return cublasDtrmv_64(handle, part, form, diagonal, m, a, lda, out, 1);
    case BlasRoutine::tbmv:
      return cublasDtbmv_64(handle, part, form, diagonal, m, call.below, a, lda, out, 1);
    case BlasRoutine::trsv:
      return cublasDtrsv_64(handle, part, form, diagonal, m, a, lda, out, 1);
    case BlasRoutine::tbsv:
      return cublasDtbsv_64(handle, part, form, diagonal, m, call.below, a, lda, out, 1);
    case BlasRoutine::ger:
      return cublasDger_64(handle, m, n, alpha, a, 1, b, 1, out, m);
    case BlasRoutine::syr:
      return cublasDsyr_64(handle, part, m, alpha, a, 1, out, m);
    case BlasRoutine::syr2:
      return cublasDsyr2_64(handle, part, m, alpha, a, 1, b, 1, out, m);
    case BlasRoutine::gemm:
      return cublasDgemm_64(handle, form, call.b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, m, n,
                            call.depth(), alpha, a, lda, b, ldb, beta, out, m);
    case BlasRoutine::symm:
      return cublasDsymm_64(handle, side, part, m, n, alpha, a, lda, b, ldb, beta, out, m);
    case BlasRoutine::syrk:
      return cublasDsyrk_64(handle, part, form, m, call.depth(), alpha, a, lda, beta, out, m);
    case BlasRoutine::syr2k:
      return cublasDsyr2k_64(handle, part, form, m, call.depth(), alpha, a, lda, b, ldb, beta, out,
                             m);
    case BlasRoutine::trmm:
      return cublasDtrmm_64(handle, side, part, form, diagonal, m, n, alpha, a, lda, b, ldb, out,
                            m);
    case BlasRoutine::trsm:
      break;
  }
  return cublasDtrsm_64(handle, side, part, form, diagonal, m, n, alpha, a, lda, out, m);
}

}  // namespace

void run_blas(const BlasCall& call, const Device& device) {
  check(call_cublas(call, blas_handle(device)));
}

}  // namespace cuarray::cuda

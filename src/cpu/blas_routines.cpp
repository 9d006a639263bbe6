#define USE_FC_LEN_T
#include <R_ext/BLAS.h>
#include <Rconfig.h>

#include <algorithm>

#include "core/buffers/backend.h"
#include "cpu/blas.h"

namespace cuarray::cpu {

void run_blas(const BlasCall& call) {
  const char* form = call.a_transposed ? "T" : "N";
  const char* part = call.upper ? "U" : "L";
  const char* diagonal = call.unit_diagonal ? "U" : "N";
  const char* side = call.on_left ? "L" : "R";
  const double* alpha = &call.alpha;
  const double* beta = &call.beta;
  const double* a = call.a.data;
  const double* b = call.b.data;
  double* out = call.out.data;
  const int lda = blas_size(call.a.leading());
  const int ldb = blas_size(call.b.leading());
  const int a_columns = blas_size(call.a.columns);
  const int m = blas_size(call.out.rows);
  const int n = blas_size(call.out.columns);
  const int depth = blas_size(call.depth());
  const int below = blas_size(call.below);
  const int above = blas_size(call.above);
  const int one = 1;
  // clang-format off
  switch (call.routine) {
    case BlasRoutine::axpy:
      for (Length done = 0; done < Length{m} * n; done += scalar::kMaxInt) {
        const int count = blas_size(std::min<Length>(Length{m} * n - done, scalar::kMaxInt));
        F77_CALL(daxpy)(&count, alpha, a + done, &one, out + done, &one);
      }
      break;
    case BlasRoutine::gemv:
      F77_CALL(dgemv)(form, &lda, &a_columns, alpha, a, &lda, b, &one, beta, out, &one FCONE);
      break;
    case BlasRoutine::gbmv:
      F77_CALL(dgbmv)(form, &lda, &a_columns, &below, &above, alpha, a, &lda, b, &one, beta, out,
                      &one FCONE);
      break;
    case BlasRoutine::symv:
      F77_CALL(dsymv)(part, &m, alpha, a, &lda, b, &one, beta, out, &one FCONE);
      break;
    case BlasRoutine::sbmv:
      F77_CALL(dsbmv)(part, &m, &below, alpha, a, &lda, b, &one, beta, out, &one FCONE);
      break;
    case BlasRoutine::trmv:
      F77_CALL(dtrmv)(part, form, diagonal, &m, a, &lda, out, &one FCONE FCONE FCONE);
      break;
    case BlasRoutine::tbmv:
      F77_CALL(dtbmv)(part, form, diagonal, &m, &below, a, &lda, out, &one FCONE FCONE FCONE);
      break;
    case BlasRoutine::trsv:
      F77_CALL(dtrsv)(part, form, diagonal, &m, a, &lda, out, &one FCONE FCONE FCONE);
      break;
    case BlasRoutine::tbsv:
      F77_CALL(dtbsv)(part, form, diagonal, &m, &below, a, &lda, out, &one FCONE FCONE FCONE);
      break;
    case BlasRoutine::ger:
      F77_CALL(dger)(&m, &n, alpha, a, &one, b, &one, out, &m);
      break;
    case BlasRoutine::syr:
      F77_CALL(dsyr)(part, &m, alpha, a, &one, out, &m FCONE);
      break;
    case BlasRoutine::syr2:
      F77_CALL(dsyr2)(part, &m, alpha, a, &one, b, &one, out, &m FCONE);
      break;
    case BlasRoutine::gemm:
      F77_CALL(dgemm)(form, call.b_transposed ? "T" : "N", &m, &n, &depth, alpha, a, &lda, b, &ldb,
                      beta, out, &m FCONE FCONE);
      break;
    case BlasRoutine::symm:
      F77_CALL(dsymm)(side, part, &m, &n, alpha, a, &lda, b, &ldb, beta, out, &m FCONE FCONE);
      break;
    case BlasRoutine::syrk:
      F77_CALL(dsyrk)(part, form, &m, &depth, alpha, a, &lda, beta, out, &m FCONE FCONE);
      break;
    case BlasRoutine::syr2k:
      F77_CALL(dsyr2k)(part, form, &m, &depth, alpha, a, &lda, b, &ldb, beta, out, &m FCONE FCONE);
      break;
    case BlasRoutine::trmm:
      // cuBLAS's has an output of its own; this one overwrites its operand.
      if (b != out) {
        std::copy_n(b, Length{m} * n, out);
      }
      F77_CALL(dtrmm)(side, part, form, diagonal, &m, &n, alpha, a, &lda, out,
                      &m FCONE FCONE FCONE FCONE);
      break;
    case BlasRoutine::trsm:
      F77_CALL(dtrsm)(side, part, form, diagonal, &m, &n, alpha, call.a.data, &lda, out,
                      &m FCONE FCONE FCONE FCONE);
      break;
  }
  // clang-format on
}

}  // namespace cuarray::cpu

// The BLAS routines that overwrite a matrix of doubles, as a back end receives them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/dtype.h"

namespace cuarray {

// clang-format off
#define CUARRAY_BLAS_ROUTINES(X) \
  X(axpy) X(gemv) X(gbmv) X(symv) X(sbmv) X(trmv) X(tbmv) X(trsv) X(tbsv) X(ger) X(syr) X(syr2) \
  X(gemm) X(symm) X(syrk) X(syr2k) X(trmm) X(trsm)
// clang-format on

#define CUARRAY_ENUMERATE(id) id,
enum class BlasRoutine : std::uint8_t { CUARRAY_BLAS_ROUTINES(CUARRAY_ENUMERATE) };
#undef CUARRAY_ENUMERATE

// Column-major, with no gap between columns. A vector is the first column.
struct BlasMatrix {
  double* data = nullptr;
  Length rows = 0;
  Length columns = 0;

  [[nodiscard]] Length leading() const { return std::max<Length>(rows, 1); }
};

// `a` and `b` are the operands that are only read, in BLAS's order. `out` is not empty, and shares
// no memory with them, except that it may be the whole of axpy's `a` or of trmm's `b`.
struct BlasCall {
  BlasRoutine routine = BlasRoutine::axpy;
  double alpha = 1;
  double beta = 0;
  bool a_transposed = false;
  bool b_transposed = false;
  bool upper = false;
  bool unit_diagonal = false;
  // The side of the product on which `a` stands.
  bool on_left = false;
  // A band's diagonals below and above the main one. One that has a single width uses `below`.
  Length below = 0;
  Length above = 0;
  BlasMatrix a;
  BlasMatrix b;
  BlasMatrix out;

  [[nodiscard]] Length depth() const { return a_transposed ? a.rows : a.columns; }
};

}  // namespace cuarray

// Dense factorisations and solves, as a back end does them. The layouts are LAPACK's.
#pragma once

#include <cstdint>

#include "core/base/dtype.h"

namespace cuarray {

// A column-major matrix in the back end's memory, with no gap between columns. No size is zero.
struct MatrixRef {
  DType type;
  void* data;
  Length rows;
  Length columns;
};

// One triangle of a square matrix whose columns start `leading` elements apart.
struct Triangle {
  const void* data;
  Length leading;
  bool upper;
  bool unit_diagonal;
  // Its conjugate transpose is meant.
  bool adjoint;
};

// Room for a singular value decomposition. The vectors are both null or both wanted.
struct SvdOutputs {
  void* values;
  void* left;
  void* right;
  // `left` is square, and not just as wide as the matrix.
  bool complete;
};

// These overwrite their blocks. An int result is LAPACK's `info`: 0, or where the routine failed.
class AlgebraBackend {
 public:
  virtual ~AlgebraBackend() = default;

  // The type in which values of a floating-point type must be handed over.
  [[nodiscard]] virtual DType working_type(DType type) const = 0;

  virtual int factor_lu(const MatrixRef& a, std::int64_t* pivots) = 0;
  virtual void solve_triangular(const Triangle& a, const MatrixRef& b) = 0;
  // Writes the upper factor, with zeros below it, of the real matrix whose upper triangle is in
  // `source`. That may be the factor's own memory.
  virtual int factor_cholesky(const void* source, const MatrixRef& factor) = 0;
  virtual void factor_qr(const MatrixRef& a, void* scales) = 0;

  // Reads the lower triangle. The values ascend, and the vectors replace `a`.
  virtual int hermitian_eigen(const MatrixRef& a, void* values, bool with_vectors) = 0;
  // A real matrix gives all real parts, then all imaginary parts. `vectors` may be null.
  virtual int general_eigen(const MatrixRef& a, void* values, void* vectors) = 0;

  // No matrix here is wider than tall. `right` receives the conjugate transpose of V.
  virtual int bidiagonal_svd(const MatrixRef& a, const SvdOutputs& out) = 0;
  [[nodiscard]] virtual bool has_polar_svd() const { return false; }
  // A faster method, which says whether it reached full accuracy. `right` receives V itself.
  virtual bool polar_svd(const MatrixRef& /*a*/, const SvdOutputs& /*out*/) { return false; }
};

}  // namespace cuarray

// Dense algebra through R's LAPACK, which has no single precision.
#define USE_FC_LEN_T
#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>
#include <Rconfig.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/algebra/backend.h"
#include "core/base/error.h"
#include "core/memory/pool.h"
#include "cpu/areas.h"

namespace cuarray::cpu {
namespace {

int lapack_size(double size) {
  if (size > scalar::kMaxInt) {
    throw Error(Fault::shape, "the matrix is too large for R's LAPACK, whose sizes have 32 bits");
  }
  return std::max(static_cast<int>(size), 1);
}

// Chooses between the z and the d routine.
bool is_lapack_complex(DType type) {
  switch (type) {
    case DType::float64:
      return false;
    case DType::complex:
      return true;
    case DType::logical:
    case DType::integer:
    case DType::float32:
    case DType::cfloat:
    case DType::index:
      break;
  }
  unexpected_type(type, "R's LAPACK");
}

int rows_of(const MatrixRef& a) { return lapack_size(static_cast<double>(a.rows)); }
int columns_of(const MatrixRef& a) { return lapack_size(static_cast<double>(a.columns)); }

// Some versions of R declare inputs without const.
double* reals(const void* data) { return static_cast<double*>(const_cast<void*>(data)); }
Rcomplex* complexes(const void* data) { return static_cast<Rcomplex*>(const_cast<void*>(data)); }

// Calls `routine(work, size, info)` to learn the size of its workspace, and then in earnest.
template <class Routine>
int with_workspace(DType type, Routine routine) {
  scalar::Complex wanted{};
  int size = -1;
  int info = 0;
  routine(&wanted, &size, &info);
  size = lapack_size(wanted.re);
  const Storage work(size * element_bytes(type));
  routine(work.data(), &size, &info);
  return info;
}

class LapackAlgebra final : public AlgebraBackend {
 public:
  [[nodiscard]] DType working_type(DType type) const override { return double_precision(type); }

  int factor_lu(const MatrixRef& a, std::int64_t* pivots) override {
    int n = rows_of(a);
    int info = 0;
    std::vector<int> rows(n);
    if (is_lapack_complex(a.type)) {
      F77_NAME(zgetrf)(&n, &n, complexes(a.data), &n, rows.data(), &info);
    } else {
      F77_NAME(dgetrf)(&n, &n, reals(a.data), &n, rows.data(), &info);
    }
    std::copy(rows.begin(), rows.end(), pivots);
    return info;
  }

  void solve_triangular(const Triangle& a, const MatrixRef& b) override {
    int n = rows_of(b);
    int count = columns_of(b);
    int leading = lapack_size(static_cast<double>(a.leading));
    const char* part = a.upper ? "U" : "L";
    const char* form = a.adjoint ? "C" : "N";
    const char* diagonal = a.unit_diagonal ? "U" : "N";
    const scalar::Complex one{1, 0};
    if (is_lapack_complex(b.type)) {
      F77_NAME(ztrsm)
      ("L", part, form, diagonal, &n, &count, complexes(&one), complexes(a.data), &leading,
       complexes(b.data), &n FCONE FCONE FCONE FCONE);
    } else {
      F77_NAME(dtrsm)
      ("L", part, form, diagonal, &n, &count, &one.re, reals(a.data), &leading, reals(b.data),
       &n FCONE FCONE FCONE FCONE);
    }
  }

  int factor_cholesky(const void* source, const MatrixRef& factor) override {
    int n = rows_of(factor);
    for (Length column = 0; column < n; ++column) {
      double* top = reals(factor.data) + column * n;
      std::memmove(top, reals(source) + column * n, (column + 1) * sizeof(double));
      std::fill(top + column + 1, top + n, 0.0);
    }
    int info = 0;
    F77_NAME(dpotrf)("U", &n, reals(factor.data), &n, &info FCONE);
    return info;
  }

  void factor_qr(const MatrixRef& a, void* scales) override {
    int m = rows_of(a);
    int n = columns_of(a);
    with_workspace(a.type, [&](void* work, int* size, int* info) {
      if (is_lapack_complex(a.type)) {
        F77_NAME(zgeqrf)
        (&m, &n, complexes(a.data), &m, complexes(scales), complexes(work), size, info);
      } else {
        F77_NAME(dgeqrf)(&m, &n, reals(a.data), &m, reals(scales), reals(work), size, info);
      }
    });
  }

  int hermitian_eigen(const MatrixRef& a, void* values, bool with_vectors) override {
    int n = rows_of(a);
    const char* job = with_vectors ? "V" : "N";
    if (is_lapack_complex(a.type)) {
      std::vector<double> real_work(3 * a.rows);
      return with_workspace(a.type, [&](void* work, int* size, int* info) {
        F77_NAME(zheev)
        (job, "L", &n, complexes(a.data), &n, reals(values), complexes(work), size,
         real_work.data(), info FCONE FCONE);
      });
    }
    const Storage vectors((with_vectors ? a.rows * a.rows : 1) * sizeof(double));
    const int integer_size = 10 * n;
    std::vector<int> integer_work(integer_size);
    std::vector<int> supports(2 * a.rows);
    const double zero = 0;
    int found = 0;
    const int status = with_workspace(a.type, [&](void* work, int* size, int* info) {
      F77_NAME(dsyevr)
      (job, "A", "L", &n, reals(a.data), &n, &zero, &zero, &n, &n, &zero, &found, reals(values),
       reals(vectors.data()), &n, supports.data(), reals(work), size, integer_work.data(),
       &integer_size, info FCONE FCONE FCONE);
    });
    if (with_vectors) {
      std::memcpy(a.data, vectors.data(), vectors.bytes());
    }
    return status;
  }

  int general_eigen(const MatrixRef& a, void* values, void* vectors) override {
    int n = rows_of(a);
    const char* job = vectors != nullptr ? "V" : "N";
    std::vector<double> real_work(2 * a.rows);
    return with_workspace(a.type, [&](void* work, int* size, int* info) {
      if (is_lapack_complex(a.type)) {
        F77_NAME(zgeev)
        ("N", job, &n, complexes(a.data), &n, complexes(values), nullptr, &n, complexes(vectors),
         &n, complexes(work), size, real_work.data(), info FCONE FCONE);
      } else {
        F77_NAME(dgeev)
        ("N", job, &n, reals(a.data), &n, reals(values), reals(values) + n, nullptr, &n,
         reals(vectors), &n, reals(work), size, info FCONE FCONE);
      }
    });
  }

  int bidiagonal_svd(const MatrixRef& a, const SvdOutputs& out) override {
    int m = rows_of(a);
    int n = columns_of(a);
    const char* vectors_job = out.complete ? "A" : "S";
    const char* job = out.left != nullptr ? vectors_job : "N";
    if (out.left != nullptr) {
      // LAPACK's own count of this workspace wraps around, and then asks for too little.
      lapack_size((is_lapack_complex(a.type) ? 5.0 : 4.0) * n * n + 7.0 * n + m);
    }
    std::vector<int> integer_work(8 * a.columns);
    if (!is_lapack_complex(a.type)) {
      return with_workspace(a.type, [&](void* work, int* size, int* info) {
        F77_NAME(dgesdd)
        (job, &m, &n, reals(a.data), &m, reals(out.values), reals(out.left), &m, reals(out.right),
         &n, reals(work), size, integer_work.data(), info FCONE);
      });
    }
    const Length per_column =
        out.left != nullptr ? std::max(5 * a.columns + 7, 2 * (a.rows + a.columns) + 1) : 7;
    const Storage real_work(lapack_size(static_cast<double>(per_column) * n) * sizeof(double));
    return with_workspace(a.type, [&](void* work, int* size, int* info) {
      F77_NAME(zgesdd)
      (job, &m, &n, complexes(a.data), &m, reals(out.values), complexes(out.left), &m,
       complexes(out.right), &n, complexes(work), size, reals(real_work.data()),
       integer_work.data(), info FCONE);
    });
  }
};

}  // namespace

AlgebraBackend& algebra() {
  static LapackAlgebra routines;
  return routines;
}

}  // namespace cuarray::cpu

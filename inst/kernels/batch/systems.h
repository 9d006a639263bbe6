// Operations on one slice of a batch: products, and linear systems.
#ifndef CUARRAY_KERNELS_BATCH_SYSTEMS_H
#define CUARRAY_KERNELS_BATCH_SYSTEMS_H

#include "batch/elimination.h"

namespace cuarray::batch {

struct NoWorkspace {
  NoWorkspace(Workspace& /*space*/, const Job& /*job*/, const Extents& /*extents*/) {}
};

// x = a, as its form reads it.
template <class T>
struct Arrange : NoWorkspace {
  using NoWorkspace::NoWorkspace;
  static Status run(const Team& team, const Job& job, long long slice) {
    fill(team, job.x.at<T>(slice), FormedMatrix<T>{job.a.at<T>(slice), job.a_form});
    return Status::ok;
  }
};

// alpha * product + beta * c. A factor of one or zero does not turn an infinity into NaN.
template <class T>
T weighted(const Job& job, T product, const Matrix<T>& c, int row, int column) {
  const auto times = [](double re, double im, T x) {
    return im == 0 ? x * static_cast<Real<T>>(re) : number<T>(re, im) * x;
  };
  const T first = times(job.alpha_re, job.alpha_im, product);
  return job.c.data == nullptr ? first : first + times(job.beta_re, job.beta_im, c(row, column));
}

// An element of a matrix that may be transposed or conjugated, but has no other form.
template <class T>
T factor_element(const Matrix<T>& m, int form, int i, int j) {
  const T value = (form & kTransposed) != 0 ? m(j, i) : m(i, j);
  return (form & kConjugated) != 0 ? conjugate(value) : value;
}

// x = alpha a b + beta c
template <class T>
struct Product : NoWorkspace {
  using NoWorkspace::NoWorkspace;
  static Status run(const Team& team, const Job& job, long long slice) {
    const Matrix<T> a = job.a.at<T>(slice);
    const Matrix<T> b = job.b.at<T>(slice);
    const Matrix<T> c = job.c.at<T>(slice);
    const int depth = FormedMatrix<T>{a, job.a_form}.columns();
    fill(team, job.x.at<T>(slice), [&](int row, int column) {
      T total = number<T>(0);
      for (int k = 0; k < depth; ++k) {
        total = fused_multiply_add(total, factor_element(a, job.a_form, row, k),
                                   factor_element(b, job.b_form, k, column));
      }
      return weighted(job, total, c, row, column);
    });
    return Status::ok;
  }
};

// Copies b to x, and checks that t x = b can be solved.
template <class T>
Status start_substitution(const Team& team, const FormedMatrix<T>& t, const Matrix<T>& b,
                          const Matrix<T>& x) {
  if (!isfinite(largest_part<T>(team, t.rows(), t.rows(), t)) || !fill_finite(team, x, b)) {
    return Status::non_finite;
  }
  double zeros = 0;
  each(team, t.rows(), [&](int k) { zeros += magnitude(t(k, k)) == 0 ? 1 : 0; });
  return sum(team, zeros) == 0 ? Status::ok : Status::singular;
}

// Solves a x = b for a triangular a.
template <class T>
struct Triangular : NoWorkspace {
  using NoWorkspace::NoWorkspace;
  static Status run(const Team& team, const Job& job, long long slice) {
    const FormedMatrix<T> t{job.a.at<T>(slice), job.a_form};
    const Matrix<T> x = job.x.at<T>(slice);
    const Status status = start_substitution(team, t, job.b.at<T>(slice), x);
    if (status != Status::ok) {
      return status;
    }
    substitute(team, t, t.has(kUpper) != t.has(kTransposed), x);
    return status_of(team, x);
  }
};

// Solves a^H a x = b for an upper triangular a.
template <class T>
struct CholeskySolve : NoWorkspace {
  using NoWorkspace::NoWorkspace;
  static Status run(const Team& team, const Job& job, long long slice) {
    const FormedMatrix<T> t{job.a.at<T>(slice), kUpper};
    const Matrix<T> x = job.x.at<T>(slice);
    const Status status = start_substitution(team, t, job.b.at<T>(slice), x);
    if (status != Status::ok) {
      return status;
    }
    substitute(team, FormedMatrix<T>{t.stored, kUpper | kTransposed | kConjugated}, false, x);
    substitute(team, t.stored, true, x);
    return status_of(team, x);
  }
};

// Solves a x = b. With no b, x is the inverse.
template <class T>
struct Solve {
  Matrix<T> w;
  Matrix<T> column;
  int* pivots;

  Solve(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.rows)),
        column(space.matrix<T>(extents.rows, 1)),
        pivots(space.vector<int>(extents.rows)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    const Matrix<T> x = job.x.at<T>(slice);
    if (job.inverts) {
      fill_identity(team, x);
    } else if (!fill_finite(team, x, job.b.at<T>(slice))) {
      return Status::non_finite;
    }
    if (!fill_finite(team, w, job.a.at<T>(slice))) {
      return Status::non_finite;
    }
    const double norm = one_norm(team, w);
    if (!factor_lu(team, w, pivots) || is_near_singular(team, w, pivots, norm, column)) {
      return Status::singular;
    }
    solve_lu(team, w, pivots, x);
    return status_of(team, w) == Status::ok ? status_of(team, x) : Status::non_finite;
  }
};

// Solves a x = b, where each row of a is one band of the matrix, the highest first.
template <class T>
struct Banded {
  Matrix<T> bands;

  Banded(Workspace& space, const Job& job, const Extents& extents)
      : bands(space.matrix<T>(job.below + extents.rows, extents.columns)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    const Matrix<T> a = job.a.at<T>(slice);
    const Matrix<T> x = job.x.at<T>(slice);
    const int order = a.columns;
    const int diagonal = job.below + job.above;
    fill(team, bands, [&](int band, int column) {
      const int row = column + band - diagonal;
      const bool given = band >= job.below && row >= 0 && row < order;
      return given ? a(band - job.below, column) : number<T>(0);
    });
    const double size = largest_part<T>(team, bands.rows, order, bands);
    if (!isfinite(size) || !fill_finite(team, x, job.b.at<T>(slice))) {
      return Status::non_finite;
    }
    // With this leading dimension, the bands are addressed as the whole matrix would be.
    const Matrix<T> whole{bands.data + diagonal, order, order, bands.leading - 1};
    if (!solve_banded(team, whole, job.below, job.above, size * kEpsilon<T>, x)) {
      return Status::singular;
    }
    return status_of(team, bands) == Status::ok ? status_of(team, x) : Status::non_finite;
  }
};

}  // namespace cuarray::batch

#endif

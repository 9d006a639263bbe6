// Operations on one slice of a batch: decompositions, and least squares.
#ifndef CUARRAY_KERNELS_BATCH_DECOMPOSITIONS_H
#define CUARRAY_KERNELS_BATCH_DECOMPOSITIONS_H

#include "batch/elimination.h"
#include "batch/spectra.h"

namespace cuarray::batch {

inline int min_int(int a, int b) { return a < b ? a : b; }

// x is the upper factor, from the upper triangle of a.
template <class T>
struct Cholesky {
  Matrix<T> w;

  Cholesky(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.rows)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    if (!fill_finite(team, w, FormedMatrix<T>{job.a.at<T>(slice), kUpper})) {
      return Status::non_finite;
    }
    const bool factored = factor_cholesky(team, w) && fill_finite(team, job.x.at<T>(slice), w);
    return factored ? Status::ok : Status::indefinite;
  }
};

// x has both factors, and y the pivots.
template <class T>
struct Lu {
  Matrix<T> w;

  Lu(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.columns)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    if (!fill_finite(team, w, job.a.at<T>(slice))) {
      return Status::non_finite;
    }
    if (!factor_lu(team, w, job.y.at<int>(slice).data)) {
      return Status::singular;
    }
    return fill_finite(team, job.x.at<T>(slice), w) ? Status::ok : Status::non_finite;
  }
};

template <class T>
void write_determinant(const Team& team, const Matrix<T>& lu, const int* pivots, bool regular,
                       const Job& job, long long slice) {
  each(team, 1, [&](int) {
    T sign = number<T>(1);
    double logarithm = regular ? 0 : -scalar::infinity();
    for (int k = 0; regular && k < lu.rows; ++k) {
      sign = sign * phase(pivots[k] == k + 1 ? lu(k, k) : -lu(k, k));
      logarithm += log(modulus(lu(k, k)));
    }
    job.x.at<T>(slice)(0, 0) = sign;
    job.y.at<double>(slice)(0, 0) = logarithm;
  });
}

// x is the determinant's sign or phase, and y the logarithm of its modulus.
template <class T>
struct Determinant {
  Matrix<T> w;
  int* pivots;

  Determinant(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.rows)), pivots(space.vector<int>(extents.rows)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    if (!fill_finite(team, w, job.a.at<T>(slice))) {
      return Status::non_finite;
    }
    write_determinant(team, w, pivots, factor_lu(team, w, pivots), job, slice);
    return status_of(team, w);
  }
};

// x is the thin Q, and y is R.
template <class T>
struct Qr {
  Matrix<T> w;
  T* taus;

  Qr(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.columns)),
        taus(space.vector<T>(min_int(extents.rows, extents.columns))) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    if (!fill_finite(team, w, job.a.at<T>(slice))) {
      return Status::non_finite;
    }
    factor_qr(team, w, taus);
    if (!fill_finite(team, job.y.at<T>(slice), FormedMatrix<T>{w, kUpper})) {
      return Status::non_finite;
    }
    form_q(team, w.block(0, 0, w.rows, min_int(w.rows, w.columns)), taus);
    return fill_finite(team, job.x.at<T>(slice), w) ? Status::ok : Status::non_finite;
  }
};

// x minimises the length of a x - b. For a wide a it is zero beyond the columns that span b.
template <class T>
struct LeastSquares {
  Matrix<T> w;
  int* kept;

  LeastSquares(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.columns + extents.right)),
        kept(space.vector<int>(extents.columns)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    const Matrix<T> a = job.a.at<T>(slice);
    const Matrix<T> x = job.x.at<T>(slice);
    if (!fill_finite(team, w.block(0, 0, a.rows, a.columns), a) ||
        !fill_finite(team, w.from(0, a.columns), job.b.at<T>(slice))) {
      return Status::non_finite;
    }
    const int rank = factor_kept_columns(team, w, a.columns, job.tolerance, kept);
    if (rank < min_int(a.rows, a.columns)) {
      return Status::singular;
    }
    const Matrix<T> solution = w.block(0, a.columns, rank, x.columns);
    substitute(team, w, true, solution);
    fill(team, x, [](int, int) { return number<T>(0); });
    each(team, rank, x.columns,
         [&](int row, int column) { x(kept[row], column) = solution(row, column); });
    return status_of(team, x);
  }
};

// x has the coefficients for one response, y their standard errors, and z the residual deviation.
template <class T>
struct Regression {
  LeastSquares<T> fit;
  Matrix<T> inverse;

  Regression(Workspace& space, const Job& job, const Extents& extents)
      : fit(space, job, extents), inverse(space.matrix<T>(extents.columns, extents.columns)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    const Status status = fit.run(team, job, slice);
    const int order = inverse.rows;
    const int freedom = fit.w.rows - order;
    if (status != Status::ok || freedom < 0) {
      return status != Status::ok ? status : Status::singular;
    }
    const double deviation =
        euclidean_norm(team, &fit.w(order, order), freedom) / sqrt(static_cast<double>(freedom));
    fill_identity(team, inverse);
    substitute(team, FormedMatrix<T>{fit.w, kTransposed}, false, inverse);
    for (int k = 0; k < order; ++k) {
      const double error = deviation * euclidean_norm(team, &inverse(0, k), order);
      each(team, 1, [&](int) { job.y.at<Real<T>>(slice)(k, 0) = static_cast<Real<T>>(error); });
    }
    fill(team, job.z.at<Real<T>>(slice), [&](int, int) { return static_cast<Real<T>>(deviation); });
    // An exact fit has NaN for both.
    if (freedom == 0) {
      return Status::ok;
    }
    const bool finite = status_of(team, job.y.at<Real<T>>(slice)) == Status::ok;
    return finite ? status_of(team, job.z.at<Real<T>>(slice)) : Status::non_finite;
  }
};

// x has the eigenvalues of the Hermitian matrix in a's lower triangle, and y any vectors.
template <class T>
struct Eigen {
  Matrix<T> w;
  T* taus;
  T* image;
  Tridiagonal t;
  int* places;

  Eigen(Workspace& space, const Job& /*job*/, const Extents& extents)
      : w(space.matrix<T>(extents.rows, extents.rows)),
        taus(space.vector<T>(extents.rows)),
        image(space.vector<T>(extents.rows)),
        t{space.vector<double>(extents.rows), space.vector<double>(extents.rows),
          space.vector<double>(extents.rows), space.vector<double>(extents.rows)},
        places(space.vector<int>(extents.rows)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    const int order = w.rows;
    const FormedMatrix<T> a{job.a.at<T>(slice), kLower | kMirrored | kConjugated};
    if (!fill_finite(team, w, a.stored)) {
      return Status::non_finite;
    }
    const double factor =
        normaliser(largest_part<T>(team, order, order, FormedMatrix<T>{w, kLower}));
    fill(team, w, [&](int row, int column) { return scaled(a(row, column), factor); });
    tridiagonalise(team, w, t, taus, image);
    const Matrix<T> vectors = job.y.at<T>(slice);
    if (vectors.rows > 0) {
      form_basis(team, w, taus);
    }
    if (!diagonalise(team, t, order, w.block(0, 0, vectors.rows, order))) {
      return Status::unconverged;
    }
    descending_ranks(team, t.diagonal, order, places);
    const Matrix<Real<T>> values = job.x.at<Real<T>>(slice);
    each(team, order,
         [&](int k) { values(places[k], 0) = static_cast<Real<T>>(t.diagonal[k] / factor); });
    each(team, vectors.rows, order, [&](int row, int k) { vectors(row, places[k]) = w(row, k); });
    return status_of(team, values);
  }
};

// x has the singular values, and y and z any left and right vectors. A wide matrix is transposed.
template <class T>
struct Singular {
  int order;
  Matrix<T> w;
  Matrix<T> v;
  T* taus;
  T* phases;
  double* lengths;
  int* places;

  Singular(Workspace& space, const Job& /*job*/, const Extents& extents)
      : order(min_int(extents.rows, extents.columns)),
        w(space.matrix<T>(extents.rows + extents.columns - order, order)),
        v(space.matrix<T>(order, order)),
        taus(space.vector<T>(order)),
        phases(space.vector<T>(order)),
        lengths(space.vector<double>(order)),
        places(space.vector<int>(order)) {}

  [[nodiscard]] Status run(const Team& team, const Job& job, long long slice) const {
    const bool wide = job.a.rows[slice] < job.a.columns[slice];
    const FormedMatrix<T> a{job.a.at<T>(slice), wide ? kTransposed | kConjugated : 0};
    const double size = largest_part<T>(team, w.rows, order, a);
    if (!isfinite(size)) {
      return Status::non_finite;
    }
    const double factor = normaliser(size);
    fill(team, w, [&](int row, int column) { return scaled(a(row, column), factor); });
    const Matrix<T> tall = (wide ? job.z : job.y).at<T>(slice);
    const Matrix<T> square = (wide ? job.y : job.z).at<T>(slice);
    fill_identity(team, v);
    if (!orthogonalise(team, w, v.block(0, 0, square.rows, order))) {
      return Status::unconverged;
    }
    for (int k = 0; k < order; ++k) {
      const double length = euclidean_norm(team, &w(0, k), w.rows);
      each(team, 1, [&](int) { lengths[k] = length; });
    }
    descending_ranks(team, lengths, order, places);
    const Matrix<Real<T>> values = job.x.at<Real<T>>(slice);
    each(team, order,
         [&](int k) { values(places[k], 0) = static_cast<Real<T>>(lengths[k] / factor); });
    each(team, square.rows, order, [&](int row, int k) { square(row, places[k]) = v(row, k); });
    each(team, tall.rows, order, [&](int row, int k) { tall(row, places[k]) = w(row, k); });
    // A QR decomposition normalises the columns, and finds directions for those that vanished.
    factor_qr(team, tall, taus);
    each(team, tall.columns, [&](int k) { phases[k] = phase(tall(k, k)); });
    form_q(team, tall, taus);
    fill(team, tall, [&](int row, int k) { return tall(row, k) * phases[k]; });
    return status_of(team, values);
  }
};

}  // namespace cuarray::batch

#endif

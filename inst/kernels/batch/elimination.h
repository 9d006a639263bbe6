// Triangular, Cholesky, LU and banded systems, for a team.
#ifndef CUARRAY_KERNELS_BATCH_ELIMINATION_H
#define CUARRAY_KERNELS_BATCH_ELIMINATION_H

#include "batch/team.h"

namespace cuarray::batch {

template <class T>
void exchange(T& a, T& b) {
  const T held = a;
  a = b;
  b = held;
}

// Overwrites x with the solution of t x = x. It reads t only within `band` of the diagonal.
template <class T, class Triangle>
void substitute(const Team& team, Triangle t, bool upper, const Matrix<T>& x,
                int band = scalar::kMaxInt) {
  for (int step = 0; step < x.rows; ++step) {
    const int k = upper ? x.rows - 1 - step : step;
    const int left = x.rows - 1 - step < band ? x.rows - 1 - step : band;
    const int first = upper ? k - left : k + 1;
    each(team, x.columns, [&](int column) { x(k, column) = x(k, column) / t(k, k); });
    each(team, left, x.columns, [&](int row, int column) {
      x(first + row, column) =
          fused_multiply_add(x(first + row, column), -t(first + row, k), x(k, column));
    });
  }
}

// The upper factor, in place. False if the matrix is not positive definite.
template <class T>
bool factor_cholesky(const Team& team, const Matrix<T>& w) {
  for (int k = 0; k < w.rows; ++k) {
    const Real<T> square = real(w(k, k));
    if (!(square > 0)) {
      return false;
    }
    const Real<T> root = sqrt(square);
    const Matrix<T> rest = w.from(k, k);
    team.sync();
    each(team, rest.columns, [&](int column) {
      rest(0, column) = column == 0 ? number<T>(root) : rest(0, column) * (1 / root);
    });
    each(team, rest.rows - 1, rest.columns - 1, [&](int row, int column) {
      if (row <= column) {
        T& element = rest(row + 1, column + 1);
        element = fused_multiply_add(element, -conjugate(rest(0, row + 1)), rest(0, column + 1));
      }
    });
  }
  return true;
}

// The first row with the largest element in the first column.
template <class T>
int pivot_row(const Team& team, const Matrix<T>& w) {
  int best = 0;
  for (int row = 1; row < w.rows; ++row) {
    best = magnitude(w(row, 0)) > magnitude(w(best, 0)) ? row : best;
  }
  team.sync();
  return best;
}

template <class T>
void exchange_rows(const Team& team, const Matrix<T>& w, int first, int second) {
  each(team, w.columns, [&](int column) { exchange(w(first, column), w(second, column)); });
}

// Takes multiples of the first row of `target` from its others. They are the first column of w.
template <class T>
void eliminate(const Team& team, const Matrix<T>& w, const Matrix<T>& target) {
  each(team, w.rows - 1, target.columns, [&](int row, int column) {
    target(row + 1, column) =
        fused_multiply_add(target(row + 1, column), -w(row + 1, 0), target(0, column));
  });
}

// One step on a block whose pivot is in its corner. False if that is zero.
template <class T>
bool eliminate_column(const Team& team, const Matrix<T>& w) {
  const T pivot = w(0, 0);
  if (magnitude(pivot) == 0) {
    return false;
  }
  each(team, w.rows - 1, [&](int row) { w(row + 1, 0) = w(row + 1, 0) / pivot; });
  eliminate(team, w, w.from(0, 1));
  return true;
}

// LAPACK's getrf, with its 1-based pivots. False, and unfinished, if a pivot is zero.
template <class T>
bool factor_lu(const Team& team, const Matrix<T>& w, int* pivots) {
  for (int k = 0; k < w.rows && k < w.columns; ++k) {
    const int pivot = k + pivot_row(team, w.from(k, k));
    if (team.lane == 0) {
      pivots[k] = pivot + 1;
    }
    exchange_rows(team, w, k, pivot);
    if (!eliminate_column(team, w.from(k, k))) {
      return false;
    }
  }
  return true;
}

template <class T>
void solve_lu(const Team& team, const Matrix<T>& w, const int* pivots, const Matrix<T>& x) {
  each(team, x.columns, [&](int column) {
    for (int k = 0; k < x.rows; ++k) {
      exchange(x(k, column), x(pivots[k] - 1, column));
    }
  });
  for (int k = 0; k + 1 < x.rows; ++k) {
    eliminate(team, w.from(k, k), x.from(k, 0));
  }
  substitute(team, w, true, x);
}

// The largest sum of moduli in a column. It is infinite if one is not a number.
template <class T>
double one_norm(const Team& team, const Matrix<T>& m) {
  double most = 0;
  each(team, m.columns, [&](int column) {
    double total = 0;
    for (int row = 0; row < m.rows; ++row) {
      total += modulus(m(row, column));
    }
    most = total <= most ? most : (isfinite(total) ? total : scalar::infinity());
  });
  return largest(team, most);
}

// Whether the reciprocal condition number is below the tolerance, which is solve()'s test. A probe
// clears most matrices, and the others have their inverse computed a column at a time.
template <class T>
bool is_near_singular(const Team& team, const Matrix<T>& w, const int* pivots, double norm,
                      const Matrix<T>& column) {
  fill(team, column, [](int row, int) { return probe<T>(row); });
  solve_lu(team, w, pivots, column);
  if (norm * one_norm(team, column) < kDoubtfulCondition<T>) {
    return false;
  }
  for (int k = 0; k < w.rows; ++k) {
    fill(team, column, [k](int row, int) { return number<T>(row == k ? 1 : 0); });
    solve_lu(team, w, pivots, column);
    if (!(norm * one_norm(team, column) * kEpsilon<T> <= 1)) {
      return true;
    }
  }
  return false;
}

// Solves in place, with partial pivoting. w holds only the bands, and `below` more above them.
// False if a pivot is no larger than `negligible`.
template <class T>
bool solve_banded(const Team& team, const Matrix<T>& w, int below, int above, double negligible,
                  const Matrix<T>& x) {
  const auto up_to = [](int limit, int left) { return left < limit ? left : limit; };
  for (int k = 0; k < w.rows; ++k) {
    const Matrix<T> window =
        w.block(k, k, up_to(below + 1, w.rows - k), up_to(below + above + 1, w.rows - k));
    const int pivot = pivot_row(team, window);
    exchange_rows(team, window, 0, pivot);
    exchange_rows(team, x, k, k + pivot);
    if (magnitude(window(0, 0)) <= negligible) {
      return false;
    }
    eliminate_column(team, window);
    eliminate(team, window, x.from(k, 0));
  }
  substitute(team, w, true, x, below + above);
  return true;
}

}  // namespace cuarray::batch

#endif

// Householder reflections and the QR decomposition, for a team. A reflection is I - tau v v^H, and
// the first element of v is 1 and is not stored.
#ifndef CUARRAY_KERNELS_BATCH_HOUSEHOLDER_H
#define CUARRAY_KERNELS_BATCH_HOUSEHOLDER_H

#include "batch/team.h"

namespace cuarray::batch {

template <class T>
double euclidean_norm(const Team& team, const T* v, int count) {
  const auto squares = [&](double factor) {
    double total = 0;
    each(team, count, [&](int k) { total += squared(scaled(v[k], factor)); });
    return sum(team, total);
  };
  const double plain = squares(1);
  if (sizeof(Real<T>) == sizeof(float) || (plain > 0x1p-900 && plain < 0x1p900)) {
    return sqrt(plain);
  }
  const double factor = plain > 1 ? 0x1p-600 : 0x1p600;
  return sqrt(squares(factor)) / factor;
}

// Turns v into the reflection whose conjugate leaves only a real first element, which it keeps
// there. It gives tau. The signs are those of base R's qr().
template <class T>
T make_householder(const Team& team, T* v, int count, double length) {
  if (length == 0) {
    return number<T>(0);
  }
  // Rounding errors can shrink to where numbers have few digits, and would spoil the reflection.
  constexpr double kTiny = sizeof(Real<T>) == sizeof(float) ? 0x1p-100 : 0x1p-960;
  const double restore = length < kTiny ? kTiny : 1;
  if (length < kTiny) {
    each(team, count, [&](int k) { v[k] = scaled(v[k], 1 / kTiny); });
    length = euclidean_norm(team, v, count);
  }
  const T first = v[0];
  const T kept = number<T>(real(first) < 0 ? length : -length);
  team.sync();
  each(team, count, [&](int k) { v[k] = k == 0 ? scaled(kept, restore) : v[k] / (first - kept); });
  return (kept - first) / kept;
}

template <class T>
void apply_householder(const Team& team, const T* v, T tau, const Matrix<T>& m) {
  // Takes every `step`-th row of a column.
  const auto dot = [&](int column, int first, int step) {
    T total = first == 0 ? m(0, column) : number<T>(0);
    for (int row = first == 0 ? step : first; row < m.rows; row += step) {
      total = fused_multiply_add(total, conjugate(v[row]), m(row, column));
    }
    return total;
  };
  const auto update = [&](int column, int first, int step, T total) {
    const T factor = -(tau * total);
    for (int row = first; row < m.rows; row += step) {
      m(row, column) = fused_multiply_add(m(row, column), factor, row == 0 ? number<T>(1) : v[row]);
    }
  };
  if (team.size == 1 || m.rows <= 8 * m.columns) {
    each(team, m.columns, [&](int column) { update(column, 0, 1, dot(column, 0, 1)); });
    return;
  }
  for (int column = 0; column < m.columns; ++column) {
    update(column, team.lane, team.size, sum_of(team, dot(column, team.lane, team.size)));
  }
  team.sync();
}

// Clears the first column of a block below its corner, and gives tau. `rest` is reflected with it.
template <class T>
T reduce_column(const Team& team, const Matrix<T>& block, double length, const Matrix<T>& rest) {
  if (block.rows == 1) {
    return number<T>(0);
  }
  const T tau = make_householder(team, block.data, block.rows, length);
  apply_householder(team, block.data, conjugate(tau), rest);
  return tau;
}

// Leaves R on and above the diagonal, and the reflections below it.
template <class T>
void factor_qr(const Team& team, const Matrix<T>& w, T* taus) {
  for (int k = 0; k < w.rows && k < w.columns; ++k) {
    const T tau = reduce_column(team, w.from(k, k), euclidean_norm(team, &w(k, k), w.rows - k),
                                w.from(k, k + 1));
    if (team.lane == 0) {
      taus[k] = tau;
    }
  }
  team.sync();
}

// Replaces the reflections of a matrix that is not wide by the leading columns of Q.
template <class T>
void form_q(const Team& team, const Matrix<T>& w, const T* taus) {
  for (int k = w.columns - 1; k >= 0; --k) {
    apply_householder(team, &w(k, k), taus[k], w.from(k, k + 1));
    each(team, w.rows, [&](int row) {
      w(row, k) =
          row < k ? number<T>(0) : (row == k ? number<T>(1) - taus[k] : -(taus[k] * w(row, k)));
    });
  }
}

// Factors the first `columns` of w, and reflects the others with them. As in base R's qr(), a
// column is passed over if less than `tolerance` of its length is new. It gives the rank; the
// columns that were kept are moved to the front, and `kept` says which they were.
template <class T>
int factor_kept_columns(const Team& team, const Matrix<T>& w, int columns, double tolerance,
                        int* kept) {
  int rank = 0;
  for (int column = 0; column < columns && rank < w.rows; ++column) {
    const double fresh = euclidean_norm(team, &w(rank, column), w.rows - rank);
    if (fresh > 0 && fresh >= tolerance * euclidean_norm(team, &w(0, column), w.rows)) {
      if (team.lane == 0) {
        kept[rank] = column;
      }
      each(team, w.rows, [&](int row) { w(row, rank) = w(row, column); });
      reduce_column(team, w.from(rank, rank), fresh, w.from(rank, column + 1));
      ++rank;
    }
  }
  return rank;
}

}  // namespace cuarray::batch

#endif

// Eigenvalues and singular values, for a team. The matrices have been scaled to a size near 1.
#ifndef CUARRAY_KERNELS_BATCH_SPECTRA_H
#define CUARRAY_KERNELS_BATCH_SPECTRA_H

#include "batch/householder.h"

namespace cuarray::batch {

// A real symmetric tridiagonal matrix, and the rotations of its latest sweep.
struct Tridiagonal {
  double* diagonal;
  double* beside;
  double* cosines;
  double* sines;

  // One implicit QL step with Wilkinson's shift, on the unreduced block from `first` to `last`.
  void sweep(int first, int last) const {
    double g = (diagonal[first + 1] - diagonal[first]) / (2 * beside[first]);
    const double root = sqrt(g * g + 1);
    g = diagonal[last] - diagonal[first] + beside[first] / (g < 0 ? g - root : g + root);
    double sine = 1;
    double cosine = 1;
    double moved = 0;
    for (int k = last - 1; k >= first; --k) {
      const double f = sine * beside[k];
      const double b = cosine * beside[k];
      const double square = fused_multiply_add(f * f, g, g);
      const bool vanishes = square < 0x1p-1000;
      const double inverse = vanishes ? 0 : 1 / sqrt(square);
      beside[k + 1] = square * inverse;
      sine = sines[k] = f * inverse;
      cosine = cosines[k] = vanishes ? 1 : g * inverse;
      g = diagonal[k + 1] - moved;
      const double r = fused_multiply_add((diagonal[k] - g) * sine, 2 * cosine, b);
      moved = sine * r;
      diagonal[k + 1] = g + moved;
      g = fused_multiply_add(-b, cosine, r);
    }
    diagonal[first] -= moved;
    beside[first] = g;
    beside[last] = 0;
  }

  [[nodiscard]] int end_of_block(int first, int order, double epsilon) const {
    int last = first;
    while (last + 1 < order &&
           fabs(beside[last]) >
               epsilon / 2 * (fabs(diagonal[last]) + fabs(diagonal[last + 1]) + epsilon)) {
      ++last;
    }
    return last;
  }
};

// Applies a reflection on both sides of a Hermitian matrix. Here v has its leading 1.
template <class T>
void reflect_both_sides(const Team& team, const T* v, T tau, const Matrix<T>& m, T* image) {
  double overlap = 0;
  each(team, m.rows, [&](int row) {
    T total = number<T>(0);
    for (int column = 0; column < m.columns; ++column) {
      total = fused_multiply_add(total, m(row, column), v[column]);
    }
    image[row] = tau * total;
    overlap += real(conjugate(v[row]) * total);
  });
  const T shift = number<T>(-0.5 * squared(tau) * sum(team, overlap));
  each(team, m.rows, [&](int row) { image[row] = fused_multiply_add(image[row], shift, v[row]); });
  each(team, m.rows, m.columns, [&](int row, int column) {
    m(row, column) =
        fused_multiply_add(fused_multiply_add(m(row, column), -v[row], conjugate(image[column])),
                           -image[row], conjugate(v[column]));
  });
}

// Reduces a Hermitian matrix, and leaves in it the reflections that did so.
template <class T>
void tridiagonalise(const Team& team, const Matrix<T>& w, const Tridiagonal& t, T* taus, T* image) {
  for (int k = 0; k + 1 < w.rows; ++k) {
    T* v = &w(k + 1, k);
    const int count = w.rows - k - 1;
    const T tau = make_householder(team, v, count, euclidean_norm(team, v, count));
    each(team, 1, [&](int) {
      taus[k] = tau;
      t.beside[k] = real(v[0]);
      v[0] = number<T>(1);
    });
    reflect_both_sides(team, v, tau, w.from(k + 1, k + 1), image);
  }
  each(team, w.rows, [&](int k) { t.diagonal[k] = real(w(k, k)); });
}

// Replaces tridiagonalise()'s reflections by their product.
template <class T>
void form_basis(const Team& team, const Matrix<T>& w, const T* taus) {
  for (int k = w.rows - 1; k >= 0; --k) {
    const Matrix<T> block = w.from(k, k);
    each(team, block.rows, [&](int j) { block(j, 0) = block(0, j) = number<T>(j == 0 ? 1 : 0); });
    if (k > 0) {
      apply_householder(team, &w(k, k - 1), taus[k - 1], block);
    }
  }
}

// Makes t diagonal, and rotates the columns of `basis` with it. False if that does not converge.
template <class T>
bool diagonalise(const Team& team, const Tridiagonal& t, int order, const Matrix<T>& basis) {
  int sweeps_left = 30 * order;
  for (int first = 0; first < order;) {
    const int last = t.end_of_block(first, order, kEpsilon<T>);
    if (last == first) {
      ++first;
      continue;
    }
    if (sweeps_left-- == 0) {
      return false;
    }
    team.sync();
    each(team, 1, [&](int) { t.sweep(first, last); });
    each(team, basis.rows, [&](int row) {
      T carried = basis(row, last);
      for (int k = last - 1; k >= first; --k) {
        const auto cosine = static_cast<Real<T>>(t.cosines[k]);
        const auto sine = static_cast<Real<T>>(t.sines[k]);
        const T own = basis(row, k);
        basis(row, k + 1) = own * sine + carried * cosine;
        carried = own * cosine - carried * sine;
      }
      basis(row, first) = carried;
    });
  }
  return true;
}

// Where each value goes when they are put in decreasing order.
template <class Unused = void>
void descending_ranks(const Team& team, const double* values, int count, int* places) {
  each(team, count, [&](int k) {
    int place = 0;
    for (int other = 0; other < count; ++other) {
      place +=
          static_cast<int>(values[other] > values[k] || (values[other] == values[k] && other < k));
    }
    places[k] = place;
  });
}

// Makes two columns of w orthogonal, and turns those of v alike. False if they were already.
template <class T>
bool orthogonalise_pair(const Team& team, const Matrix<T>& w, const Matrix<T>& v, int p, int q) {
  double first = 0;
  double second = 0;
  T overlap = number<T>(0);
  for (int row = team.lane; row < w.rows; row += team.size) {
    first += squared(w(row, p));
    second += squared(w(row, q));
    overlap = fused_multiply_add(overlap, conjugate(w(row, p)), w(row, q));
  }
  first = sum(team, first);
  second = sum(team, second);
  overlap = sum_of(team, overlap);
  constexpr double kSquare = kEpsilon<T> * kEpsilon<T>;
  const bool negligible = (first < second ? first : second) < kSquare * kSquare;
  if (negligible || squared(overlap) <= kSquare * (w.rows + 4) * first * second) {
    return false;
  }
  const double ratio = (second - first) / (2 * modulus(overlap));
  const double tangent = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(1 + ratio * ratio));
  const double cosine = 1 / sqrt(1 + tangent * tangent);
  const T sine = scaled(phase(overlap), tangent * cosine);
  const auto turn = [&](const Matrix<T>& m) {
    for (int row = team.lane; row < m.rows; row += team.size) {
      const T left = m(row, p);
      const T right = m(row, q);
      m(row, p) = fused_multiply_add(left * static_cast<Real<T>>(cosine), -conjugate(sine), right);
      m(row, q) = fused_multiply_add(right * static_cast<Real<T>>(cosine), sine, left);
    }
  };
  turn(w);
  turn(v);
  return true;
}

// Hestenes' one-sided Jacobi method. The pairs meet as in a round-robin tournament, so that those
// of one round share no column. False if it does not converge.
template <class T>
bool orthogonalise(const Team& team, const Matrix<T>& w, const Matrix<T>& v) {
  const int rounds = (w.columns + 1) / 2 * 2 - 1;
  const int pairs = (rounds + 1) / 2;
  const Team part = team.part(pairs);
  for (int sweep = 0; sweep < 60; ++sweep) {
    double turned = 0;
    for (int round = 0; round < rounds; ++round) {
      for (int pair = team.lane / part.size; pair < pairs; pair += team.size / part.size) {
        const int p = (round + pair) % rounds;
        const int q = pair == 0 ? rounds : (round + rounds - pair) % rounds;
        turned = q < w.columns && orthogonalise_pair(part, w, v, p, q) ? 1 : turned;
      }
      team.sync();
    }
    if (sum(team, turned) == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace cuarray::batch

#endif

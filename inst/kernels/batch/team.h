// The threads that work on one matrix together: part of a warp or a whole block on a GPU, and one
// thread on the CPU. All of a team take the same branches, and each helper here ends with a sync().
#ifndef CUARRAY_KERNELS_BATCH_TEAM_H
#define CUARRAY_KERNELS_BATCH_TEAM_H

#ifndef __CUDACC_RTC__
#include <type_traits>
#endif

#include "batch/job.h"
#include "batch/numbers.h"

namespace cuarray::batch {

#ifdef __CUDACC_RTC__
// Its size is a power of two.
struct Team {
  int lane;
  int size;
  unsigned mask;

  void sync() const { size > 32 ? __syncthreads() : __syncwarp(mask); }

  // One of `count` equal parts, or of as many as there are threads. It is at most a warp.
  Team part(int count) const {
    int width = size;
    while (width > 1 && (width > 32 || width * count > size)) {
      width /= 2;
    }
    const int own = lane & (width - 1);
    return {own, width, width == 32 ? ~0U : ((1U << width) - 1) << (threadIdx.x % 32 - own)};
  }

  // Every thread gets the same result.
  template <class Combine>
  double fold(double value, Combine combine) const {
    for (int distance = (size < 32 ? size : 32) / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(mask, value, distance));
    }
    if (size > 32) {
      __shared__ double of_warps[32];
      if (lane % 32 == 0) {
        of_warps[lane / 32] = value;
      }
      sync();
      value = of_warps[0];
      for (int warp = 1; warp < size / 32; ++warp) {
        value = combine(value, of_warps[warp]);
      }
    }
    sync();
    return value;
  }
};
#else
struct Team {
  std::integral_constant<int, 0> lane;
  std::integral_constant<int, 1> size;
  void sync() const {}
  [[nodiscard]] Team part(int /*count*/) const { return *this; }
  template <class Combine>
  [[nodiscard]] double fold(double value, Combine /*combine*/) const {
    return value;
  }
};
#endif

template <class Unused = void>
double sum(const Team& team, double value) {
  return team.fold(value, [](double a, double b) { return a + b; });
}

template <class T>
T sum_of(const Team& team, T value) {
  const double re = sum(team, real(value));
  return number<T>(re, sizeof(T) == sizeof(Real<T>) ? 0 : sum(team, imaginary(value)));
}

template <class Unused = void>
double largest(const Team& team, double value) {
  return team.fold(value, [](double a, double b) { return a > b ? a : b; });
}

template <class Visit>
void each(const Team& team, int count, Visit visit) {
  for (int k = team.lane; k < count; k += team.size) {
    visit(k);
  }
  team.sync();
}

// Threads go down the columns, and across them too where those are short.
template <class Visit>
void each(const Team& team, int rows, int columns, Visit visit) {
  int down = 1;
  int across = team.size;
  int first_column = team.lane;
  for (; down < rows && across > 1; down *= 2) {
    across /= 2;
    first_column /= 2;
  }
  for (int column = first_column; column < columns; column += across) {
    for (int row = team.lane & (down - 1); row < rows; row += down) {
      visit(row, column);
    }
  }
  team.sync();
}

template <class T, class Value>
void fill(const Team& team, const Matrix<T>& m, Value value) {
  each(team, m.rows, m.columns, [&](int row, int column) { m(row, column) = value(row, column); });
}

template <class T>
void fill_identity(const Team& team, const Matrix<T>& m) {
  fill(team, m, [](int row, int column) { return number<T>(row == column ? 1 : 0); });
}

// Fills a matrix, and tells whether all its values are finite.
template <class T, class Value>
bool fill_finite(const Team& team, const Matrix<T>& m, Value value) {
  double faults = 0;
  fill(team, m, [&](int row, int column) {
    const T element = value(row, column);
    faults = is_finite(element) ? faults : 1;
    return element;
  });
  return sum(team, faults) == 0;
}

// The largest absolute value of any real or imaginary part. It is infinite if one is not finite.
template <class T, class Value>
double largest_part(const Team& team, int rows, int columns, Value value) {
  double most = 0;
  each(team, rows, columns, [&](int row, int column) {
    const T element = value(row, column);
    const double re = fabs(real(element));
    const double im = fabs(imaginary(element));
    const double size = is_finite(element) ? (re > im ? re : im) : scalar::infinity();
    most = size > most ? size : most;
  });
  return largest(team, most);
}

// Finite operands can still overflow.
template <class T>
Status status_of(const Team& team, const Matrix<T>& result) {
  const double size = largest_part<T>(team, result.rows, result.columns, result);
  return isfinite(size) ? Status::ok : Status::non_finite;
}

// A power of two that brings a size near to 1.
inline double normaliser(double size) {
  int exponent = 0;
  frexp(size, &exponent);
  return ldexp(1.0, exponent < -1000 ? 1000 : (exponent > 1000 ? -1000 : -exponent));
}

// A matrix as its Form reads it.
template <class T>
struct FormedMatrix {
  Matrix<T> stored;
  int form;

  [[nodiscard]] bool has(int flag) const { return (form & flag) != 0; }
  [[nodiscard]] int rows() const { return has(kTransposed) ? stored.columns : stored.rows; }
  [[nodiscard]] int columns() const { return has(kTransposed) ? stored.rows : stored.columns; }

  T operator()(int row, int column) const {
    column = has(kReversed) ? columns() - 1 - column : column;
    const int i = has(kTransposed) ? column : row;
    const int j = has(kTransposed) ? row : column;
    if (i == j && has(kUnit)) {
      return number<T>(1);
    }
    const bool outside = (has(kUpper) && i > j) || (has(kLower) && i < j);
    if (outside && !has(kMirrored)) {
      return number<T>(0);
    }
    const T value = outside ? stored(j, i) : stored(i, j);
    if (has(kConjugated) && has(kMirrored)) {
      // Hermitian
      return i == j ? number<T>(real(value)) : (outside ? conjugate(value) : value);
    }
    return has(kConjugated) ? conjugate(value) : value;
  }
};

// Hands out pieces of a team's memory. With none, it only measures what would be needed.
class Workspace {
 public:
  explicit Workspace(char* memory) : memory_(memory) {}

  template <class T>
  T* vector(long long length) {
    T* start = memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + used_);
    used_ += (length * static_cast<long long>(sizeof(T)) + 15) / 16 * 16;
    return start;
  }
  // An odd leading dimension spreads a row over the banks of shared memory.
  template <class T>
  Matrix<T> matrix(int rows, int columns) {
    const long long leading = rows | 1;
    return {vector<T>(leading * columns), rows, columns, leading};
  }
  [[nodiscard]] long long used() const { return used_; }

 private:
  char* memory_;
  long long used_ = 0;
};

}  // namespace cuarray::batch

#endif

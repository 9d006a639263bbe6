// Passes over a sparse matrix that belong to no solver.
#ifndef CUARRAY_KERNELS_SPARSE_MATRIX_H
#define CUARRAY_KERNELS_SPARSE_MATRIX_H

#include "sparse/job.h"

namespace cuarray::sparse {

// Stores the product in vector 0.
template <class T>
struct Multiply : Pass {
  static constexpr Form kForm = Form::product;
  const Job& job;
  explicit Multiply(const Job& own) : job(own) {}
  void at(Count row, T product, double* /*sums*/) const { job.vector<T>(0)[row] = product; }
};

// The same for `size` vectors. Both dense matrices are stored by rows.
template <class T>
struct MultiplyMany : Pass {
  const Job& job;
  explicit MultiplyMany(const Job& own) : job(own) {}
  void at(Count k, double* /*sums*/) const {
    const Count row = k / job.size;
    const T* in = static_cast<const T*>(job.in) + k % job.size;
    const T* values = static_cast<const T*>(job.a.values);
    T sum{};
    for (Count entry = job.a.start(row), end = job.a.start(row + 1); entry < end; ++entry) {
      sum = fused_multiply_add(sum, values[entry], in[job.a.columns[entry] * job.size]);
    }
    job.vector<T>(0)[k] = sum;
  }
};

// Stores each entry's row in the integers of vector 0.
template <class T>
struct ListRows : Pass {
  const Job& job;
  explicit ListRows(const Job& own) : job(own) {}
  void at(Count k, double* /*sums*/) const {
    job.vector<int>(0)[k] = static_cast<int>(job.a.row_of(k));
  }
};

// For the rows and columns in vectors 1 and 2, stores how many entries come before each place.
template <class T>
struct CountBefore : Pass {
  const Job& job;
  explicit CountBefore(const Job& own) : job(own) {}
  void at(Count k, double* /*sums*/) const {
    const Count before = job.a.entries_before(job.vector<int>(1)[k], job.vector<int>(2)[k]);
    if (job.a.wide) {
      job.vector<double>(0)[k] = static_cast<double>(before);
    } else {
      job.vector<int>(0)[k] = static_cast<int>(before);
    }
  }
};

// ILU(0) in place, of a matrix that stores all its diagonal. A row takes one step for each entry
// left of the diagonal, which needs the row of that entry's column to be done.
template <class T>
struct IncompleteLu : Pass {
  static constexpr Form kForm = Form::in_order;
  const Job& job;
  explicit IncompleteLu(const Job& own) : job(own) {}
  void at(Count row, Count entry) const {
    const Csr& a = job.a;
    T* values = static_cast<T*>(a.values);
    const int above = a.columns[entry];
    const Count pivot = a.entries_before(above, above);
    const T multiplier = values[entry] = values[entry] / values[pivot];
    const Count own_end = a.start(row + 1);
    const Count other_end = a.start(above + 1);
    // Each row gallops to the other's next column, so a long row costs little beside a short one.
    for (Count own = entry + 1, other = pivot + 1; own < own_end && other < other_end;) {
      if (a.columns[own] < a.columns[other]) {
        own = gallop(a.columns[other], own, own_end);
      } else if (a.columns[own] > a.columns[other]) {
        other = gallop(a.columns[own], other, other_end);
      } else {
        values[own] = fused_multiply_add(values[own], -multiplier, values[other]);
        ++own;
        ++other;
      }
    }
  }
  [[nodiscard]] Count gallop(int column, Count from, Count end) const {
    Count stride = 1;
    for (; from + stride < end && job.a.columns[from + stride] < column; stride *= 2) {
      from += stride;
    }
    return job.a.first_from(column, from + 1, from + stride < end ? from + stride : end);
  }
};

}  // namespace cuarray::sparse

#endif

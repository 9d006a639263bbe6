// The table of operations on batches, each for matrices of any size. An operation takes its
// workspace when it is constructed, and run() does one slice.
#ifndef CUARRAY_KERNELS_BATCH_OPERATIONS_H
#define CUARRAY_KERNELS_BATCH_OPERATIONS_H

#include "batch/decompositions.h"
#include "batch/systems.h"

// X(operation, the types of its results x, y and z as ResultTypes names them)
// clang-format off
#define CUARRAY_BATCH_OPERATIONS(X) \
  X(Arrange, own, own, own) \
  X(Product, own, own, own) \
  X(Triangular, own, own, own) \
  X(Cholesky, own, own, own) \
  X(CholeskySolve, own, own, own) \
  X(Solve, own, own, own) \
  X(Lu, own, integer, own) \
  X(Determinant, own, wide, own) \
  X(Banded, own, own, own) \
  X(Qr, own, own, own) \
  X(LeastSquares, own, own, own) \
  X(Regression, own, real, real) \
  X(Eigen, real, own, own) \
  X(Singular, real, own, own)
// clang-format on

namespace cuarray::batch {

template <class T>
struct ResultTypes {
  using own = T;
  using real = Real<T>;
  using wide = double;
  using integer = int;
};

template <class T>
void fill_missing(const Team& team, const Table& table, long long slice) {
  fill(team, table.at<T>(slice), [](int, int) { return Number<T>::missing(); });
}

template <class Operation, class X, class Y, class Z>
struct Guarded {
  static long long workspace_bytes(const Job& job, const Extents& extents) {
    Workspace measure(nullptr);
    const Operation operation(measure, job, extents);
    return measure.used();
  }

  // A slice that fails has NA in all its results.
  static void run(const Team& team, const Job& job, long long slice, char* memory) {
    Workspace workspace(memory);
    const Extents extents{job.a.rows[slice], job.a.columns[slice], job.b.columns[slice]};
    const Status outcome = Operation(workspace, job, extents).run(team, job, slice);
    team.sync();
    if (outcome != Status::ok) {
      fill_missing<X>(team, job.x, slice);
      fill_missing<Y>(team, job.y, slice);
      fill_missing<Z>(team, job.z, slice);
    }
    if (team.lane == 0 && job.status != nullptr) {
      job.report(slice, outcome);
    }
  }
};

#define CUARRAY_DEFINE(name, x, y, z)                                                        \
  template <class T>                                                                         \
  using Run##name = Guarded<name<T>, typename ResultTypes<T>::x, typename ResultTypes<T>::y, \
                            typename ResultTypes<T>::z>;
CUARRAY_BATCH_OPERATIONS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE

}  // namespace cuarray::batch

#endif

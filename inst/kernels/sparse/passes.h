// The table of passes, behind both back ends.
#ifndef CUARRAY_KERNELS_SPARSE_PASSES_H
#define CUARRAY_KERNELS_SPARSE_PASSES_H

#include "sparse/bicgstab.h"
#include "sparse/gmres.h"
#include "sparse/least_squares.h"
#include "sparse/matrix.h"
#include "sparse/symmetric.h"

namespace cuarray::sparse {

// After a preconditioner that was applied apart: the inner product of vectors 0 and 1.
template <class T>
struct PreconditionedDot : Pass {
  static constexpr int kSums = 1;
  static constexpr bool kFinishes = true;
  const Job& job;
  explicit PreconditionedDot(const Job& own) : job(own) {}
  void at(Count k, double* sums) const {
    add_real_product(sums, job.vector<T>(0)[k], job.vector<T>(1)[k]);
  }
  static void finish(const Job& job, const double* sums) {
    if (job.state->method == Method::cg) {
      cg_after_dot(job, sums[0]);
    } else if (job.state->method == Method::minres) {
      minres_after_dot(job, sums[0]);
    } else {
      golub_kahan_after_dot(job, sums[0]);
    }
  }
};

}  // namespace cuarray::sparse

// clang-format off
#define CUARRAY_SPARSE_PASSES(X) \
  X(Multiply) X(MultiplyMany) X(ListRows) X(CountBefore) X(IncompleteLu) X(PreconditionedDot) \
  X(CgProduct) X(CgResidual) X(CgAdvance) \
  X(MinresProduct) X(MinresLanczos) X(MinresAdvance) \
  X(BicgstabDirection) X(BicgstabProject) X(BicgstabResidual) X(BicgstabMinimise) \
  X(BicgstabAdvance) \
  X(GmresRestart) X(GmresNormalise) X(GmresProject) X(GmresSubtract) X(GmresSubstitute) \
  X(GmresCombine) X(GmresAdvance) \
  X(GolubKahanForward) X(GolubKahanAdjoint) X(GolubKahanAdvance)
// clang-format on

#endif

// The iterative solvers. Their scalars stay in the back end's memory, and the host only polls now
// and then to see whether they have stopped. Checking the true residual is left to the caller.
#pragma once

#include <functional>
#include <vector>

#include "core/sparse/linear_operator.h"

namespace cuarray {

struct KrylovProblem {
  sparse::Method method;
  DType type;
  OperatorPtr forward;
  // For least squares.
  OperatorPtr adjoint;
  // At most one of these: a preconditioner's inverse, and the diagonal of that.
  OperatorPtr preconditioner;
  NodePtr diagonal;

  // None is empty. `residual` is b - A x, and is not zero.
  NodePtr b;
  NodePtr x;
  NodePtr residual;
  // With damping, this counts the damped solution too.
  double residual_norm;

  sparse::Limits limits;
  // The steps in a cycle of GMRES.
  int restart;
  // Is given the iterations and the residual so far. It may throw.
  std::function<void(Length, double)> report;
};

struct KrylovResult {
  NodePtr x;
  sparse::Stop stop;
  // After each iteration.
  std::vector<double> residuals;
};

KrylovResult krylov_solve(const KrylovProblem& problem);

}  // namespace cuarray

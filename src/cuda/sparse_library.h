// The work on sparse matrices that cuSPARSE does. See core/sparse/backend.h.
#pragma once

#include "core/sparse/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

void cusparse_times_dense(const CsrMatrix& a, const void* in, Length vectors, void* out,
                          const Device& device);
SparseMatrix cusparse_times_sparse(const CsrMatrix& a, const CsrMatrix& b, const Device& device);
std::unique_ptr<TriangularSolver> cusparse_triangular_solver(const SparseTriangle& a, Length sides,
                                                             const Device& device);

}  // namespace cuarray::cuda

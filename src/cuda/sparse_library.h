// The work on sparse matrices that cuSPARSE does. See core/sparse/backend.h.
#pragma once

#include "core/sparse/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

void library_times_dense(const Compressed& a, const void* in, Length vectors, void* out,
                         const Device& device);
SparseMatrix library_times_sparse(const Compressed& a, const Compressed& b, const Device& device);
std::unique_ptr<Substitution> library_substitution(const SparseTriangle& a, Length sides,
                                                   const Device& device);

}  // namespace cuarray::cuda

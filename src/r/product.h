// The short path of a sparse product, which the masks share with the dense one.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

// A gpuSparse or its transpose, whose rows are at hand, times a vector or a bare column. For all
// else it gives NULL.
SEXP quick_sparse_product(SEXP x, SEXP y, bool transposed);

}  // namespace cuarray::r

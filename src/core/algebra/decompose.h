// Factorisations of matrices that are not empty, in LAPACK's layouts. All but Cholesky's need
// finite values.
#pragma once

#include "core/algebra/dense.h"

namespace cuarray {

struct Cholesky {
  Dense factor;
  // The order of the first leading minor that is not positive, or 0.
  int failed_minor;
  bool finite;
};

Cholesky cholesky(const Dense& a);

struct Householder {
  Dense factors;
  NodePtr scales;
};

Householder householder_qr(const Dense& a);

// Vectors that were not asked for have no values.
struct Eigensystem {
  NodePtr values;
  Dense vectors;
};

// The values descend.
Eigensystem hermitian_eigen(const Dense& a, bool with_vectors);
Eigensystem general_eigen(const Dense& a, bool with_vectors);

struct SvdResult {
  NodePtr values;
  Dense left;
  Dense right;
};

// The matrix is no wider than tall. If `complete`, `left` is square.
SvdResult singular_value_decomposition(const Dense& a, bool with_vectors, bool complete);

}  // namespace cuarray

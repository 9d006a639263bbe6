// Linear systems, determinants and condition numbers of square matrices that are not empty.
#pragma once

#include "core/algebra/dense.h"

namespace cuarray {

struct Solution {
  // Has no values unless the system was solved.
  Dense x;
  bool finite = true;
  // The 1-based position of the first zero pivot, or 0.
  int zero_pivot = 0;
  // An estimate, which is made only if it may be below the tolerance.
  double reciprocal_condition = 1;
};

Solution solve(const Dense& a, const Dense& b, double tolerance);

// Solves with the leading `order` rows of b, and the same corner of a real matrix or of R's
// complex QR factor.
Dense solve_triangular(const Dense& a, const Dense& b, Length order, bool upper, bool transposed);

struct Determinant {
  double modulus;
  int sign;
};

// These two give NaN unless all values are finite.
Determinant determinant(const Dense& a, bool logarithm);
// A triangular matrix has its zeros in place.
double reciprocal_condition(const Dense& a, bool infinity_norm, bool triangular, bool upper);

}  // namespace cuarray

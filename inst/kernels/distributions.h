// The table of distribution functions and their kin, which take up to three operands.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_H

#include "special.h"
#include "values.h"

// X(name in R, expression)
//
// The operands are the doubles `x`, `a` and `b`. The int `flags` is the same for every element.
// clang-format off
#define CUARRAY_DISTRIBUTIONS(X) \
  X(lbeta, log_gamma(x) + log_gamma(a) - log_gamma(x + a))
// clang-format on

namespace cuarray::scalar {

#define CUARRAY_DEFINE(name, expression)                                                \
  inline double formula_##name([[maybe_unused]] double x, [[maybe_unused]] double a,    \
                               [[maybe_unused]] double b, [[maybe_unused]] int flags) { \
    return (expression);                                                                \
  }
CUARRAY_DISTRIBUTIONS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE

}  // namespace cuarray::scalar

#endif

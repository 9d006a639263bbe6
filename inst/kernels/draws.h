// The table of random draws. A draw depends only on its key, its position and its parameters.
#ifndef CUARRAY_KERNELS_DRAWS_H
#define CUARRAY_KERNELS_DRAWS_H

#include "values.h"

// X(name in R, expression)
//
// The parameters are the doubles `a` and `b`. `position` and `key` are unsigned 64-bit numbers.
// clang-format off
#define CUARRAY_DRAWS(X) \
  X(rconstant, a)
// clang-format on

namespace cuarray::scalar {

#define CUARRAY_DEFINE(name, expression)                                             \
  inline double formula_##name([[maybe_unused]] unsigned long long position,         \
                               [[maybe_unused]] double a, [[maybe_unused]] double b, \
                               [[maybe_unused]] unsigned long long key) {            \
    return (expression);                                                             \
  }
CUARRAY_DRAWS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE

}  // namespace cuarray::scalar

#endif

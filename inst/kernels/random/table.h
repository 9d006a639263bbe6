// The table of random draws. A draw depends only on its key, its position and its parameters.
#ifndef CUARRAY_KERNELS_RANDOM_TABLE_H
#define CUARRAY_KERNELS_RANDOM_TABLE_H

#include "random/continuous.h"
#include "random/discrete.h"

// X(name in R, whether it loops, expression)
//
// The parameters are the doubles `a` and `b`, and `stream` gives the element's random bits.
// clang-format off
#define CUARRAY_DRAWS(X) \
  X(runif, false, draw_uniform(stream, a, b)) \
  X(rnorm, false, draw_normal(normals.at(position, key), a, b)) \
  X(rlnorm, false, exponential(draw_normal(normals.at(position, key), a, b))) \
  X(rexp, false, draw_exponential(stream, a)) \
  X(rindex, false, draw_index(stream, a)) \
  X(rshuffle, true, draw_shuffled(position, key, a, b)) \
  X(rgamma, true, draw_gamma(stream, a, b)) \
  X(rloggamma, true, draw_scaled_log_gamma(stream, a, b)) \
  X(rbeta, true, draw_beta(stream, a, b)) \
  X(rchisq, true, draw_chi_squared(stream, a)) \
  X(rt, true, draw_t(stream, a)) \
  X(rnbinom, true, draw_negative_binomial(stream, a, b > 0 ? (1 - b) / b : -1)) \
  X(rnbinom_mu, true, draw_negative_binomial(stream, a, b / fmin(a, kLargestSize))) \
  X(rpois, true, draw_poisson(stream, a)) \
  X(rbinom, true, draw_binomial(stream, a, b))
// clang-format on

namespace cuarray::scalar {

#define CUARRAY_DEFINE(name, loops, expression)                                              \
  inline double formula_##name(Bits position, double a, [[maybe_unused]] double b, Bits key, \
                               [[maybe_unused]] Normals& normals) {                          \
    [[maybe_unused]] RandomStream stream(position, key);                                     \
    return (expression);                                                                     \
  }
CUARRAY_DRAWS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE

}  // namespace cuarray::scalar

#endif

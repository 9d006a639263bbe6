// The table of distribution functions and their kin, which take up to three operands.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_TABLE_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_TABLE_H

#include "distributions/bessel.h"
#include "distributions/continuous.h"
#include "distributions/discrete.h"
#include "distributions/elementary.h"
#include "distributions/normal.h"

// X(name in R, call of a function in the namespace `distributions`)
//
// The operands are the doubles `x`, `a` and `b`, none of them missing. The int `flags` is the same
// for every element; distributions/basics.h names its bits.
// clang-format off
#define CUARRAY_DISTRIBUTIONS(X) \
  X(dnorm, normal_density(x, a, b, flags)) \
  X(pnorm, normal_probability(x, a, b, flags)) \
  X(qnorm, normal_quantile(x, a, b, flags)) \
  X(dlnorm, lognormal_density(x, a, b, flags)) \
  X(plnorm, lognormal_probability(x, a, b, flags)) \
  X(qlnorm, lognormal_quantile(x, a, b, flags)) \
  X(dlogis, logistic_density(x, a, b, flags)) \
  X(plogis, logistic_probability(x, a, b, flags)) \
  X(qlogis, logistic_quantile(x, a, b, flags)) \
  X(dexp, exponential_density(x, a, flags)) \
  X(pexp, exponential_probability(x, a, flags)) \
  X(qexp, exponential_quantile(x, a, flags)) \
  X(dunif, uniform_density(x, a, b, flags)) \
  X(punif, uniform_probability(x, a, b, flags)) \
  X(qunif, uniform_quantile(x, a, b, flags)) \
  X(dgamma, gamma_density(x, a, b, flags)) \
  X(pgamma, gamma_probability(x, a, b, flags)) \
  X(qgamma, gamma_quantile(x, a, b, flags)) \
  X(dchisq, gamma_density(x, 0.5 * a, 2, flags)) \
  X(pchisq, gamma_probability(x, 0.5 * a, 2, flags)) \
  X(qchisq, gamma_quantile(x, 0.5 * a, 2, flags)) \
  X(dbeta, beta_density(x, a, b, flags)) \
  X(pbeta, beta_probability(x, a, b, flags)) \
  X(qbeta, beta_quantile(x, a, b, flags)) \
  X(dt, t_density(x, a, flags)) \
  X(pt, t_probability(x, a, flags)) \
  X(qt, t_quantile(x, a, flags)) \
  X(dbinom, binomial_density(x, a, b, flags)) \
  X(pbinom, binomial_probability(x, a, b, flags)) \
  X(qbinom, binomial_quantile(x, a, b, flags)) \
  X(dpois, poisson_density(x, a, flags)) \
  X(ppois, poisson_probability(x, a, flags)) \
  X(qpois, poisson_quantile(x, a, flags)) \
  X(dnbinom, negative_binomial_density(x, a, b, flags)) \
  X(dnbinom_mu, negative_binomial_density_by_mean(x, a, b, flags)) \
  X(dweibull, weibull_density(x, a, b, flags)) \
  X(pweibull, weibull_probability(x, a, b, flags)) \
  X(qweibull, weibull_quantile(x, a, b, flags)) \
  X(beta, beta_function(x, a)) \
  X(lbeta, log_beta(x, a)) \
  X(choose, choose(x, a, flags)) \
  X(lchoose, log_choose(x, a, flags)) \
  X(besselJ, bessel_j(x, a)) \
  X(besselK, bessel_k(x, a, b != 0))
// clang-format on

namespace cuarray::scalar {

#define CUARRAY_DEFINE(name, call)                                                         \
  inline double formula_##name(double x, double a, double b, [[maybe_unused]] int flags) { \
    const bool missing = is_missing(x) || is_missing(a) || is_missing(b);                  \
    return missing ? distributions::missing_result(x, a, b) : distributions::call;         \
  }
CUARRAY_DISTRIBUTIONS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE

}  // namespace cuarray::scalar

#endif

// The table of distribution functions and their kin, which take up to four operands.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_TABLE_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_TABLE_H

#include "distributions/bessel.h"
#include "distributions/continuous.h"
#include "distributions/discrete.h"
#include "distributions/elementary.h"
#include "distributions/hypergeometric.h"
#include "distributions/normal.h"
#include "distributions/ratios.h"
#include "distributions/waiting.h"

// X(name in R, call of a function in the namespace `distributions`)
//
// The operands are the doubles `x`, `a` and `b`, none of them missing. The int `flags` is the same
// for every element; distributions/basics.h names its bits.
// clang-format off
#define CUARRAY_DISTRIBUTIONS_OF_THREE(X) \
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
  X(pnbinom, negative_binomial_probability(x, a, b, flags)) \
  X(qnbinom, negative_binomial_quantile(x, a, b, flags)) \
  X(dnbinom_mu, negative_binomial_density_by_mean(x, a, b, flags)) \
  X(pnbinom_mu, negative_binomial_probability_by_mean(x, a, b, flags)) \
  X(qnbinom_mu, negative_binomial_quantile_by_mean(x, a, b, flags)) \
  X(dgeom, geometric_density(x, a, flags)) \
  X(pgeom, geometric_probability(x, a, flags)) \
  X(qgeom, geometric_quantile(x, a, flags)) \
  X(df, f_density(x, a, b, flags)) \
  X(pf, f_probability(x, a, b, flags)) \
  X(qf, f_quantile(x, a, b, flags)) \
  X(dcauchy, cauchy_density(x, a, b, flags)) \
  X(pcauchy, cauchy_probability(x, a, b, flags)) \
  X(qcauchy, cauchy_quantile(x, a, b, flags)) \
  X(dweibull, weibull_density(x, a, b, flags)) \
  X(pweibull, weibull_probability(x, a, b, flags)) \
  X(qweibull, weibull_quantile(x, a, b, flags)) \
  X(beta, beta_function(x, a)) \
  X(lbeta, log_beta(x, a)) \
  X(choose, choose(x, a, flags)) \
  X(lchoose, log_choose(x, a, flags)) \
  X(besselJ, bessel_j(x, a)) \
  X(besselK, bessel_k(x, a, b != 0))

// An instruction has no room for a fourth operand, so here `b` is the last two, as a complex number.
#define CUARRAY_DISTRIBUTIONS_OF_FOUR(X) \
  X(dhyper, hypergeometric_density(x, a, b.re, b.im, flags)) \
  X(phyper, hypergeometric_probability(x, a, b.re, b.im, flags)) \
  X(qhyper, hypergeometric_quantile(x, a, b.re, b.im, flags))
// clang-format on

#define CUARRAY_DISTRIBUTIONS(X) CUARRAY_DISTRIBUTIONS_OF_THREE(X) CUARRAY_DISTRIBUTIONS_OF_FOUR(X)

namespace cuarray::scalar {

inline double missing_part(double x) { return x; }
inline double missing_part(Complex x) { return is_na(x.im) || !is_missing(x.re) ? x.im : x.re; }

#define CUARRAY_DEFINE(Last, name, call)                                                 \
  inline double formula_##name(double x, double a, Last b, [[maybe_unused]] int flags) { \
    const double last = missing_part(b);                                                 \
    const bool missing = is_missing(x) || is_missing(a) || is_missing(last);             \
    return missing ? distributions::missing_result(x, a, last) : distributions::call;    \
  }
#define CUARRAY_DEFINE_THREE(...) CUARRAY_DEFINE(double, __VA_ARGS__)
#define CUARRAY_DEFINE_FOUR(...) CUARRAY_DEFINE(Complex, __VA_ARGS__)
CUARRAY_DISTRIBUTIONS_OF_THREE(CUARRAY_DEFINE_THREE)
CUARRAY_DISTRIBUTIONS_OF_FOUR(CUARRAY_DEFINE_FOUR)
#undef CUARRAY_DEFINE_FOUR
#undef CUARRAY_DEFINE_THREE
#undef CUARRAY_DEFINE

// The type of a formula's last operand.
template <class Last>
Last last_operand(double (*formula)(double, double, Last, int));

}  // namespace cuarray::scalar

#endif

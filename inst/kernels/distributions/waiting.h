// The negative binomial and geometric distributions, of the failures before some successes.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_WAITING_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_WAITING_H

#include "distributions/discrete.h"
#include "distributions/elementary.h"

namespace cuarray::scalar::distributions {

// For a positive size. The chances of success and of failure are p and q, and `pull` is size * q.
inline double log_negative_binomial(double k, double size, double log_p, double p, double q,
                                    double pull) {
  if (k > kSmallCount) {
    return log_beta_kernel(p, q, size, k) - log(k);
  }
  // The product of (size + j) q / (j + 1), which is taken apart if it leaves the range of doubles.
  double product = 1;
  for (int j = 0; j < k; ++j) {
    product *= pull + j * q;
  }
  double log_terms = log(product / falling_product(k, k));
  if (!(product > 1e-280 && product < 1e280)) {
    log_terms = -log(falling_product(k, k));
    for (int j = 0; j < k; ++j) {
      log_terms += log(pull + j * q);
    }
  }
  return log_terms + size * log_p;
}

inline double negative_binomial_density(double x, double size, double p, int flags) {
  if (p <= 0 || p > 1 || size < 0) {
    return not_a_number();
  }
  if (!is_count(x, flags)) {
    return zero(flags);
  }
  const double k = rint(x);
  if (k == 0 && isinf(size) && wants_log(flags)) {
    return size * log(p);
  }
  if (size == 0 || p == 1) {
    return k == 0 ? one(flags) : zero(flags);
  }
  const double n = fmin(size, kMaxDouble);
  return from_log(log_negative_binomial(k, n, log(p), p, 1 - p, n * (1 - p)), flags);
}

inline double negative_binomial_density_by_mean(double x, double size, double mean, int flags) {
  if (mean < 0 || size < 0) {
    return not_a_number();
  }
  if (!is_count(x, flags)) {
    return zero(flags);
  }
  const double k = rint(x);
  if (size == 0 && mean == 0 && k > 0) {
    return not_a_number();
  }
  if (size == 0 || mean == 0 || isinf(mean)) {
    return k == 0 && (size == 0 || mean == 0) ? one(flags) : zero(flags);
  }
  if (isinf(size)) {
    return poisson_density(k, mean, flags);
  }
  const double p = size / (size + mean);
  const double q = mean / (size + mean);
  return from_log(log_negative_binomial(k, size, log_share(p, q), p, q, mean * p), flags);
}

// The distribution function and its inverse, for valid parameters.
inline double negative_binomial_share(double x, double size, double p, double q, int flags) {
  if (x < 0 || size == 0 || q == 0 || isinf(x)) {
    return degenerate_probability(x >= 0, flags);
  }
  return probability(beta_tail(p, q, size, fuzzy_floor(x) + 1), flags);
}

CUARRAY_OUTLINED double negative_binomial_count(double share, double size, double p, double q,
                                                int flags) {
  const double mean = size * (q / p);
  if (!is_interior(share, flags)) {
    return end_of_range(share, 0, infinity(), flags);
  }
  if (isinf(mean)) {
    // This is where R's normal approximation starts.
    return mean + mean * normal_score(smaller_tail(share, flags));
  }
  return count_quantile(share, flags, mean, fmin(mean / p, kMaxDouble), (1 + q) / p, infinity(),
                        [=](double count) { return beta_tail(p, q, size, count + 1); });
}

inline double negative_binomial_probability(double x, double size, double p, int flags) {
  if (p <= 0 || p > 1 || size < 0 || isinf(size)) {
    return not_a_number();
  }
  return negative_binomial_share(x, size, p, 1 - p, flags);
}

inline double negative_binomial_probability_by_mean(double x, double size, double mean, int flags) {
  if (mean < 0 || isinf(mean) || size < 0) {
    return not_a_number();
  }
  return isinf(size)
             ? poisson_probability(x, mean, flags)
             : negative_binomial_share(x, size, size / (size + mean), mean / (size + mean), flags);
}

inline double negative_binomial_quantile(double share, double size, double p, int flags) {
  if ((p <= 0 || p > 1 || size < 0) && !(p == 0 && size == 0)) {
    return not_a_number();
  }
  return p == 1 || size == 0 ? 0 : negative_binomial_count(share, size, p, 1 - p, flags);
}

inline double negative_binomial_quantile_by_mean(double share, double size, double mean,
                                                 int flags) {
  if (size == infinity()) {
    return poisson_quantile(share, mean, flags);
  }
  if (mean <= 0 || size <= 0) {
    return mean == 0 || size == 0 ? 0 : not_a_number();
  }
  const double q = isinf(mean) ? 1 : mean / (size + mean);
  return negative_binomial_count(share, size, size / (size + mean), q, flags);
}

inline double geometric_density(double x, double p, int flags) {
  if (p <= 0 || p > 1) {
    return not_a_number();
  }
  if (!is_count(x, flags)) {
    return zero(flags);
  }
  const double failures = rint(x) == 0 ? 0 : rint(x) * log_one_plus(-p);
  return wants_log(flags) ? log(p) + failures : p * exponential(failures);
}

inline double geometric_probability(double x, double p, int flags) {
  if (p <= 0 || p > 1) {
    return not_a_number();
  }
  return x < 0 ? degenerate_probability(false, flags)
               : probability({log_one_plus(-p) * (fuzzy_floor(x) + 1), true}, flags);
}

inline double geometric_quantile(double share, double p, int flags) {
  if (p <= 0 || p > 1 || !is_probability(share, flags)) {
    return not_a_number();
  }
  const double wait = exponential_quantile(share, 1, flags) / -log_one_plus(-p);
  // The allowance for rounding is R's.
  return p == 1 ? 0 : fmax(0.0, ceil(wait - 1 - 1e-12)) + 0;
}

}  // namespace cuarray::scalar::distributions

#endif

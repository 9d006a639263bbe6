// The distributions that have closed forms: logistic, exponential, Weibull and uniform.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_ELEMENTARY_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_ELEMENTARY_H

#include "distributions/basics.h"

namespace cuarray::scalar::distributions {

inline double logistic_density(double x, double location, double scale, int flags) {
  if (scale <= 0) {
    return not_a_number();
  }
  const double distance = fabs((x - location) / scale);
  const double odds = exponential(-distance);
  const double divisor = scale * (1 + odds) * (1 + odds);
  return wants_log(flags) ? -(distance + log(divisor)) : odds / divisor;
}

inline double logistic_probability(double x, double location, double scale, int flags) {
  if (scale <= 0) {
    return not_a_number();
  }
  const double z = (wants_upper(flags) ? location - x : x - location) / scale;
  const double odds = exponential(wants_log(flags) ? -fabs(z) : -z);
  return wants_log(flags) ? (z < 0 ? z : 0) - log_one_plus(odds) : 1 / (1 + odds);
}

inline double logistic_quantile(double p, double location, double scale, int flags) {
  if (!is_interior(p, flags)) {
    return end_of_range(p, -infinity(), infinity(), flags);
  }
  if (scale < 0) {
    return not_a_number();
  }
  if (wants_log(flags)) {
    const double logit = p - log_complement(p);
    return location + scale * (wants_upper(flags) ? -logit : logit);
  }
  return location + scale * log(wants_upper(flags) ? (1 - p) / p : p / (1 - p));
}

// R judges a rate by its reciprocal.
inline double exponential_density(double x, double rate, int flags) {
  const double scale = 1 / rate;
  if (scale <= 0) {
    return not_a_number();
  }
  if (x < 0) {
    return zero(flags);
  }
  return wants_log(flags) ? -x / scale - log(scale) : exponential(-x / scale) / scale;
}

inline double exponential_probability(double x, double rate, int flags) {
  const double scale = 1 / rate;
  if (scale < 0) {
    return not_a_number();
  }
  return x <= 0 ? degenerate_probability(false, flags) : probability({-x / scale, true}, flags);
}

inline double exponential_quantile(double p, double rate, int flags) {
  const double scale = 1 / rate;
  if (scale < 0 || !is_probability(p, flags)) {
    return not_a_number();
  }
  if (p == degenerate_probability(false, flags)) {
    return 0;
  }
  if (wants_upper(flags)) {
    return -scale * (wants_log(flags) ? p : log(p));
  }
  return -scale * (wants_log(flags) ? log_complement(p) : log_one_plus(-p));
}

inline double weibull_density(double x, double shape, double scale, int flags) {
  if (shape <= 0 || scale <= 0) {
    return not_a_number();
  }
  if (x < 0 || isinf(x)) {
    return zero(flags);
  }
  if (x == 0 && shape < 1) {
    return infinity();
  }
  const double z = x / scale;
  const double lower_power = pow(z, shape - 1);
  const double hazard = lower_power * z;
  return wants_log(flags) ? log(shape * lower_power / scale) - hazard
                          : shape * lower_power * exponential(-hazard) / scale;
}

inline double weibull_probability(double x, double shape, double scale, int flags) {
  if (shape <= 0 || scale <= 0) {
    return not_a_number();
  }
  return x <= 0 ? degenerate_probability(false, flags)
                : probability({-pow(x / scale, shape), true}, flags);
}

inline double weibull_quantile(double p, double shape, double scale, int flags) {
  if (shape <= 0 || scale <= 0) {
    return not_a_number();
  }
  return is_interior(p, flags) ? scale * pow(exponential_quantile(p, 1, flags), 1 / shape)
                               : end_of_range(p, 0, infinity(), flags);
}

inline double uniform_density(double x, double lowest, double highest, int flags) {
  if (highest <= lowest) {
    return not_a_number();
  }
  if (x < lowest || x > highest) {
    return zero(flags);
  }
  return wants_log(flags) ? -log(highest - lowest) : 1 / (highest - lowest);
}

inline double uniform_probability(double x, double lowest, double highest, int flags) {
  if (highest < lowest || isinf(lowest) || isinf(highest)) {
    return not_a_number();
  }
  if (x >= highest || x <= lowest) {
    return degenerate_probability(x >= highest, flags);
  }
  const double share = (wants_upper(flags) ? highest - x : x - lowest) / (highest - lowest);
  return wants_log(flags) ? log(share) : share;
}

inline double uniform_quantile(double p, double lowest, double highest, int flags) {
  if (highest < lowest || isinf(lowest) || isinf(highest) || !is_probability(p, flags)) {
    return not_a_number();
  }
  if (highest == lowest) {
    return lowest;
  }
  double share = wants_upper(flags) ? 1 - p : p;
  if (wants_log(flags)) {
    share = wants_upper(flags) ? -expm1(p) : exponential(p);
  }
  return lowest + share * (highest - lowest);
}

}  // namespace cuarray::scalar::distributions

#endif

// The F and Cauchy distributions, which are those of ratios.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_RATIOS_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_RATIOS_H

#include "distributions/continuous.h"

namespace cuarray::scalar::distributions {

// m x / n is the odds of a beta variable with the shapes m / 2 and n / 2.

inline double f_density(double x, double m, double n, int flags) {
  if (m <= 0 || n <= 0) {
    return not_a_number();
  }
  if (x <= 0) {
    return x < 0 ? zero(flags) : density_at_end(0.5 * m, 1, flags);
  }
  if (isinf(n)) {
    return isinf(m) ? point_mass_density(x == 1, flags) : gamma_density(x, 0.5 * m, 2 / m, flags);
  }
  if (m > 1e14) {
    const double inverse = gamma_density(1 / x, 0.5 * n, 2 / n, flags);
    return wants_log(flags) ? inverse - 2 * log(x) : inverse / (x * x);
  }
  const double odds = m / n * x;
  if (isinf(x) && m < 2) {
    return not_a_number();
  }
  if (odds > kHugeOdds || odds < 1 / kHugeOdds) {
    const double power = (odds > 1 ? -0.5 * n : 0.5 * m) * (log(x) + log(m / n));
    return from_log(power - log_beta(0.5 * m, 0.5 * n) - log(x), flags);
  }
  const double kernel = log_beta_kernel(odds / (1 + odds), 1 / (1 + odds), 0.5 * m, 0.5 * n);
  return from_log(kernel - log(x), flags);
}

inline double f_probability(double x, double m, double n, int flags) {
  if (m <= 0 || n <= 0) {
    return not_a_number();
  }
  if (x <= 0 || isinf(x) || (isinf(m) && isinf(n))) {
    return x == 1 ? half(flags) : degenerate_probability(x > 1, flags);
  }
  if (isinf(m) || isinf(n)) {
    return gamma_probability(isinf(n) ? x * m : n / x, 0.5 * fmin(m, n), 2,
                             isinf(n) ? flags : flags ^ kUpperTail);
  }
  const double odds = m / n * x;
  if (odds == 0 || isinf(odds)) {
    return degenerate_probability(odds > 0, flags);
  }
  return probability(beta_tail(odds / (1 + odds), 1 / (1 + odds), 0.5 * m, 0.5 * n), flags);
}

inline double f_quantile(double p, double m, double n, int flags) {
  if (m <= 0 || n <= 0) {
    return not_a_number();
  }
  if (!is_interior(p, flags)) {
    return end_of_range(p, 0, infinity(), flags);
  }
  // Beyond this R takes the larger number of degrees of freedom as infinite.
  constexpr double kManyDegrees = 4e5;
  if (fmax(m, n) > kManyDegrees) {
    const double fewer = fmin(m, n);
    const double squares = gamma_quantile(p, 0.5 * fewer, 2, m <= n ? flags : flags ^ kUpperTail);
    return isinf(fewer) ? 1 : (m <= n ? squares / m : n / squares);
  }
  const Tail target = smaller_tail(p, flags);
  const double odds =
      beta_odds(target.log_value, 0.5 * (target.upper ? m : n), 0.5 * (target.upper ? n : m));
  return (target.upper ? odds : 1 / odds) * (n / m);
}

inline double cauchy_density(double x, double location, double scale, int flags) {
  if (scale <= 0) {
    return not_a_number();
  }
  const double z = (x - location) / scale;
  const double inverse = kPi * scale * (1 + z * z);
  return wants_log(flags) ? -log(inverse) : 1 / inverse;
}

inline double cauchy_probability(double x, double location, double scale, int flags) {
  if (scale <= 0) {
    return not_a_number();
  }
  const double z = (wants_upper(flags) ? location - x : x - location) / scale;
  const double outside = atan2(1.0, fabs(z)) / kPi;
  if (wants_log(flags)) {
    return z > 0 ? log_one_plus(-outside) + 0 : log(outside);
  }
  return z > 0 ? 1 - outside : outside;
}

inline double cauchy_quantile(double p, double location, double scale, int flags) {
  if (scale <= 0 || isinf(scale) || !is_probability(p, flags)) {
    return scale == 0 && is_probability(p, flags) ? location : not_a_number();
  }
  const bool is_far_side = p > half(flags);
  const double near = wants_log(flags) ? exponential(p) : p;
  const double outside = is_far_side ? (wants_log(flags) ? 0 - expm1(p) : 1 - p) : near;
  if (outside == 0.5) {
    return location;
  }
  const double distance =
      outside > 0.25 ? scale * tan(kPi * (0.5 - outside)) : scale / tan(kPi * outside);
  return location + (is_far_side != wants_upper(flags) ? distance : -distance);
}

}  // namespace cuarray::scalar::distributions

#endif

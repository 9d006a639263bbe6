// The gamma, beta and t distributions.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_CONTINUOUS_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_CONTINUOUS_H

#include "distributions/incomplete.h"
#include "distributions/inverse.h"

namespace cuarray::scalar::distributions {

// Below this shape a density's plain formula does not cancel.
constexpr double kSmallShape = 16;

// The density at an end of the range, where it goes as the power shape - 1.
inline double density_at_end(double shape, double value_for_one, int flags) {
  if (shape != 1) {
    return point_mass_density(shape < 1, flags);
  }
  return wants_log(flags) ? log(value_for_one) : value_for_one;
}

inline double gamma_density(double x, double shape, double scale, int flags) {
  if (shape < 0 || scale <= 0) {
    return not_a_number();
  }
  if (x < 0 || shape == 0) {
    return point_mass_density(x == 0, flags);
  }
  if (x == 0) {
    return density_at_end(shape, 1 / scale, flags);
  }
  const double z = x / scale;
  if (!isfinite(z) || isinf(shape) || isinf(scale)) {
    return zero(flags);
  }
  if (shape < kSmallShape || z < kMinNormal) {
    const double log_z = z < kMinNormal ? log(x) - log(scale) : log(z);
    return from_log((shape - 1) * log_z - z - outlined_log_gamma(shape) - log(scale), flags);
  }
  return from_log(log_peak(shape) - deviance(shape, 1, z, shape - z) - log(x), flags);
}

inline double gamma_probability(double x, double shape, double scale, int flags) {
  const double z = x / scale;
  // R's series for a z under 1 has no value at an infinite shape.
  if (shape < 0 || scale <= 0 || is_missing(z) || (isinf(shape) && z > 0 && z < 1)) {
    return not_a_number();
  }
  if (z <= 0 || isinf(z) || shape == 0 || isinf(shape)) {
    return degenerate_probability(z > 0 && (isinf(z) || shape == 0), flags);
  }
  return probability(gamma_tail(z, shape), flags);
}

inline double gamma_quantile(double p, double shape, double scale, int flags) {
  if (!is_interior(p, flags)) {
    return end_of_range(p, 0, infinity(), flags);
  }
  if (shape < 0 || scale <= 0) {
    return not_a_number();
  }
  if (shape == 0) {
    return 0;
  }
  return scale * (isinf(shape) ? shape : standard_gamma_quantile(smaller_tail(p, flags), shape));
}

// With a shape of 0 or Inf the beta distribution is one point, or for two zeros both ends.
inline bool is_degenerate_beta(double a, double b) {
  return a == 0 || b == 0 || isinf(a) || isinf(b);
}

inline double beta_point(double a, double b) { return a == b ? 0.5 : (a < b ? 0 : 1); }

inline double beta_density(double x, double a, double b, int flags) {
  if (a < 0 || b < 0) {
    return not_a_number();
  }
  if (x < 0 || x > 1) {
    return zero(flags);
  }
  if (is_degenerate_beta(a, b)) {
    return point_mass_density(a + b == 0 ? x == 0 || x == 1 : x == beta_point(a, b), flags);
  }
  if (x == 0 || x == 1) {
    return x == 0 ? density_at_end(a, b, flags) : density_at_end(b, a, flags);
  }
  const double log_x = log(x);
  const double log_y = log_one_plus(-x);
  if (fmin(a, b) < kSmallShape) {
    return from_log((a - 1) * log_x + (b - 1) * log_y - log_beta(a, b), flags);
  }
  return from_log(log_beta_kernel(x, 1 - x, a, b) - log_x - log_y, flags);
}

inline double beta_probability(double x, double a, double b, int flags) {
  if (a < 0 || b < 0) {
    return not_a_number();
  }
  const bool outside = x <= 0 || x >= 1;
  const bool flat = (flags & (x <= 0 ? kFlatBetaBelow : kFlatBetaAbove)) != 0;
  if (is_degenerate_beta(a, b) && (!outside || flat)) {
    return a + b == 0 ? half(flags) : degenerate_probability(a == b ? x >= 0.5 : a < b, flags);
  }
  if (outside) {
    return degenerate_probability(x >= 1, flags);
  }
  return probability(beta_tail(x, 1 - x, a, b), flags);
}

inline double beta_quantile(double p, double a, double b, int flags) {
  if (a < 0 || b < 0) {
    return not_a_number();
  }
  if (!is_interior(p, flags)) {
    return end_of_range(p, 0, 1, flags);
  }
  if (a == b && p == half(flags)) {
    return 0.5;
  }
  if (is_degenerate_beta(a, b)) {
    return a + b == 0 ? (p < half(flags) ? 0 : 1) : beta_point(a, b);
  }
  const Tail target = smaller_tail(p, flags);
  const double odds = beta_odds(target.log_value, target.upper ? a : b, target.upper ? b : a);
  if (!target.upper) {
    return 1 / (1 + odds);
  }
  return odds > 1 ? 1 - 1 / (1 + odds) : odds / (1 + odds);
}

// t^2 / df is the odds of a beta variable with the shapes 1/2 and df / 2.

// Whether the t distribution at x is the normal one, to rounding.
inline bool is_normal_t(double x, double df) {
  return isinf(df) || df > 1e20 * (1 + x * x) * (1 + x * x);
}

// Beyond these odds, adding 1 to them changes nothing.
constexpr double kHugeOdds = 1e100;

inline double t_density(double x, double df, int flags) {
  if (df <= 0) {
    return not_a_number();
  }
  if (is_normal_t(x, df)) {
    return normal_density(x, 0, 1, flags);
  }
  const double odds = x / df * x;
  const double growth = odds > kHugeOdds ? 2 * log(fabs(x)) - log(df) : log_one_plus(odds);
  const double log_height = log_rising(0.5 * df, 0.5) - 0.5 * log(0.5 * df) - kLnRootTwoPi;
  return from_log(log_height - 0.5 * (df + 1) * growth, flags);
}

inline double t_probability(double x, double df, int flags) {
  if (df <= 0) {
    return not_a_number();
  }
  if (isinf(x)) {
    return degenerate_probability(x > 0, flags);
  }
  if (is_normal_t(x, df)) {
    return standard_normal_probability(x, flags);
  }
  const double odds = x / df * x;
  if (odds == 0) {
    return half(flags);
  }
  const double a = 0.5 * df;
  const double log_outside =
      odds > kHugeOdds ? -a * (2 * log(fabs(x)) - log(df)) - log_scaled_beta(a, 0.5)
                       : log_of_side(beta_tail(odds / (1 + odds), 1 / (1 + odds), 0.5, a), true);
  return probability({log_outside - kLn2, x > 0}, flags);
}

// The t with the probability exp(log_outside) outside -t to t.
inline double t_half_width(double log_outside, double df) {
  const double a = 0.5 * df;
  const double log_odds = log_odds_ceiling(log_outside, 0.5, a);
  if (log_odds > 50) {
    return exponential(0.5 * (log_odds + log(df)));
  }
  const bool far = log_outside < -kLn2;
  const double root = sqrt(
      beta_odds(far ? log_outside : log_complement(log_outside), far ? 0.5 : a, far ? a : 0.5));
  return far ? sqrt(df) * root : sqrt(df) / root;
}

inline double t_quantile(double p, double df, int flags) {
  if (!is_interior(p, flags)) {
    return end_of_range(p, -infinity(), infinity(), flags);
  }
  if (df <= 0) {
    return not_a_number();
  }
  if (p == half(flags)) {
    return 0;
  }
  const Tail tail = smaller_tail(p, flags);
  // Doubling p is exact, which keeps the digits of a quantile near 0.
  const double log_outside = wants_log(flags) ? tail.log_value + kLn2 : log(2 * fmin(p, 1 - p));
  const bool normal = df > 1e20;
  if (normal || df > 1e8 * (1 - log_outside)) {
    // The first two terms of Fisher's expansion, or where R has only the first, that one.
    const double z = standard_normal_quantile(p, flags);
    return normal ? z : z + z * (0.25 * z / df * z + 0.25 / df);
  }
  const double width = log_outside < 0 ? t_half_width(log_outside, df) : 0;
  return tail.upper ? width : -width;
}

}  // namespace cuarray::scalar::distributions

#endif

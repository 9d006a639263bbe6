// Ratios of gamma functions that do not cancel, and with them beta() and choose().
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_FACTORIALS_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_FACTORIALS_H

#include "distributions/basics.h"
#include "math/special.h"

namespace cuarray::scalar::distributions {

// Stirling's series is exact from here on.
constexpr double kStirlingFrom = 10;

// lgamma(a) less Stirling's formula.
inline double stirling_error(double a) {
  const double r = 1 / a;
  return r * horner(r * r, 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260,
                    -1.0 / 360, 1.0 / 12);
}

// stirling_error(b + a) - stirling_error(b), as a divided difference, so a may be tiny.
inline double stirling_error_change(double b, double a) {
  const double u = 1 / (b + a);
  const double v = 1 / b;
  double value = 1.0 / 156;
  double change = 0;
  const auto add_term = [&](double coefficient) {
    change = change * u * u + value;
    value = value * v * v + coefficient;
  };
  add_term(-691.0 / 360360);
  add_term(1.0 / 1188);
  add_term(-1.0 / 1680);
  add_term(1.0 / 1260);
  add_term(-1.0 / 360);
  add_term(1.0 / 12);
  return -a * u * v * (value + u * (u + v) * change);
}

// lgamma(b + a) - lgamma(b) for a up to 1, with an error in proportion to a.
CUARRAY_OUTLINED double log_rising(double b, double a) {
  // Moving b up multiplies the ratio by 1 + excess / product.
  double product = 1;
  double excess = 0;
  for (int step = 0; step < kStirlingFrom && b < kStirlingFrom; ++step) {
    excess = excess * (b + a) + product * a;
    product *= b;
    b += 1;
  }
  const double share = a / b;
  const double drift = share < kEpsilon ? -0.5 * share : (b - 0.5) * log_one_plus(share) - a;
  return a * log(b + a) + drift + stirling_error_change(b, a) - log_one_plus(excess / product);
}

CUARRAY_OUTLINED double outlined_log_gamma(double a) { return log_gamma(a); }

// log(a^a exp(-a) / gamma(a)), the height of the density of a gamma variable's logarithm.
CUARRAY_OUTLINED double log_peak(double a) {
  const double log_a = log(a);
  return a < kStirlingFrom ? a * log_a - a - outlined_log_gamma(a)
                           : 0.5 * log_a - kLnRootTwoPi - stirling_error(a);
}

// Loader's (2000) k log(k / m) + m - k, for the mean m = size * rate. `gap` is k - m.
CUARRAY_OUTLINED double deviance(double k, double size, double rate, double gap) {
  const double mean = size * rate;
  const double v = 0.5 * gap / (0.5 * k + 0.5 * mean);
  if (fabs(v) < 0.2) {
    const double series = horner(v * v, 2.0 / 23, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                                 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3);
    return v * (gap + k * v * v * series);
  }
  const double ratio = k / mean;
  const bool in_range = mean >= kMinNormal && ratio >= kMinNormal && isfinite(ratio);
  return k * (in_range ? log(ratio) : log(k) - log(size) - log(rate)) - gap;
}

CUARRAY_OUTLINED double log_beta(double first, double second) {
  const double a = fmin(first, second);
  const double b = fmax(first, second);
  if (a <= 0) {
    return a < 0 ? not_a_number() : infinity();
  }
  if (isinf(b)) {
    return -infinity();
  }
  if (b < kStirlingFrom) {
    return outlined_log_gamma(a) + (outlined_log_gamma(b) - outlined_log_gamma(a + b));
  }
  const double share = a / b;
  const double log_share = share < kMinNormal ? log(a) - log(b) : log(share);
  const double growth = log_one_plus(share);
  const double peaks = 0.5 * growth + stirling_error(b) - stirling_error(a + b) - log_peak(a);
  return a * (log_share - growth) - (share < kEpsilon ? a : b * growth) + peaks;
}

inline double beta_function(double a, double b) {
  if (fmin(a, b) > 1e-100 && a + b <= 23) {
    return gamma_function(a) * gamma_function(b) / gamma_function(a + b);
  }
  return exponential(log_beta(a, b));
}

// log |choose(n, k)| for a whole k of 2 or more, and an n that is not negative.
CUARRAY_OUTLINED double log_choose_positive(double n, double k) {
  if (n > k - 1) {
    return -log(n + 1) - log_beta(n - k + 1, k + 1);
  }
  // The reflection formula.
  return log_beta(n + 1, k - n) + log(fabs(sin_pi(n)) / kPi);
}

inline double log_choose(double n, double k, int flags) {
  k = rint(k);
  if (k < 2) {
    return k == 1 ? log(fabs(n)) : (k == 0 ? 0 : -infinity());
  }
  if (n < 0) {
    if (isinf(n) || isinf(k)) {
      return not_a_number();
    }
    // R reflects n to k - 1 - n, and takes that for a whole number if it is near one.
    n = is_fractional(k - 1 - n, flags) ? n : rint(n);
    return n == -1 ? 0 : -log(k) - log_beta(-n, k);
  }
  if (!is_fractional(n, flags)) {
    n = rint(n);
    if (n - k < 2) {
      return n < k ? -infinity() : (n == k ? 0 : log(n));
    }
  }
  return log_choose_positive(n, k);
}

inline double choose(double n, double k, int flags) {
  constexpr int kMaxFactors = 30;
  k = rint(k);
  const bool whole = !is_fractional(n < 0 && k >= kMaxFactors ? k - 1 - n : n, flags);
  // With few factors R rounds only the product.
  n = whole && k >= kMaxFactors ? rint(n) : n;
  if (whole && n >= 0 && n - k < k) {
    k = rint(n) - k;
  }
  if (k < 1) {
    return k == 0 ? 1 : 0;
  }
  double value = 1;
  if (k < kMaxFactors) {
    // Multiplying first keeps whole numbers exact.
    for (int j = 1; j <= k; ++j) {
      const double factor = n - (j - 1);
      value = fabs(value) < 0x1p53 ? value * factor / j : value * (factor / j);
    }
  } else {
    const double negative_factors = n < 0 ? k : fmax(0.0, k - 1 - floor(n));
    value = exponential(log_choose(n, k, flags));
    value = fmod(negative_factors, 2.0) == 1 ? -value : value;
  }
  return whole ? rint(value) : value;
}

}  // namespace cuarray::scalar::distributions

#endif

// Special functions of a real number, with R's values at their poles.
#ifndef CUARRAY_KERNELS_MATH_SPECIAL_H
#define CUARRAY_KERNELS_MATH_SPECIAL_H

#include "math/values.h"

namespace cuarray::scalar {

// sin(pi * x), exact at multiples of one half.
inline double sin_pi(double x) {
  const double nearest = rint(x);
  const double value = sin(kPi * (x - nearest));
  return fmod(nearest, 2.0) == 0 || value == 0 ? value : -value;
}

inline double cos_pi(double x) { return is_missing(x) ? x : sin_pi(0.5 - fabs(remainder(x, 2.0))); }

inline double tan_pi(double x) {
  const double rest = x - rint(x);
  if (fabs(rest) == 0.5) {
    return not_a_number();
  }
  return fabs(rest) == 0.25 ? 4 * rest : tan(kPi * rest);
}

inline bool is_gamma_pole(double x) { return x <= 0 && x == floor(x); }

inline double gamma_function(double x) {
  if (is_missing(x) || is_gamma_pole(x)) {
    return is_missing(x) ? x : not_a_number();
  }
  // Factorials that a double holds exactly are computed exactly.
  if (x == floor(x) && x <= 23) {
    double factorial = 1;
    for (int factor = 2; factor < x; ++factor) {
      factorial *= factor;
    }
    return factorial;
  }
  return tgamma(x);
}

inline double log_gamma(double x) {
  if (is_missing(x)) {
    return x;
  }
#ifdef __CUDACC_RTC__
  return lgamma(x);
#else
  int sign = 0;  // lgamma() would write this to a global that threads share.
  return lgamma_r(x, &sign);
#endif
}

// digamma() and trigamma() reflect a negative argument, step up to here by their recurrences,
// and then use their asymptotic series in the Bernoulli numbers.
constexpr double kAsymptoticFrom = 14;

inline double digamma(double x) {
  if (is_missing(x) || is_gamma_pole(x)) {
    return is_missing(x) ? x : not_a_number();
  }
  double shift = 0;
  if (x < 0) {
    shift = kPi * cos_pi(x) / sin_pi(x);
    x = 1 - x;
  }
  while (x < kAsymptoticFrom) {
    shift += 1 / x;
    x += 1;
  }
  const double r = 1 / (x * x);
  const double tail = 1.0 / 240 - r * (1.0 / 132 - r * 691.0 / 32760);
  const double series = r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * tail)));
  return log(x) - 0.5 / x - series - shift;
}

inline double trigamma(double x) {
  if (is_missing(x) || is_gamma_pole(x)) {
    return is_missing(x) ? x : infinity();
  }
  double from = x < 0 ? 1 - x : x;
  double steps = 0;
  while (from < kAsymptoticFrom) {
    steps += 1 / (from * from);
    from += 1;
  }
  const double r = 1 / (from * from);
  const double tail = 1.0 / 30 - r * (5.0 / 66 - r * (691.0 / 2730 - r * 7.0 / 6));
  const double series = r * (1.0 / 6 - r * (1.0 / 30 - r * (1.0 / 42 - r * tail)));
  const double value = steps + (1 + 0.5 / from + series) / from;
  if (x > 0) {
    return value;
  }
  const double reflection = kPi / sin_pi(x);
  return reflection * reflection - value;
}

}  // namespace cuarray::scalar

#endif

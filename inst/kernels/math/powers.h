// pow(), log2(), log10() and hypot() that are exact wherever the result is a double, as the host's
// are. CUDA's are not: 3^1 is not 3 there, nor log2(8), and code goes on to compare or truncate.
#ifndef CUARRAY_KERNELS_MATH_POWERS_H
#define CUARRAY_KERNELS_MATH_POWERS_H

#include "math/double_double.h"
#include "math/values.h"

namespace cuarray::scalar {

#ifdef __CUDA_ARCH__
// Of a positive and finite x, to about 64 bits. x is 2^k (1 + f), and log(1 + f) is 2 atanh(u / 2)
// with u = 2 f / (2 + f).
CUARRAY_PORTABLE DoubleDouble precise_log(double x) {
  int k = 0;
  const double fraction = frexp(x, &k);
  const bool is_small = fraction < 0.7071067811865476;
  const double f = (is_small ? 2 * fraction : fraction) - 1;
  const DoubleDouble divisor = plus({2, 0}, {f, 0});
  const double inverse = 1 / divisor.high;
  const double quotient = fma(2 * f, inverse, 0.0);
  const double rest = fma(-quotient, divisor.low, fma(-quotient, divisor.high, 2 * f));
  const DoubleDouble u{quotient, rest * inverse};
  const DoubleDouble square = times(u, u);
  const double quarter = 0.25 * square.high;
  double series = 0;
  CUARRAY_UNROLLED
  for (int odd = 25; odd >= 5; odd -= 2) {
    series = fma(series, quarter, 0.25 / odd);
  }
  const DoubleDouble factor =
      plus({1.0 / 12, 4.625929269271485e-18}, {fma(series, quarter, 0.0), 0});
  const DoubleDouble whole = times({is_small ? k - 1.0 : k, 0}, {kLn2, kLn2Low});
  return plus(whole, plus(u, times(times(square, u), factor)));
}

// exp(t) is 2^k exp(r), with |r| at most log(2) / 2. It is within 0.53 units in the last place.
CUARRAY_PORTABLE double rounded_exp(DoubleDouble t) {
  const double k = rint(t.high * kLog2E);
  const double r = fma(-k, kLn2, t.high);
  const double r_low = fma(-k, kLn2Low, t.low);
  double series = 0;
  double factorial = 1307674368000;
  CUARRAY_UNROLLED
  for (int order = 15; order >= 3; --order) {
    series = fma(series, r, 1 / factorial);
    factorial /= order;
  }
  const DoubleDouble half_square = times({0.5 * r, 0}, {r, 0});
  const double cubic = fma(2 * half_square.high * r, series, half_square.low);
  const DoubleDouble sum = plus({1, 0}, plus({r, 0}, {half_square.high, cubic}));
  return ldexp(sum.high + fma(sum.high + sum.low, r_low, sum.low), static_cast<int>(k));
}

CUARRAY_PORTABLE double scaled_log(double x, DoubleDouble scale) {
  if (!(x > 0 && x <= kMaxDouble)) {
    return x == 0 ? -1 / fabs(x) : sqrt(x);
  }
  const DoubleDouble result = times(precise_log(x), scale);
  return result.high + result.low;
}

CUARRAY_PORTABLE double real_power(double x, double y) {
  if (!(fabs(x) <= kMaxDouble && fabs(y) <= kMaxDouble && (x > 0 || (x < 0 && y == floor(y))))) {
    return pow(x, y);
  }
  const auto t = times(precise_log(fabs(x)), {y, 0});
  const double size = fabs(t.high) < 750 ? rounded_exp(t) : ldexp(1.0, t.high > 0 ? 2000 : -2000);
  return x < 0 && 0.5 * y != floor(0.5 * y) ? -size : size;
}

// Floats are for cards whose doubles are slow, so only a few products are done in those.
CUARRAY_PORTABLE float real_power(float x, float y) {
  if (y != floorf(y) || fabsf(y) > 1e9F) {
    return y == 0.5F && x > 0 ? sqrtf(x) : powf(x, y);
  }
  double result = 1;
  double square = x;
  for (int left = static_cast<int>(fabsf(y)); left > 0; left /= 2, square *= square) {
    result *= left % 2 == 1 ? square : 1;
  }
  return static_cast<float>(y < 0 ? 1 / result : result);
}

CUARRAY_PORTABLE double real_log2(double x) { return scaled_log(x, {kLog2E, kLog2ELow}); }

CUARRAY_PORTABLE double real_log10(double x) { return scaled_log(x, {kLog10E, kLog10ELow}); }

CUARRAY_PORTABLE float real_log2(float x) { return log2f(x); }
CUARRAY_PORTABLE float real_log10(float x) { return static_cast<float>(log10(double{x})); }

CUARRAY_PORTABLE double real_hypot(double x, double y) {
  const double squares = fma(x, x, y * y);
  return squares > 1e-290 && squares <= kMaxDouble ? sqrt(squares) : hypot(x, y);
}
#else
template <class T>
CUARRAY_PORTABLE T real_power(T x, T y) {
  return pow(x, y);
}

template <class T>
CUARRAY_PORTABLE T real_log2(T x) {
  return log2(x);
}

template <class T>
CUARRAY_PORTABLE T real_log10(T x) {
  return log10(x);
}

CUARRAY_PORTABLE double real_hypot(double x, double y) { return hypot(x, y); }
#endif

}  // namespace cuarray::scalar

#endif

// %% and %/% of doubles. R works them out in x86's long doubles, and near a multiple of the divisor
// their rounding decides between 0 and the divisor itself. So each step is rounded to 64 bits here.
#ifndef CUARRAY_KERNELS_MATH_MODULO_H
#define CUARRAY_KERNELS_MATH_MODULO_H

#include "math/double_double.h"
#include "math/values.h"

namespace cuarray::scalar {

// From here on a long double holds only whole numbers.
constexpr double kExtendedWhole = 0x1p63;

inline DoubleDouble extended_sum(double a, double b) {
  const double high = a + b;
  const double low = sum_error(a, b, high);
  if (low == 0 || !isfinite(high)) {
    return {high, 0};
  }
  // Just under a power of two, the sum has a lower exponent than its nearest double.
  const double size = (low < 0) == (high < 0) ? high : high * (1 - 0x1p-53);
  const double coarse = ldexp(1.5, ilogb(size) - 11);
  return {high, (low + coarse) - coarse};
}

// a - whole * b
inline DoubleDouble extended_remainder(DoubleDouble a, DoubleDouble whole, double b) {
  const double rough = whole.high * b;
  const DoubleDouble product = extended_sum(rough, fma(whole.high, b, -rough) + whole.low * b);
  const double rest = a.high - product.high;
  return extended_sum(rest, sum_error(a.high, -product.high, rest) + (a.low - product.low));
}

inline bool opposite_signs(double a, double b) { return (a < 0 && b > 0) || (a > 0 && b < 0); }

// floor(a / b)
CUARRAY_OUTLINED DoubleDouble extended_quotient(DoubleDouble a, double b) {
  const double rough = a.high / b;
  if (rough == 0) {
    return {opposite_signs(a.high, b) ? -1.0 : 0.0, 0};
  }
  const DoubleDouble ratio = extended_sum(rough, (fma(-rough, b, a.high) + a.low) / b);
  const double whole = floor(ratio.high);
  return {whole, whole == ratio.high ? floor(ratio.low) : 0};
}

inline bool is_reduced(DoubleDouble rest, double b) {
  return fabs(rest.high) < fabs(b) && !opposite_signs(rest.high, b);
}

// A multiple of a huge divisor can pass the largest double. Halving both operands is exact.
inline bool is_huge_divisor(double b) { return fabs(b) > 0x1p900; }

inline double real_modulo(double a, double b) {
  if (b == 0) {
    return not_a_number();
  }
  if (is_missing(a) || is_missing(b)) {
    return led_by(a, a + b);
  }
  if (fabs(b) > kExtendedWhole && isfinite(a) && fabs(a) <= fabs(b)) {
    return fabs(a) == fabs(b) ? 0 : (opposite_signs(a, b) ? a + b : a);
  }
  const double shrink = is_huge_divisor(b) ? 0.5 : 1;
  const double divisor = b * shrink;
  DoubleDouble rest = extended_remainder({a * shrink, 0}, {floor(a / b), 0}, divisor);
  if (!is_reduced(rest, divisor)) {
    rest = extended_remainder(rest, extended_quotient(rest, divisor), divisor);
  }
  return (rest.high + rest.low) * (is_huge_divisor(b) ? 2 : 1);
}

inline double real_quotient(double a, double b) {
  const double ratio = a / b;
  if (b == 0 || !(fabs(ratio) <= kExtendedWhole)) {
    return led_by(a, ratio);
  }
  if (fabs(ratio) < 1) {
    return ratio < 0 || opposite_signs(a, b) ? -1 : 0;
  }
  const double shrink = is_huge_divisor(b) ? 0.5 : 1;
  const double divisor = b * shrink;
  const DoubleDouble rest = extended_remainder({a * shrink, 0}, {floor(ratio), 0}, divisor);
  if (is_reduced(rest, divisor)) {
    return floor(ratio);
  }
  const DoubleDouble more = extended_quotient(rest, divisor);
  return floor(ratio) + (more.high + more.low);
}

}  // namespace cuarray::scalar

#endif

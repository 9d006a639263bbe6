// x86's long double, as far as a sum of equal terms needs it. R's sum rounds at each term, and the
// errors of equal terms do not cancel.
#ifndef CUARRAY_KERNELS_MATH_LONG_DOUBLE_H
#define CUARRAY_KERNELS_MATH_LONG_DOUBLE_H

#include "math/values.h"

namespace cuarray::scalar {

// A positive number, digits * 2^exponent.
struct LongDouble {
  using Digits = unsigned long long;
  static constexpr Digits kTopBit = 1ULL << 63U;

  Digits digits;
  int exponent;

  // Whether `whole` and a fraction round up: to the nearest, and a tie to even.
  static bool rounds_up(Digits whole, Digits numerator, Digits denominator) {
    return 2 * numerator + (whole & 1U) > denominator;
  }

  // Adds numerator / denominator to the digits.
  void add(Digits numerator, Digits denominator) {
    Digits whole = digits + numerator / denominator;
    Digits rest = numerator % denominator;
    if (whole < digits) {
      rest += (whole & 1U) * denominator;
      denominator *= 2;
      whole = kTopBit | whole >> 1U;
      ++exponent;
    }
    digits = whole + (rounds_up(whole, rest, denominator) ? 1 : 0);
    if (digits == 0) {
      digits = kTopBit;
      ++exponent;
    }
  }

  void divide(Digits divisor) {
    Digits rest = digits % divisor;
    for (digits /= divisor; digits < kTopBit; --exponent) {
      digits = 2 * digits + (2 * rest >= divisor ? 1 : 0);
      rest = 2 * rest - (2 * rest >= divisor ? divisor : 0);
    }
    add(rest, divisor);
  }
};

// R's sum of `count` copies of a finite x other than 0, divided by `divisor`.
CUARRAY_OUTLINED double repeated_sum(double x, long long count, long long divisor) {
  using Digits = LongDouble::Digits;
  const int unit = ilogb(x) - 52;
  const auto term = static_cast<Digits>(ldexp(fabs(x), -unit));
  LongDouble total{term, unit};
  for (auto left = static_cast<Digits>(count - 1); left > 0;) {
    const int exponent = total.exponent;
    const Digits scale = 1ULL << static_cast<unsigned>(exponent - unit);
    total.add(term, scale);
    --left;
    // A tie has left the digits even. So each term now adds the same, until the exponent grows.
    if (total.exponent == exponent) {
      const Digits step =
          term / scale + (LongDouble::rounds_up(term / scale, term % scale, scale) ? 1 : 0);
      const Digits steps = ~total.digits / step < left ? ~total.digits / step : left;
      total.digits += steps * step;
      left -= steps;
    }
  }
  total.divide(static_cast<Digits>(divisor));
  return copysign(ldexp(static_cast<double>(total.digits), total.exponent), x);
}

}  // namespace cuarray::scalar

#endif

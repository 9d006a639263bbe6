// round() and signif() to decimal digits.
#ifndef CUARRAY_KERNELS_MATH_ROUNDING_H
#define CUARRAY_KERNELS_MATH_ROUNDING_H

#include "math/double_double.h"
#include "math/powers.h"
#include "math/values.h"

namespace cuarray::scalar {

constexpr int kLargestPowerOfTen = 308;

// The nearest double to 10^exponent. pow() may miss it by one place, which would move ties.
inline double power_of_ten(int exponent) {
  const int steps = exponent < 0 ? -exponent : exponent;
  DoubleDouble power{1, 0};
  for (int step = 0; step < steps; ++step) {
    const double product = power.high * 10;
    power = {product, product_error(power, {10, 0}, product)};
  }
  if (exponent >= 0) {
    return power.high + power.low;
  }
  const double inverse = 1 / power.high;
  return inverse + inverse * (fma(-inverse, power.high, 1.0) - inverse * power.low);
}

// As ?Round describes: of the two nearest numbers with that many decimals, the one that is
// closer as a double, and on a tie the even one.
inline double round_to_decimals(double x, double digits) {
  if (is_missing(x) || is_missing(digits)) {
    return is_na(x) || is_na(digits) ? na<double>() : not_a_number();
  }
  if (digits == 0) {
    return rint(x);
  }
  if (isinf(x) || x == 0 || digits > kLargestPowerOfTen + 15) {
    return x;
  }
  if (digits < -kLargestPowerOfTen) {
    return 0;
  }
  const int decimals = static_cast<int>(floor(digits + 0.5));
  const double size = fabs(x);
  if (decimals + (ilogb(size) + 0.5) * 0.301029995663981195 > 15) {
    return x;
  }
  const int beyond = decimals > kLargestPowerOfTen ? decimals - kLargestPowerOfTen : 0;
  const double scale = power_of_ten(decimals - beyond);
  const double extra = power_of_ten(beyond);
  const double scaled = size * scale * extra;
  const double below = floor(scaled) / scale / extra;
  const double above = ceil(scaled) / scale / extra;
  const bool even = fmod(floor(scaled), 2.0) == 0;
  const bool down = size - below < above - size || (size - below == above - size && even);
  return copysign(down ? below : above, x);
}

inline double round_to_significant(double x, double digits) {
  if (is_missing(x) || is_missing(digits)) {
    return is_na(x) || is_na(digits) ? na<double>() : not_a_number();
  }
  if (isinf(x) || x == 0 || digits >= 22.5) {
    return x;
  }
  const int kept = digits < 1 ? 1 : static_cast<int>(round(digits));
  const int decimals = kept - 1 - static_cast<int>(floor(real_log10(fabs(x))));
  if (decimals <= 0) {
    const double unit = power_of_ten(-decimals);
    const double rounded = rint(x / unit) * unit;
    return isinf(rounded) ? trunc(x / unit) * unit : rounded;
  }
  const int beyond = decimals > kLargestPowerOfTen ? decimals - kLargestPowerOfTen : 0;
  const double scale = power_of_ten(decimals - beyond);
  const double extra = power_of_ten(beyond);
  return rint(x * scale * extra) / scale / extra;
}

}  // namespace cuarray::scalar

#endif

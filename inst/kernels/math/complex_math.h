// Complex arithmetic and elementary functions, with R's infinities and branch cuts.
#ifndef CUARRAY_KERNELS_MATH_COMPLEX_MATH_H
#define CUARRAY_KERNELS_MATH_COMPLEX_MATH_H

#include "math/rounding.h"
#include "math/values.h"

namespace cuarray::scalar {

inline Complex operator+(Complex a, Complex b) {
  return {led_by(a.re, a.re + b.re), led_by(a.im, a.im + b.im)};
}
inline Complex operator-(Complex a, Complex b) {
  return {led_by(a.re, a.re - b.re), led_by(a.im, a.im - b.im)};
}
inline Complex operator-(Complex a) { return {-a.re, -a.im}; }
inline bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }

// A NaN's sign depends on the hardware and the compiler, so it counts as positive.
inline double signed_as(double x, double other) {
  return copysign(x, is_missing(other) ? 1 : other);
}

inline bool is_infinite(Complex z) { return isinf(z.re) || isinf(z.im); }
inline bool is_finite(Complex z) { return isfinite(z.re) && isfinite(z.im); }
inline bool is_na(Complex z) { return is_na(z.re) || is_na(z.im); }
inline double modulus(Complex z) {
  return is_infinite(z) || !is_missing(z) ? real_hypot(z.re, z.im) : led_by(z.re, z.re + z.im);
}
inline double argument(Complex z) {
  return is_missing(z) ? led_by(z.re, z.re + z.im) : atan2(z.im, z.re);
}
// Where several NaNs meet, NA outranks the others.
inline Complex keeping_na(Complex a, Complex b, Complex result) {
  const auto part = [&](double x) {
    return is_missing(x) && (is_na(a) || is_na(b)) ? na<double>() : x;
  };
  return {part(result.re), part(result.im)};
}
inline Complex times_i(Complex z) { return {-z.im, z.re}; }
inline Complex over_i(Complex z) { return {z.im, -z.re}; }

// An infinite number as a finite one that points the same way. Any other has its NaNs zeroed.
inline Complex direction(Complex z) {
  if (is_infinite(z)) {
    return {signed_as(isinf(z.re) ? 1.0 : 0.0, z.re), signed_as(isinf(z.im) ? 1.0 : 0.0, z.im)};
  }
  return {is_missing(z.re) ? 0 : z.re, is_missing(z.im) ? 0 : z.im};
}

inline Complex plain_product(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// As in C99, a product with an infinite factor is infinite.
inline Complex operator*(Complex a, Complex b) {
  const Complex product = plain_product(a, b);
  if (is_missing(product.re) && is_missing(product.im) && (is_infinite(a) || is_infinite(b))) {
    const Complex towards = plain_product(direction(a), direction(b));
    return {infinity() * towards.re, infinity() * towards.im};
  }
  return product;
}

// Smith's division, which does not overflow on the way.
inline Complex plain_quotient(Complex a, Complex b) {
  if (fabs(b.re) <= fabs(b.im)) {
    const double ratio = b.re / b.im;
    const double scale = b.re * ratio + b.im;
    return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
  }
  const double ratio = b.im / b.re;
  const double scale = b.im * ratio + b.re;
  return {(a.im * ratio + a.re) / scale, (a.im - a.re * ratio) / scale};
}

// As in C99, an infinite number over a finite one is infinite.
inline Complex operator/(Complex a, Complex b) {
  if (b.re == 0 && b.im == 0) {
    return {a.re / b.re, a.im / b.re};
  }
  if (is_infinite(b) && is_finite(a)) {
    return {0, 0};
  }
  const Complex quotient = plain_quotient(a, b);
  if (is_missing(quotient.re) && is_missing(quotient.im) && is_infinite(a) && is_finite(b)) {
    const Complex towards = plain_product(direction(a), {b.re, -b.im});
    return {infinity() * towards.re, infinity() * towards.im};
  }
  return quotient;
}

inline Complex complex_sqrt(Complex z) {
  if (isinf(z.im)) {
    return {infinity(), z.im};
  }
  if (z.re == 0 && z.im == 0) {
    return {0, z.im};
  }
  const double larger = sqrt(0.5 * fabs(z.re) + 0.5 * modulus(z));
  const double smaller = 0.5 * fabs(z.im) / larger;
  if (z.re >= 0) {
    return {larger, signed_as(smaller, z.im)};
  }
  return {smaller, signed_as(larger, z.im)};
}

// a * b, where an exact zero stays zero even if the other factor overflowed.
inline double product_keeping_zero(double a, double b) {
  return a == 0 || b == 0 ? signed_as(0.0, a) * signed_as(1.0, b) : a * b;
}

// C99's value for an infinite size at an angle that has no sine.
inline Complex undirected_infinity() { return {infinity(), not_a_number()}; }

inline Complex complex_exp(Complex z) {
  if (z.re == infinity() && !isfinite(z.im)) {
    return undirected_infinity();
  }
  const double size = exp(z.re);
  return {product_keeping_zero(size, cos(z.im)), product_keeping_zero(size, sin(z.im))};
}

inline Complex complex_log(Complex z) {
  const double size = modulus(z);
  const double larger = fmax(fabs(z.re), fabs(z.im));
  const double smaller = fmin(fabs(z.re), fabs(z.im));
  const bool near_one = size > 0.7 && size < 1.5;
  return {near_one ? 0.5 * log1p((larger - 1) * (larger + 1) + smaller * smaller) : log(size),
          argument(z)};
}

inline Complex complex_power(Complex z, Complex y) {
  if (y.re == 0 && y.im == 0) {
    return {1, 0};
  }
  if (z.re == 0 && z.im == 0) {
    if (y.im != 0) {
      return {not_a_number(), not_a_number()};
    }
    return {is_missing(y.re) ? y.re : (y.re > 0 ? 0 : infinity()), 0};
  }
  if (y.im != 0 || y.re != floor(y.re) || fabs(y.re) > 65536) {
    return complex_exp(y * complex_log(z));
  }
  if (y.re == 1) {
    return z;
  }
  Complex result{1, 0};
  for (int left = static_cast<int>(fabs(y.re)); left > 0; left /= 2) {
    if (left % 2 == 1) {
      result = result * z;
    }
    z = z * z;
  }
  return y.re < 0 ? Complex{1, 0} / result : result;
}

inline Complex complex_sinh(Complex z) {
  if (isinf(z.re) && !isfinite(z.im)) {
    return undirected_infinity();
  }
  return {product_keeping_zero(sinh(z.re), cos(z.im)), product_keeping_zero(cosh(z.re), sin(z.im))};
}

inline Complex complex_cosh(Complex z) {
  if (isinf(z.re) && !isfinite(z.im)) {
    return undirected_infinity();
  }
  return {product_keeping_zero(cosh(z.re), cos(z.im)), product_keeping_zero(sinh(z.re), sin(z.im))};
}

inline Complex complex_tanh(Complex z) {
  if (fabs(z.re) > 25) {
    return {signed_as(1.0, z.re), product_keeping_zero(2 * sin(2 * z.im), exp(-2 * fabs(z.re)))};
  }
  const double scale = sinh(z.re) * sinh(z.re) + cos(z.im) * cos(z.im);
  return {z.re == 0 ? z.re : sinh(z.re) * cosh(z.re) / scale,
          product_keeping_zero(sin(z.im) * cos(z.im), 1 / scale)};
}

// On the real axis beyond -1 and 1, R takes the value from below on the right and from above on
// the left, whatever the sign of the zero. At the axis's ends it finds no angle.
inline Complex side_of_cut(Complex z) {
  return z.im == 0 && fabs(z.re) > 1 ? Complex{z.re, signed_as(0.0, -z.re)} : z;
}

// The inverse sine and cosine use Kahan's formulas in the roots of 1 - z and 1 + z.
inline Complex complex_asin(Complex z) {
  z = side_of_cut(z);
  if (is_infinite(z)) {
    return {z.im == 0 ? not_a_number() : atan2(z.re, fabs(z.im)), signed_as(infinity(), z.im)};
  }
  if (z.re == 0 && is_missing(z.im)) {
    return z;
  }
  const Complex left = complex_sqrt({1 - z.re, -z.im});
  const Complex right = complex_sqrt({1 + z.re, z.im});
  return {atan2(z.re, left.re * right.re - left.im * right.im),
          asinh(left.re * right.im - left.im * right.re)};
}

inline Complex complex_acos(Complex z) {
  z = side_of_cut(z);
  if (is_infinite(z)) {
    return {z.im == 0 ? not_a_number() : atan2(fabs(z.im), z.re), -signed_as(infinity(), z.im)};
  }
  if (z.re == 0 && is_missing(z.im)) {
    return {kPi / 2, z.im};
  }
  const Complex left = complex_sqrt({1 - z.re, -z.im});
  const Complex right = complex_sqrt({1 + z.re, z.im});
  return {2 * atan2(left.re, right.re), asinh(right.re * left.im - right.im * left.re)};
}

// On a cut the sign of the zero chooses the side, as in C99.
inline Complex signed_atanh(Complex z) {
  if (is_infinite(z) || (z.re == 0 && is_missing(z.im))) {
    return {0, is_missing(z.im) ? z.im : signed_as(kPi / 2, z.im)};
  }
  const double x = fabs(z.re);
  const double size = 0.25 * log1p(4 * (x / ((1 - x) * (1 - x) + z.im * z.im)));
  return {signed_as(size, z.re), 0.5 * atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im)};
}

inline Complex complex_atan(Complex z) {
  const Complex turned = times_i(z);
  const bool ends_axis = isinf(turned.re) && turned.im == 0;
  return ends_axis ? Complex{not_a_number(), not_a_number()}
                   : over_i(signed_atanh(side_of_cut(turned)));
}

// R turns these by whole products with i, which make a NaN of an infinite part's neighbour.
inline Complex complex_acosh(Complex z) { return complex_acos(z) * Complex{0, 1}; }
inline Complex complex_asinh(Complex z) {
  const Complex result = complex_asin(z * Complex{0, 1}) / Complex{0, 1};
  // That NaN is negative on x86, and gives the infinity its sign.
  return isinf(z.im) && !isinf(z.re) ? Complex{-result.re, result.im} : result;
}
inline Complex complex_atanh(Complex z) {
  return Complex{-0.0, -1} * complex_atan(Complex{0, 1} * z);
}

inline Complex complex_atan2(Complex y, Complex x) {
  if (x.re == 0 && x.im == 0) {
    if (y.re == 0 && y.im == 0) {
      return na<Complex>();
    }
    return {is_missing(y.re) ? y.re : (y.re >= 0 ? kPi / 2 : -kPi / 2), 0};
  }
  // R divides as C does here, which at this tie gives a zero the sign of x's real part. That sign
  // picks the side of the branch cut.
  const Complex ratio = fabs(x.re) == fabs(x.im) ? times_i(y) / times_i(x) : y / x;
  Complex result = over_i(signed_atanh(times_i(ratio)));
  result.re += x.re < 0 ? kPi : 0;
  result.re -= result.re > kPi ? 2 * kPi : 0;
  return result;
}

inline Complex complex_round(Complex z, double digits) {
  return {round_to_decimals(z.re, digits), round_to_decimals(z.im, digits)};
}

// Both parts are rounded at the decimal place that the larger one needs.
inline Complex complex_signif(Complex z, double digits) {
  const double larger = fmax(isfinite(z.re) ? fabs(z.re) : 0, isfinite(z.im) ? fabs(z.im) : 0);
  if (larger == 0) {
    return z;
  }
  return complex_round(z, (digits < 1 ? 1 : floor(digits + 0.5)) - 1 - floor(real_log10(larger)));
}

// R's functions of a complex number give NA for NA.
inline Complex unless_na(Complex z, Complex value) { return is_na(z) ? na<Complex>() : value; }

}  // namespace cuarray::scalar

#endif

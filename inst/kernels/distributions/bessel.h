// The Bessel functions J and K of any real order.
//
// Temme (1975) gives two neighbouring orders near 0, and the recurrence climbs from those.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_BESSEL_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_BESSEL_H

#include "distributions/incomplete.h"
#include "math/complex_math.h"

namespace cuarray::scalar::distributions {

// A function at one order and at the next.
template <class T>
struct Orders {
  T first;
  T next;
};

inline double reciprocal(double x) { return 1 / x; }

inline Complex reciprocal(Complex z) {
  const double scale = 1 / (z.re * z.re + z.im * z.im);
  return {z.re * scale, -z.im * scale};
}

inline double times_real(double x, double factor) { return x * factor; }
inline Complex times_real(Complex z, double factor) { return {z.re * factor, z.im * factor}; }
inline double plus_real(double x, double by) { return x + by; }
inline Complex plus_real(Complex z, double by) { return {z.re + by, z.im}; }

// sqrt(2 z / pi) exp(z) K(z) for |mu| <= 1/2, by Miller's backward recurrence over the confluent
// functions U(mu + k + 1/2, 2 mu + 1, 2 z).
template <class T>
inline Orders<T> reduced_k(T z, T inverse_z, double mu, int terms) {
  T ratio{};
  T sum = plus_real(T{}, 1);
  for (int k = terms; k >= 1; --k) {
    ratio = reciprocal(times_real(plus_real(z, k), 2) -
                       times_real(ratio, (k + 0.5 - mu) * (k + 0.5 + mu)));
    sum = plus_real(times_real(ratio * sum, (k - 0.5 - mu) * (k - 0.5 + mu) / k), 1);
  }
  const T first = reciprocal(sum);
  const T rise = plus_real(times_real(ratio, mu * mu - 0.25), mu + 0.5) * inverse_z;
  return {first, first * plus_real(rise, 1)};
}

// K for |mu| <= 1/2 and x up to 2, by Temme's series.
inline Orders<double> small_k(double x, double mu) {
  // 1 / gamma(1 + mu) is even + mu odd.
  const double even = horner(mu * mu, -3.696805618642206e-12, 1.0434267116911005e-10,
                             5.002007644469223e-09, -2.056338416977607e-07, -1.2504934821426706e-06,
                             0.0001280502823881162, -0.0011651675918590652, -0.009621971527876973,
                             0.16653861138229148, -0.6558780715202539, 1.0);
  const double odd = horner(mu * mu, 5.100370287454476e-13, 7.782263439905071e-12,
                            -1.18127457048702e-09, 6.116095104481416e-09, 1.133027231981696e-06,
                            -2.013485478078824e-05, -0.00021524167411495098, 0.0072189432466631,
                            -0.04219773455554433, -0.04200263503409524, 0.5772156649015329);
  const double log_ratio = kLn2 - log(x);
  const double sigma = mu * log_ratio;
  const double power = exponential(sigma);
  const double spread = sigma == 0 ? 1 : sinh(sigma) / sigma;
  // The product of the two reciprocal gammas is sin(pi mu) / (pi mu).
  const double above = even + mu * odd;
  const double below = even - mu * odd;
  double f = (even * spread * log_ratio - odd * 0.5 * (power + 1 / power)) / (above * below);
  double p = 0.5 * power / above;
  double q = 0.5 / (power * below);
  double weight = 1;
  Orders<double> sums{f, p};
  for (int k = 1; k <= 20 && weight > 1e-18; ++k) {
    const double inverse = 1 / ((k - mu) * (k + mu) * k);
    f = (k * f + p + q) * k * inverse;
    p *= (k + mu) * k * inverse;
    q *= (k - mu) * k * inverse;
    weight *= 0.25 * x * x * ((k - mu) * (k + mu) * inverse);
    sums.first += weight * f;
    sums.next += weight * (p - k * f);
  }
  return {sums.first, 2 * sums.next / x};
}

// Debye's uniform expansion, for orders over 200.
inline double large_order_k(double x, double nu, bool rescaled) {
  const double radius = hypot(x, nu);
  const double t = (nu / radius) * (nu / radius);
  const double series = horner(
      -1 / radius, horner(t, 185910725, -446185740, 349922430, -94121676, 4465125) / 39813120,
      horner(t, -425425, 765765, -369603, 30375) / 414720, horner(t, 385, -462, 81) / 1152,
      horner(t, -5, 3) / 24, 1);
  const double decay = rescaled ? nu * (nu / (radius + x)) : radius;
  return exponential(nu * asinh(nu / x) - decay + log(sqrt(0.5 * kPi / radius) * series));
}

CUARRAY_OUTLINED double bessel_k(double x, double order, bool rescaled) {
  const double nu = fabs(order);
  if (x < 0 || isinf(nu)) {
    return not_a_number();
  }
  // R gives 0 at every order once the order 0 underflows.
  constexpr double kLargestUnscaled = 705.342;
  if (x == 0 || isinf(x) || (x > kLargestUnscaled && !rescaled)) {
    return x == 0 ? infinity() : 0;
  }
  if (nu > 200) {
    return large_order_k(x, nu, rescaled);
  }
  // Half-integer orders, which Matern kernels favour, start from a closed form.
  const int steps = static_cast<int>(floor(nu + 0.5));
  const double mu = nu - steps;
  const double inverse_x = 1 / x;
  Orders<double> k{};
  double factor = 1;
  if (x <= 2 && mu != -0.5) {
    k = small_k(x, mu);
    factor = rescaled ? exponential(x) : 1;
  } else {
    k = mu == -0.5 ? Orders<double>{1, 1}
                   : reduced_k(x, inverse_x, mu, 10 + static_cast<int>(150 * inverse_x));
    // Half of the decay comes first, so that neither end leaves the range of doubles too soon.
    factor = rescaled ? 1 : exponential(-0.5 * x);
    const double height = factor * sqrt(0.5 * kPi) / sqrt(x);
    k = {k.first * height, k.next * height};
  }
  for (int step = 1; step < steps; ++step) {
    k = {k.next, k.first + 2 * (mu + step) * inverse_x * k.next};
  }
  return factor * (steps == 0 ? k.first : k.next);
}

// The power series, for small x and any order but a negative whole number.
inline double small_j(double x, double nu) {
  double term = 1;
  double sum = 1;
  for (int k = 1; k <= 40 && (k <= 1 - nu || fabs(term) > 1e-17); ++k) {
    term *= -0.25 * x * x / (k * (nu + k));
    sum += term;
  }
  const bool negative_gamma = nu < -1 && fmod(floor(nu), 2.0) == 0;
  const double power = nu == 0 ? 0 : nu * (log(x) - kLn2);
  return (negative_gamma ? -sum : sum) * exponential(power - outlined_log_gamma(nu + 1));
}

// J + i Y for an order that is not negative, from K on the imaginary axis.
inline Complex hankel(double x, double nu) {
  const int steps = static_cast<int>(rint(nu));
  const double mu = nu - steps;
  const Orders<Complex> k =
      reduced_k(Complex{0, -x}, Complex{0, 1 / x}, mu, 8 + static_cast<int>(330 / x));
  const double lag = kPi * (0.5 * mu + 0.25);
  const Complex wave =
      times_real(Complex{cos(x), sin(x)} * Complex{cos(lag), -sin(lag)}, sqrt(2 / kPi) / sqrt(x));
  Orders<Complex> h{wave * k.first, wave * k.next * Complex{0, -1}};
  for (int step = 1; step <= steps; ++step) {
    if (isinf(h.next.im)) {
      return {0, -infinity()};
    }
    h = {h.next, times_real(h.next, 2 * (mu + step) / x) - h.first};
  }
  if (nu <= x) {
    return h.first;
  }
  // Past x the recurrence loses J. The Wronskian gives it from Y and the ratio of two orders of J.
  constexpr int kMaxLevels = 5000;
  const double ratio = -continued_fraction(0, kMaxLevels, [=](double m) {
    return Level{-1, 2 * (nu + m) / x};
  });
  const double j = isinf(h.next.im) ? 0 : 2 / (kPi * x) / (ratio * h.first.im - h.next.im);
  return {j, h.first.im};
}

CUARRAY_OUTLINED double bessel_j(double x, double order) {
  // R has this limit too. It bounds the recurrence.
  constexpr double kLargestOrder = 1e7;
  const double nu = fabs(order);
  if (x < 0 || nu > kLargestOrder) {
    return not_a_number();
  }
  // Beyond these R takes J, and then Y, for 0.
  constexpr double kLargestForJ = 1e5;
  constexpr double kLargestForY = 1e8;
  const bool reflected = order < 0 && nu != floor(nu);
  if (x > (reflected ? kLargestForY : kLargestForJ)) {
    return 0;
  }
  const double sign = order < 0 ? cos_pi(nu) : 1;
  if (x <= 5) {
    return reflected ? small_j(x, order) : sign * small_j(x, nu);
  }
  const Complex h = hankel(x, nu);
  return (x > kLargestForJ ? 0 : sign * h.re) - (reflected ? sin_pi(nu) * h.im : 0);
}

}  // namespace cuarray::scalar::distributions

#endif

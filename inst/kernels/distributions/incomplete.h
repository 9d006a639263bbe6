// The incomplete gamma and beta ratios, which give the tails of five more distributions.
//
// Each has three forms: a power series for a shape under 1, Temme's uniform expansion near the
// centre of large shapes, and elsewhere a continued fraction, which then needs under 100 terms.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_INCOMPLETE_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_INCOMPLETE_H

#include "distributions/basics.h"
#include "distributions/factorials.h"
#include "distributions/normal.h"

namespace cuarray::scalar::distributions {

constexpr int kMaxTerms = 200;

// One level of a continued fraction.
struct Level {
  double numerator;
  double denominator;
};

// value + n1 / (d1 + n2 / (d2 + ...)) by Steed's method.
template <class Levels>
inline double continued_fraction(double value, int most_levels, Levels level_at) {
  double inverse = 0;
  double change = -1;
  for (int m = 1; m <= most_levels; ++m) {
    const Level level = level_at(m);
    const double carried = level.numerator * inverse;
    inverse = 1 / (level.denominator + carried);
    change *= -(m == 1 ? level.numerator : carried) * inverse;
    value += change;
    if (!(fabs(change) > kEpsilon * fabs(value))) {
      break;
    }
  }
  return value;
}

inline bool is_central(double smaller_shape, double depth) {
  return smaller_shape >= 50 && depth < 8;
}

// The tail beyond z = sqrt(2 depth) of a density exp(log_height - t^2 / 2) t / u(t), where
// u u' = t (1 + skew u - bend u^2). Temme (1979, 1982) brings both distributions to this form. The
// equation gives the Taylor series of t / u, which is integrated term by term.
CUARRAY_OUTLINED Tail central_tail(double depth, double log_height, double skew, double bend,
                                   bool upper) {
  constexpr int kTerms = 16;
  skew = upper ? skew : -skew;
  // NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.
  double ratio[kTerms] = {1};
  double square[kTerms] = {1};
  double inverse[kTerms] = {1};
  // NOLINTEND(modernize-avoid-c-arrays)
  const double z = sqrt(2 * depth);
  // The integrals of t^j exp(depth - t^2 / 2), two at a time.
  double earlier = 0.5 / kInverseRootTwoPi * erfc(sqrt(depth)) * exponential(depth);
  double moment = 1;
  double power = 1;
  double sum = earlier;
  CUARRAY_UNROLLED
  for (int j = 1; j < kTerms; ++j) {
    square[j] = (skew * ratio[j - 1] - (j > 1 ? bend * square[j - 2] : 0)) * (2.0 / (j + 2));
    double cross = 0;
    double quotient = 0;
    CUARRAY_UNROLLED
    for (int i = 1; i < j; ++i) {
      cross = multiply_add(ratio[i], ratio[j - i], cross);
      quotient = multiply_add(ratio[i], inverse[j - i], quotient);
    }
    ratio[j] = 0.5 * (square[j] - cross);
    inverse[j] = -(quotient + ratio[j]);
    sum += inverse[j] * moment;
    power *= z;
    const double next = power + j * earlier;
    earlier = moment;
    moment = next;
  }
  return {log_height - depth + log(sum), upper, 1 / sum};
}

// The logarithm of 1 + a sum((c - d) (c - 2 d) ... (c - n d) / (n! (a + n))), over n from 1.
CUARRAY_OUTLINED double log_small_shape_series(double a, double c, double d) {
  double term = 1;
  double sum = 0;
  for (int n = 1; n <= kMaxTerms; ++n) {
    term *= (c - n * d) / n;
    sum += term / (a + n);
    if (fabs(term) <= kEpsilon * fabs(sum)) {
      break;
    }
  }
  return log_one_plus(a * sum);
}

// DiDonato and Morris's (1986) fraction for x^a y^b / (B(a, b) I_x(a, b)). `bx` is b x, and `gap`
// is a y - b x. With x = 0 it is the fraction of the lower incomplete gamma ratio at bx.
CUARRAY_OUTLINED double lower_tail_fraction(double a, double bx, double x, double y, double gap) {
  double above = 1 / (a + 1);
  return continued_fraction(a * above * (gap + 1), kMaxTerms, [&](double m) {
    const double below = above;
    above = 1 / (a + 2 * m + 1);
    const double shared = m * ((bx - m * x) * below);
    return Level{(a + m - 1) * below * shared * ((a + m - 1) * x + bx),
                 m + shared + (a + m) * above * (gap + 1 + m * (1 + y))};
  });
}

// A tail of the gamma distribution with scale 1. The arguments are positive and finite.
CUARRAY_OUTLINED Tail gamma_tail(double x, double a) {
  const double gap = a - x;
  const double depth = deviance(a, 1, x, gap);
  if (is_central(a, depth)) {
    Tail tail = central_tail(depth, -kLnRootTwoPi - stirling_error(a), 1 / sqrt(a), 0, gap < 0);
    tail.slope *= sqrt(a);
    return tail;
  }
  const bool upper = gap < -1;
  if (!upper && a < 1) {
    const double series = log_small_shape_series(a, -x, 0);
    return {a * log(x) - log_rising(1, a) + series, false, a * exponential(-x - series)};
  }
  const auto legendre = [=](double m) { return Level{m * (a - m), 2 * m + 1 - gap}; };
  const double slope = upper ? continued_fraction(1 - gap, kMaxTerms, legendre)
                             : lower_tail_fraction(a, x, 0, 1, gap);
  return {log_peak(a) - depth - log(slope), upper, slope};
}

// In what follows y is 1 - x, and the smaller of the two is the exact one.

// a - (a + b) x, without the rounding of the sum or the product.
inline double beta_gap(double x, double y, double a, double b) {
  const double sum = a + b;
  const double lost = fmin(a, b) - (sum - fmax(a, b));
  return x <= y ? fma(-sum, x, a) - lost * x : fma(sum, y, -b) + lost * y;
}

inline double beta_depth(double x, double y, double a, double b, double gap) {
  return deviance(a, a + b, x, gap) + deviance(b, a + b, y, -gap);
}

inline double log_beta_peak(double a, double b) {
  return log_peak(fmin(a, b)) + (log_peak(fmax(a, b)) - log_peak(a + b));
}

// log(x^a y^b / B(a, b))
inline double log_beta_kernel(double x, double y, double a, double b) {
  return log_beta_peak(a, b) - beta_depth(x, y, a, b, beta_gap(x, y, a, b));
}

// log(a B(a, b)), which vanishes with a.
CUARRAY_OUTLINED double log_scaled_beta(double a, double b) {
  return a < 1 ? log_rising(1, a) - log_rising(b, a) : log(a) + log_beta(a, b);
}

inline double log_share(double x, double y) { return x <= y ? log(x) : log_one_plus(-y); }

// The lower tail, for x up to (a + 1) / (a + b + 2).
inline Tail near_beta_tail(double x, double y, double a, double b, double gap, double depth) {
  if (a < 1) {
    const double series = log_small_shape_series(a, -b * x, -x);
    return {a * log_share(x, y) - log_scaled_beta(a, b) + series, false,
            a * exponential(b * log_share(y, x) - series)};
  }
  const double slope = lower_tail_fraction(a, b * x, x, y, gap);
  return {log_beta_peak(a, b) - depth - log(slope), false, slope};
}

// A tail of the beta distribution. The arguments are positive and finite.
CUARRAY_OUTLINED Tail beta_tail(double x, double y, double a, double b) {
  const double gap = beta_gap(x, y, a, b);
  const double depth = beta_depth(x, y, a, b, gap);
  if (is_central(fmin(a, b), depth)) {
    const double sum = a + b;
    const double spread = sqrt(a / sum * b);
    const double error = stirling_error(sum) - stirling_error(a) - stirling_error(b);
    Tail tail = central_tail(depth, error - kLnRootTwoPi, (b - a) / sum / spread, 1 / sum, gap < 0);
    tail.slope *= spread;
    return tail;
  }
  const bool upper = gap < x - y;
  Tail tail = near_beta_tail(upper ? y : x, upper ? x : y, upper ? b : a, upper ? a : b,
                             upper ? -gap : gap, depth);
  tail.upper = upper;
  return tail;
}

}  // namespace cuarray::scalar::distributions

#endif

// The inverses of the incomplete gamma and beta ratios.
//
// The logarithm of either tail is concave in log(x) for the gamma distribution, and in the
// logarithm of the odds for the beta distribution, so Newton's method converges from any start. A
// good one saves rounds.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_INVERSE_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_INVERSE_H

#include "distributions/incomplete.h"

namespace cuarray::scalar::distributions {

// The positive r at which tail_at(r) is `target`. advance(r, step) gives r exp(step), to first
// order, in whatever coordinate makes the tail straightest.
template <class TailAt, class Advance>
inline double solve_tail(Tail target, double r, TailAt tail_at, Advance advance) {
  constexpr int kMaxRounds = 100;
  constexpr double kLargest = 1 / kMinNormal;
  r = fmin(fmax(r, kMinNormal), kLargest);
  for (int round = 0; round < kMaxRounds; ++round) {
    const Tail tail = tail_at(r);
    const double reached = log_of_side(tail, target.upper);
    const double slope =
        tail.slope * (tail.upper == target.upper ? 1 : exponential(tail.log_value - reached));
    const double miss = reached - target.log_value;
    const double step = (target.upper ? miss : -miss) / slope;
    const double error = fabs(miss / target.log_value);
    if (error <= 2 * kEpsilon) {
      break;
    }
    // At the ends of the range of doubles the tail is as good as straight.
    const bool leaves = step < 0 ? r == kMinNormal : r == kLargest;
    const double next = advance(r, step);
    if (leaves || !(fabs(step) > (error < 1e-7 ? 1e-8 : 2 * kEpsilon))) {
      return next;
    }
    r = fmin(fmax(next, kMinNormal), kLargest);
  }
  return r;
}

// A straight step that would pass zero gives way to one in the logarithm.
inline double positive_step(double r, double step, double straight) {
  return straight > 1e-6 * r ? straight : r * exponential(step);
}

// The gamma distribution has less than exp(-depth) above this.
inline double gamma_ceiling(double a, double depth) {
  return a + sqrt(2 * a) * sqrt(depth) + depth;
}

// Whether the normal approximation is exact to rounding. Newton's method would fail there, since
// the whole distribution can lie between two doubles.
inline bool is_narrow(double shape, double depth) { return 1 + depth < 1e-14 * shape; }

CUARRAY_OUTLINED double standard_gamma_quantile(Tail target, double a) {
  const double depth = -target.log_value;
  // Wilson and Hilferty's approximation.
  const double root = 1 - 1 / (9 * a) + normal_score(target) / (3 * sqrt(a));
  const double cube = a * root * root * root;
  if (is_narrow(a, depth)) {
    return cube;
  }
  // The series' first term gives a lower bound, which is close if it is small.
  const double log_factorial = a < 1 ? log_rising(1, a) : outlined_log_gamma(a + 1);
  const double lowest = fmin(exponential((log_of_side(target, false) + log_factorial) / a), a + 1);
  if (lowest < kMinNormal) {
    return lowest;
  }
  const double start =
      lowest < 0.2 * (a + 1) ? lowest : fmax(lowest, fmin(cube, gamma_ceiling(a, depth)));
  return solve_tail(
      target, start, [=](double x) { return gamma_tail(x, a); },
      [=](double x, double step) {
        return positive_step(x, step, target.upper ? x + x * step : 0);
      });
}

// The logarithm of an upper bound on beta_odds(), which is close if it is large.
inline double log_odds_ceiling(double log_upper, double a, double b) {
  return -(log_upper + log_scaled_beta(b, a)) / b;
}

// The x / (1 - x) above which the beta distribution has the probability exp(log_upper), at most a
// half.
CUARRAY_OUTLINED double beta_odds(double log_upper, double a, double b) {
  const Tail target{log_upper, true};
  const double normal = a / b * exponential(normal_score(target) * sqrt(1 / a + 1 / b));
  if (is_narrow(fmin(a, b), -log_upper)) {
    return normal;
  }
  const double lowest = exponential((log_complement(log_upper) + log_scaled_beta(a, b)) / a);
  const double highest = exponential(log_odds_ceiling(log_upper, a, b));
  double start = fmax(lowest, fmin(fmin(normal, highest), expm1(gamma_ceiling(a, -log_upper) / b)));
  if (a < 1 && lowest < 0.25 * ((a + 1) / (a + b))) {
    start = lowest;
  } else if (highest > 4 * ((a + b) / (b + 1))) {
    start = highest;
  }
  if (start < kMinNormal || isinf(start)) {
    return start;
  }
  return solve_tail(
      target, start, [=](double r) { return beta_tail(r / (1 + r), 1 / (1 + r), a, b); },
      // The far tail is straight in log(1 + r).
      [](double r, double step) {
        return positive_step(r, step, r + (1 + r) * expm1(step * (r / (1 + r))));
      });
}

}  // namespace cuarray::scalar::distributions

#endif

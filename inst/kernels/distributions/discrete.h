// The binomial and Poisson distributions, and what all those of counts share.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_DISCRETE_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_DISCRETE_H

#include "distributions/incomplete.h"

namespace cuarray::scalar::distributions {

// Up to this count a density's plain formula does not cancel, and its factorials are short loops.
constexpr int kSmallCount = 15;

// n (n - 1) ... (n - count + 1), for a small count.
inline double falling_product(double n, double count) {
  double product = 1;
  for (int j = 0; j < count; ++j) {
    product *= n - j;
  }
  return product;
}

inline bool is_count(double x, int flags) {
  return x >= 0 && isfinite(x) && !is_fractional(x, flags);
}

// R takes a quantile that is just short of a count for that count.
inline double fuzzy_floor(double x) { return floor(x + 1e-7); }

// A p that came from a distribution function must give its count back. So p yields by as many
// units in the last place as R's does, and by the half unit in which a value near 1 is rounded.
inline Tail fuzzed_tail(double p, int flags) {
  const bool upper = wants_upper(flags);
  const double toward_less = upper ? kEpsilon : -kEpsilon;
  if (wants_log(flags)) {
    return smaller_tail(fmax(p * (1 - 2 * toward_less), -kMaxDouble), flags);
  }
  const double fuzzed = upper && 1 - p <= 32 * kEpsilon ? p : p * (1 + 8 * toward_less);
  return fuzzed <= 0.5 ? Tail{log(fuzzed), upper} : Tail{log(1 - fuzzed + 0.25 * kEpsilon), !upper};
}

// The least count, up to `highest`, at which the distribution function reaches p. The search
// strides out from the Cornish-Fisher estimate until it has a bracket, which it then halves.
// `skew` is the third cumulant over the variance.
template <class TailAt>
inline double count_quantile(double p, int flags, double mean, double variance, double skew,
                             double highest, TailAt tail_at) {
  const Tail bound = fuzzed_tail(p, flags);
  const double z = normal_score(bound);
  // The error of a distribution function, which grows into the tails and with the spread.
  const double slack =
      1e-13 * (4 - bound.log_value) + fmin(4 * kEpsilon * (1 + fabs(z)) * sqrt(variance), 1e-3);
  const double estimate = mean + z * sqrt(variance) + skew * fmin(z * z - 1, variance + 9) / 6;
  double count = fmin(fmax(rint(estimate), 0.0), fmin(highest, kMaxDouble));
  double stride = fmax(1.0, rint(count * 4 * kEpsilon));
  double too_low = -1;
  double enough = highest;
  constexpr int kMaxRounds = 2200;
  for (int round = 0; round < kMaxRounds; ++round) {
    bool reaches = count >= highest;
    if (!reaches) {
      const double excess = log_of_side(tail_at(count), bound.upper) - bound.log_value;
      reaches = bound.upper ? excess <= slack : excess >= -slack;
    }
    (reaches ? enough : too_low) = count;
    const double middle = floor(0.5 * too_low + 0.5 * fmin(enough, kMaxDouble));
    if (middle <= too_low || middle >= enough) {
      break;
    }
    count = reaches ? fmax(count - stride, middle) : fmin(count + stride, middle);
    stride *= 2;
  }
  return enough;
}

inline double poisson_density(double x, double mean, int flags) {
  if (mean < 0) {
    return not_a_number();
  }
  if (!is_count(x, flags) || isinf(mean)) {
    return zero(flags);
  }
  const double k = rint(x);
  if (mean == 0) {
    return k == 0 ? one(flags) : zero(flags);
  }
  if (k <= kSmallCount) {
    return from_log(k * log(mean) - mean - log(falling_product(k, k)), flags);
  }
  const double depth = deviance(k, 1, mean, k - mean);
  return from_log(-(depth + 0.5 * log(k) + kLnRootTwoPi + stirling_error(k)), flags);
}

inline Tail poisson_tail(double count, double mean) {
  const Tail tail = gamma_tail(mean, count + 1);
  return {tail.log_value, !tail.upper};
}

inline double poisson_probability(double x, double mean, int flags) {
  if (mean < 0) {
    return not_a_number();
  }
  if (x < 0 || mean == 0 || isinf(x) || isinf(mean)) {
    return degenerate_probability(x >= 0 && (mean == 0 || isinf(x)), flags);
  }
  return probability(poisson_tail(fuzzy_floor(x), mean), flags);
}

inline double poisson_quantile(double p, double mean, int flags) {
  if (mean < 0 || isinf(mean)) {
    return not_a_number();
  }
  if (!is_interior(p, flags) || mean == 0) {
    return end_of_range(p, 0, mean == 0 ? 0 : infinity(), flags);
  }
  return count_quantile(p, flags, mean, mean, 1, infinity(),
                        [=](double count) { return poisson_tail(count, mean); });
}

// The density's logarithm for 0 < k < n and 0 < p < 1.
CUARRAY_OUTLINED double log_interior_binomial(double k, double n, double p) {
  const double rest = n - k;
  const double fewer = fmin(k, rest);
  if (fewer <= kSmallCount) {
    // Scaling by a large n keeps its powers from overflowing.
    const double log_ways = n < 1e20
                                ? log(falling_product(n, fewer) / falling_product(fewer, fewer))
                                : fewer * log(n) - log(falling_product(fewer, fewer));
    return log_ways + k * log(p) + rest * log_one_plus(-p);
  }
  const double depth = beta_depth(p, 1 - p, k, rest, fma(-n, p, k));
  const double error = stirling_error(n) - stirling_error(k) - stirling_error(rest);
  return error - depth - kLnRootTwoPi - 0.5 * log(k / n * rest);
}

inline double binomial_density(double x, double size, double p, int flags) {
  if (p < 0 || p > 1 || size < 0 || is_fractional(size, flags)) {
    return not_a_number();
  }
  const double k = rint(x);
  const double n = rint(size);
  if (!is_count(x, flags) || k > n) {
    return zero(flags);
  }
  if (p == 0 || p == 1 || n == 0) {
    return k == (p == 0 ? 0 : n) ? one(flags) : zero(flags);
  }
  if (isinf(n)) {
    const int undefined = k > 0 ? kUndefinedSuccesses : (p < 0.1 ? kUndefinedNoSuccess : 0);
    return (flags & undefined) != 0 ? not_a_number() : zero(flags);
  }
  if (k == 0 || k == n) {
    return from_log(n * (k == 0 ? log_one_plus(-p) : log(p)), flags);
  }
  return from_log(log_interior_binomial(k, n, p), flags);
}

inline Tail binomial_tail(double count, double n, double p) {
  const Tail tail = beta_tail(p, 1 - p, count + 1, n - count);
  return {tail.log_value, !tail.upper};
}

inline double binomial_probability(double x, double size, double p, int flags) {
  if (p < 0 || p > 1 || !is_count(size, flags)) {
    return not_a_number();
  }
  const double k = fuzzy_floor(x);
  const double n = rint(size);
  if (x < 0 || k >= n || p == 0 || p == 1) {
    return degenerate_probability(x >= 0 && (k >= n || p == 0), flags);
  }
  return probability(binomial_tail(k, n, p), flags);
}

inline double binomial_quantile(double p, double size, double chance, int flags) {
  const double n = rint(size);
  if (chance < 0 || chance > 1 || n < 0 || isinf(n)) {
    return not_a_number();
  }
  if (!is_interior(p, flags)) {
    return end_of_range(p, 0, n, flags);
  }
  if (chance == 0 || chance == 1) {
    return chance * n;
  }
  const double mean = n * chance;
  return count_quantile(p, flags, mean, mean * (1 - chance), 1 - 2 * chance, n,
                        [=](double count) { return binomial_tail(count, n, chance); });
}

}  // namespace cuarray::scalar::distributions

#endif

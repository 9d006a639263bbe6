// The number of white balls among those drawn from an urn of white and black ones.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_HYPERGEOMETRIC_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_HYPERGEOMETRIC_H

#include "distributions/discrete.h"

namespace cuarray::scalar::distributions {

// For whole numbers. Binomial masses at any one chance give it, and are largest at this one.
CUARRAY_OUTLINED double log_hypergeometric(double x, double white, double black, double drawn) {
  const double p = drawn / (white + black);
  const auto mass = [p](double k, double size) { return binomial_density(k, size, p, kLogScale); };
  return mass(x, white) + mass(drawn - x, black) - mass(drawn, white + black);
}

// The tail that lies away from the mean, whose terms only shrink.
CUARRAY_OUTLINED Tail hypergeometric_tail(double x, double white, double black, double drawn) {
  const bool upper = x * (white + black) > drawn * white;
  const double own = upper ? black : white;
  const double other = upper ? white : black;
  const double last = upper ? drawn - x - 1 : x;
  if (last < fmax(0.0, drawn - other) || last >= fmin(own, drawn)) {
    return {-infinity(), upper != (last >= fmin(own, drawn))};
  }
  double term = 1;
  double rest = 0;
  // Beyond 2^53 the counts themselves are not exact.
  for (auto left = static_cast<long long>(last < 0x1p53 ? last : 0);
       left > 0 && term > kEpsilon * rest; --left) {
    const auto k = static_cast<double>(left);
    term *= k / (drawn + 1 - k) * ((other - drawn + k) / (own + 1 - k));
    rest += term;
  }
  return {log_hypergeometric(last, own, other, drawn) + log_one_plus(rest), upper};
}

inline double hypergeometric_density(double x, double white, double black, double drawn,
                                     int flags) {
  const auto is_size = [flags](double n) { return n >= 0 && !is_fractional(n, flags); };
  if (!is_size(white) || !is_size(black) || !is_size(drawn) || drawn > white + black) {
    return not_a_number();
  }
  const double k = rint(x);
  if (!is_count(x, flags) || k > rint(drawn) || k > rint(white) || rint(drawn) - k > rint(black)) {
    return zero(flags);
  }
  if (rint(drawn) == 0) {
    return one(flags);
  }
  return from_log(log_hypergeometric(k, rint(white), rint(black), rint(drawn)), flags);
}

inline bool is_urn(double white, double black, double drawn) {
  return white >= 0 && black >= 0 && isfinite(white + black) && drawn >= 0 &&
         drawn <= white + black;
}

inline double hypergeometric_probability(double x, double white, double black, double drawn,
                                         int flags) {
  if (!is_urn(rint(white), rint(black), rint(drawn))) {
    return not_a_number();
  }
  return probability(hypergeometric_tail(fuzzy_floor(x), rint(white), rint(black), rint(drawn)),
                     flags);
}

inline double hypergeometric_quantile(double p, double white, double black, double drawn,
                                      int flags) {
  const double m = rint(white);
  const double n = rint(black);
  const double k = rint(drawn);
  if (!is_urn(m, n, k) || isinf(p)) {
    return not_a_number();
  }
  const double lowest = fmax(0.0, k - n);
  const double highest = fmin(k, m);
  if (!is_interior(p, flags)) {
    return end_of_range(p, lowest, highest, flags);
  }
  // R goes by the lower tail, less an allowance for rounding.
  const double given = wants_log(flags) ? exponential(p) : p;
  const double rest = wants_log(flags) ? -expm1(p) : 1 - p;
  const double below = (wants_upper(flags) ? rest : given) * (1 - 1000 * kEpsilon);
  if (below == 0 || lowest == highest) {
    return lowest;
  }
  const double mean = k * (m / (m + n));
  const double variance = mean * (n / (m + n)) * ((m + n - k) / (m + n - 1));
  return count_quantile(below, 0, mean, variance, 0, highest,
                        [=](double count) { return hypergeometric_tail(count, m, n, k); });
}

}  // namespace cuarray::scalar::distributions

#endif

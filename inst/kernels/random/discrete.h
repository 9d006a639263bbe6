// Draws from discrete distributions, as whole doubles. Invalid parameters give NA.
#ifndef CUARRAY_KERNELS_RANDOM_DISCRETE_H
#define CUARRAY_KERNELS_RANDOM_DISCRETE_H

#include "distributions/factorials.h"
#include "random/continuous.h"
#include "random/philox.h"

namespace cuarray::scalar {

inline Bits high_product(Bits a, Bits b) {
#ifdef __CUDACC_RTC__
  return __umul64hi(a, b);
#else
  return static_cast<Bits>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

// One of 1, ..., count. With a 128-bit fraction their chances are equal to one part in 2^76.
inline double draw_index(RandomStream& stream, double count) {
  const RandomBlock block = stream.next();
  const auto size = static_cast<Bits>(count);
  const Bits middle = size * block.first;
  const Bits carry = middle + high_product(size, block.second) < middle ? 1 : 0;
  return static_cast<double>(high_product(size, block.first) + carry + 1);
}

// Each stretch of `size` positions has the start of its own permutation of 1, ..., count, which is
// below 2^31. That is a Feistel cipher on a square grid, applied until it lands on a cell that
// counts (Black and Rogaway, 2002). The side is even, or all its permutations would have one
// parity. From a thousand elements on, 16 rounds leave any two within about 1e-10 of independence.
inline double draw_shuffled(Bits position, Bits key, double count, double size) {
  constexpr unsigned kRounds = 16;
  const auto cells = static_cast<unsigned>(count);
  const auto side = 2 * static_cast<unsigned>(ceil(sqrt(count) / 2));
  const Bits stretch = position / static_cast<Bits>(size);
  const RandomBlock keys = RandomStream(stretch, key).next();
  auto cell = static_cast<unsigned>(position - stretch * static_cast<Bits>(size));
  unsigned left = cell / side;
  unsigned right = cell % side;
  do {
    Bits round_key = keys.first;
    CUARRAY_UNROLLED
    for (unsigned round = 0; round < kRounds; ++round) {
      round_key += keys.second | 1U;
      const Bits first = wide_product(right ^ static_cast<unsigned>(round_key), 0xD2511F53U);
      const auto folded = static_cast<unsigned>(first ^ ((first ^ round_key) >> 32));
      const Bits second = wide_product(folded, 0xCD9E8D57U);
      const auto mixed = static_cast<unsigned>(second ^ (second >> 32));
      const unsigned sum = left + static_cast<unsigned>(wide_product(mixed, side) >> 32);
      left = right;
      right = sum < side ? sum : sum - side;
    }
    cell = left * side + right;
  } while (cell >= cells);
  return cell + 1.0;
}

// Below this mean, a search from zero is quicker than rejection.
constexpr double kLargestSearchedMean = 32;

// Inversion, for masses with mass(k + 1) / mass(k) = (rise - k fall) / (k + 1), up to `most`.
// Both sides of the comparison carry a factor k!, which spares a division at each step.
inline double search_from_zero(RandomStream& stream, double at_zero, double rise, double fall,
                               double most) {
  // Far beyond what 52 bits can reach, and short of where k! overflows.
  constexpr double kLongestSearch = 150;
  const double last = most < kLongestSearch ? most : kLongestSearch;
  // It starts again if rounding has left the masses' sum short of the uniform.
  while (true) {
    double mass = at_zero;
    double rest = unit_uniform(stream.next().first);
    double k = 0;
    while (rest > mass && k <= last) {
      rest = (rest - mass) * (k + 1);
      mass *= rise - k * fall;
      k += 1;
    }
    if (k <= last) {
      return k;
    }
  }
}

// log(dpois(k, mean)), from Stirling's series. `excess` is k - mean, which the caller knows better.
inline double log_poisson_mass(double k, double mean, double excess) {
  constexpr int kSeriesFrom = 16;
  if (k < kSeriesFrom) {
    double power = 1;
    for (int factor = 1; factor <= k; ++factor) {
      power *= mean / factor;
    }
    // An overflow comes of a mean so large that the mass is nothing.
    return isinf(power) ? -power : log(power) - mean;
  }
  return excess - k * log_one_plus(excess / mean) - distributions::stirling_error(k) -
         0.5 * log_of_ordinary(k) - distributions::kLnRootTwoPi;
}

// The hat of Hoermann's transformed rejection (1993), about `mean`. A uniform below `squeeze`
// accepts a central candidate at once.
struct Hat {
  double mean;
  double a;
  double b;
  double shift;
  double height;
  double squeeze;
};

// `log_mass(k, k - mean)` is the logarithm of the mass, on the scale of the hat's height.
template <class LogMass>
inline double transformed_rejection(RandomStream& stream, const Hat& hat, double most,
                                    LogMass log_mass) {
  // The mean's whole part is added last, so that a large one takes no digits from the rest.
  const double whole = floor(hat.mean);
  const double fraction = hat.mean - whole;
  while (true) {
    const RandomBlock block = stream.next();
    const double u = unit_uniform(block.first) - 0.5;
    const double v = unit_uniform(block.second);
    const double margin = 0.5 - fabs(u);
    const double stretch = hat.a / margin;
    const double step = floor((2 * stretch + hat.b) * u + (fraction + hat.shift));
    const double k = whole + step;
    if (margin >= 0.07 && v <= hat.squeeze) {
      return k;
    }
    if (k >= 0 && k <= most &&
        v * hat.height * margin <=
            exponential(log_mass(k, step - fraction)) * (stretch + hat.b * margin)) {
      return k;
    }
  }
}

inline double draw_poisson(RandomStream& stream, double mean) {
  if (mean < 0 || !isfinite(mean)) {
    return na<double>();
  }
  if (mean < kLargestSearchedMean) {
    return search_from_zero(stream, exponential(-mean), mean, 0, kMaxDouble);
  }
  // The published PTRS hat dips 0.4% under some masses, and its squeeze rises over some. So the
  // hat is 1% higher here, and the squeeze 3% lower.
  const double b = 0.931 + 2.53 * sqrt(mean);
  const double height = 1.01 * (1.1239 + 1.1328 / (b - 3.4));
  const double squeeze = 0.97 * (0.9277 - 3.6224 / (b - 2));
  return transformed_rejection(
      stream, {mean, 0.02483 * b - 0.059, b, 0.43, height, squeeze}, kMaxDouble,
      [mean](double k, double excess) { return log_poisson_mass(k, mean, excess); });
}

// An infinite size counts as this.
constexpr double kLargestSize = 1e150;

// A Poisson count whose mean has a gamma distribution.
inline double draw_negative_binomial(RandomStream& stream, double size, double scale) {
  if (!(size > 0 && scale >= 0 && isfinite(scale))) {
    return na<double>();
  }
  return draw_poisson(stream, draw_gamma(stream, fmin(size, kLargestSize), scale));
}

// For a chance of at most one half. The hat is BTRS.
inline double draw_rarer_outcomes(RandomStream& stream, double size, double p) {
  const double mean = size * p;
  if (mean < kLargestSearchedMean) {
    const double odds = p / (1 - p);
    return search_from_zero(stream, exponential(size * log_one_plus(-p)), size * odds, odds, size);
  }
  // Up to a constant, a binomial mass is the product of the two outcomes' Poisson masses.
  const auto log_mass = [size, mean](double k, double excess) {
    return log_poisson_mass(k, mean, excess) + log_poisson_mass(size - k, size - mean, -excess);
  };
  const double sd = sqrt(mean * (1 - p));
  const double b = 1.15 + 2.53 * sd;
  const Hat hat{mean, 0.0248 * b + 0.01 * p - 0.0873, b,
                0.5,  (2.83 + 5.1 / b) * sd,          0.92 - 4.2 / b};
  const double mode = floor(mean + p);
  const double at_mode = log_mass(mode, mode - mean);
  return transformed_rejection(
      stream, hat, size, [&](double k, double excess) { return log_mass(k, excess) - at_mode; });
}

inline double draw_binomial(RandomStream& stream, double size, double p) {
  if (size < 0 || !isfinite(size) || size != floor(size) || is_missing(p) || p < 0 || p > 1) {
    return na<double>();
  }
  const double rarer = draw_rarer_outcomes(stream, size, p > 0.5 ? 1 - p : p);
  return p > 0.5 ? size - rarer : rarer;
}

}  // namespace cuarray::scalar

#endif

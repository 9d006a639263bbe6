// What all the distributions share: R's flags, and the forms in which a probability is given.
#ifndef CUARRAY_KERNELS_DISTRIBUTIONS_BASICS_H
#define CUARRAY_KERNELS_DISTRIBUTIONS_BASICS_H

#include "math/double_double.h"
#include "math/exponential.h"
#include "math/values.h"

namespace cuarray::scalar::distributions {

// The bits of `flags`.
constexpr int kLogScale = 1;
constexpr int kUpperTail = 2;
// The rest say what the running R does where its versions differ.
// A count must be nearer to a whole number.
constexpr int kStrictCounts = 4;
// The normal tail does not go on into the subnormal numbers.
constexpr int kShortNormalTail = 8;
// Remote normal quantiles are not refined.
constexpr int kRoughNormalQuantile = 16;
// A degenerate beta distribution function keeps its inner value from 0 down, or from 1 up.
constexpr int kFlatBetaBelow = 32;
constexpr int kFlatBetaAbove = 64;
// Infinitely many trials give NaN for some successes, or for none at a small probability.
constexpr int kUndefinedSuccesses = 128;
constexpr int kUndefinedNoSuccess = 256;

constexpr double kEpsilon = 0x1p-52;
constexpr double kMinNormal = 0x1p-1022;
constexpr double kLnRootTwoPi = 0.9189385332046728;

inline bool wants_log(int flags) { return (flags & kLogScale) != 0; }
inline bool wants_upper(int flags) { return (flags & kUpperTail) != 0; }

inline double missing_result(double x, double a, double b) {
  return is_na(x) || is_na(a) || is_na(b) ? na<double>() : not_a_number();
}

inline bool is_fractional(double x, int flags) {
  return fabs(x - rint(x)) > ((flags & kStrictCounts) != 0 ? 1e-9 : 1e-7) * fmax(1.0, fabs(x));
}

inline double multiply_add(double a, double b, double c) {
#ifdef __CUDACC_RTC__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

// A polynomial in x, from its highest coefficient down.
template <class... Lower>
inline double horner(double x, double value, Lower... lower) {
  ((value = multiply_add(value, x, lower)), ...);
  return value;
}

// log(1 - exp(x)), by Maechler's rule.
CUARRAY_OUTLINED double log_complement(double x) {
  return x > -kLn2 ? log(-expm1(x)) : log_one_plus(-exponential(x));
}

inline double from_log(double value, int flags) {
  return wants_log(flags) ? value : exponential(value);
}

inline double zero(int flags) { return wants_log(flags) ? -infinity() : 0; }
inline double one(int flags) { return wants_log(flags) ? 0 : 1; }
inline double half(int flags) { return wants_log(flags) ? -kLn2 : 0.5; }

// The density of a distribution that has all its mass at one point.
inline double point_mass_density(bool is_there, int flags) {
  return is_there ? infinity() : zero(flags);
}

// The distribution function where all of the mass has been passed, or none.
inline double degenerate_probability(bool passed, int flags) {
  return passed != wants_upper(flags) ? one(flags) : zero(flags);
}

// One tail's probability. Its logarithm is exact enough to give the other tail too.
struct Tail {
  double log_value;
  bool upper;
  // The size of log_value's derivative, by the logarithm or the logit of the variable.
  double slope = 0;
};

inline double probability(const Tail& tail, int flags) {
  if (tail.upper == wants_upper(flags)) {
    return from_log(tail.log_value, flags);
  }
  return wants_log(flags) ? log_complement(tail.log_value) : 0 - expm1(tail.log_value);
}

// These take the first argument of a quantile function.

inline bool is_probability(double p, int flags) { return p >= zero(flags) && p <= one(flags); }

inline bool is_interior(double p, int flags) { return p > zero(flags) && p < one(flags); }

// The quantile for a p that is not interior.
inline double end_of_range(double p, double lowest, double highest, int flags) {
  if (!is_probability(p, flags)) {
    return not_a_number();
  }
  return p == degenerate_probability(true, flags) ? highest : lowest;
}

inline Tail smaller_tail(double p, int flags) {
  if (p <= half(flags)) {
    return {wants_log(flags) ? p : log(p), wants_upper(flags)};
  }
  return {log(wants_log(flags) ? -expm1(p) : 1 - p), !wants_upper(flags)};
}

inline double log_of_side(const Tail& tail, bool upper) {
  return tail.upper == upper ? tail.log_value : log_complement(tail.log_value);
}

}  // namespace cuarray::scalar::distributions

#endif

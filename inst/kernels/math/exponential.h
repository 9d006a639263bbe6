// exp() and log1p(), which bound the speed of most likelihoods. On a GPU the forms for doubles
// are our own: CUDA's spend a third of their instructions on loading constants, and its log1p()
// has two long branches, both of which a warp usually runs. These are good to three units in the
// last place, and leave extreme arguments to CUDA.
#ifndef CUARRAY_KERNELS_MATH_EXPONENTIAL_H
#define CUARRAY_KERNELS_MATH_EXPONENTIAL_H

#include "math/double_double.h"
#include "math/values.h"

namespace cuarray::scalar {

template <class T>
inline T exponential(T x) {
  return exp(x);
}

template <class T>
inline T log_one_plus(T x) {
  return log1p(x);
}

#ifdef __CUDACC_RTC__
// An instruction can take an operand straight from constant memory.
__constant__ double kLogTwo[] = {kLn2, kLn2Low, kLog2E};
__constant__ double kExpSeries[] = {1.0 / 6227020800,
                                    1.0 / 479001600,
                                    1.0 / 39916800,
                                    1.0 / 3628800,
                                    1.0 / 362880,
                                    1.0 / 40320,
                                    1.0 / 5040,
                                    1.0 / 720,
                                    1.0 / 120,
                                    1.0 / 24,
                                    1.0 / 6,
                                    0.5,
                                    1,
                                    1};
__constant__ double kAtanhSeries[] = {2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                                      2.0 / 11, 2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3};

template <int Terms>
inline double polynomial(const double (&highest_first)[Terms], double x) {
  double value = highest_first[0];
  CUARRAY_UNROLLED
  for (int term = 1; term < Terms; ++term) {
    value = fma(value, x, highest_first[term]);
  }
  return value;
}

inline double times_power_of_two(double x, int exponent) {
  return __hiloint2double(__double2hiint(x) + exponent * 0x100000, __double2loint(x));
}

__noinline__ double extreme_exp(double x) { return exp(x); }
__noinline__ double extreme_log1p(double x) { return log1p(x); }

// exp(x) is 2^k exp(r), with |r| at most log(2) / 2.
inline double exponential(double x) {
  if (!(fabs(x) < 704)) {
    return extreme_exp(x);
  }
  // Adding this leaves the nearest whole number in the low bits.
  constexpr double kRounder = 0x1.8p52;
  const double shifted = fma(x, kLogTwo[2], kRounder);
  const double k = shifted - kRounder;
  const double r = fma(-k, kLogTwo[1], fma(-k, kLogTwo[0], x));
  return times_power_of_two(polynomial(kExpSeries, r), __double2loint(shifted));
}

// The k for which x / 2^k is within a factor of sqrt(2) of 1, from the high word of x.
inline int nearest_exponent(int high_word) {
  constexpr int kHighWordOfRootHalf = 0x3fe6a09e;
  return (high_word - kHighWordOfRootHalf) >> 20;
}

// log(1 + f) in that range, as twice the atanh of s = f / (2 + f).
inline double log_near_one(double f) {
  const double divisor = 2 + f;
  double inverse = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(divisor));
  const double miss = fma(-divisor, inverse, 1.0);
  const double s = f * fma(inverse, fma(miss, miss, miss), inverse);
  const double square = s * s;
  // 2 s is f - s f, which keeps the error of s out of the leading term.
  return fma(-s, fma(-square, polynomial(kAtanhSeries, square), f), f);
}

// 1 + x is 2^k (1 + f). Where k is 0, f is x itself, so nothing is lost in rounding 1 + x.
inline double log_one_plus(double x) {
  const double sum = 1 + x;
  const int high_word = __double2hiint(sum);
  if (high_word <= 0 || high_word >= 0x7ff00000) {
    return extreme_log1p(x);
  }
  const int k = nearest_exponent(high_word);
  const double near_one = log_near_one(k == 0 ? x : times_power_of_two(sum, -k) - 1);
  return k == 0 ? copysign(near_one, x) : fma(static_cast<double>(k), kLogTwo[0], near_one);
}
#endif

}  // namespace cuarray::scalar

#endif

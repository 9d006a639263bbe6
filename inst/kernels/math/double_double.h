// Numbers kept as a double and what its rounding left out, which stand in for R's long doubles.
#ifndef CUARRAY_KERNELS_MATH_DOUBLE_DOUBLE_H
#define CUARRAY_KERNELS_MATH_DOUBLE_DOUBLE_H

#include "math/values.h"

namespace cuarray::scalar {

struct DoubleDouble {
  double high = 0;
  double low = 0;
};

// Device code cannot refer to a constant that is a struct, so each is in two parts.
constexpr double kLn2 = 0.6931471805599453;
constexpr double kLn2Low = 2.3190468138462996e-17;
constexpr double kLog2E = 1.4426950408889634;
constexpr double kLog2ELow = 2.0355273740931033e-17;
constexpr double kLog10E = 0.4342944819032518;
constexpr double kLog10ELow = 1.098319650216765e-17;

// The rounding error of sum = a + b (Knuth's two-sum).
CUARRAY_PORTABLE double sum_error(double a, double b, double sum) {
  const double part = sum - a;
  return (a - (sum - part)) + (b - part);
}

// What product = a.high * b.high leaves out of a * b. On the host each fma() is a call.
CUARRAY_PORTABLE double product_error(DoubleDouble a, DoubleDouble b, double product) {
  const double lost = fma(a.high, b.high, -product);
#ifdef __CUDA_ARCH__
  return fma(a.high, b.low, fma(a.low, b.high, lost));
#else
  return lost + (a.high * b.low + a.low * b.high);
#endif
}

// fma(a, b, 0) is a product that the compiler cannot contract into a later sum.
CUARRAY_PORTABLE DoubleDouble times(DoubleDouble a, DoubleDouble b) {
  const double high = fma(a.high, b.high, 0.0);
  return {high, product_error(a, b, high)};
}

// `a` is the larger, or 0.
CUARRAY_PORTABLE DoubleDouble plus(DoubleDouble a, DoubleDouble b) {
  const double high = a.high + b.high;
  return {high, (a.high - high + b.high) + (a.low + b.low)};
}

// Values beyond kHuge are summed apart, scaled by kShrink, so that no partial sum overflows.
constexpr double kHuge = 0x1p900;
constexpr double kShrink = 0x1p-128;

// A sum with the rounding errors of its additions.
struct CompensatedSum : DoubleDouble {
  CUARRAY_PORTABLE void add(double x) {
    const double total = high + x;
    low += sum_error(high, x, total);
    high = total;
  }
  CUARRAY_PORTABLE void merge(const CompensatedSum& other) {
    add(other.high);
    low += other.low;
  }
  CUARRAY_PORTABLE void add_product(double a, double b) {
    const double product = a * b;
    add(product);
    low += fma(a, b, -product);
  }
};

}  // namespace cuarray::scalar

#endif

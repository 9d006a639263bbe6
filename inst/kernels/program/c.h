// What a user's C code can count on, on both back ends. It is compiled in the namespace `user`,
// so that its names cannot clash with those of the table of operations.
#ifndef CUARRAY_KERNELS_PROGRAM_C_H
#define CUARRAY_KERNELS_PROGRAM_C_H

#include "math/complex_math.h"
#include "program/basics.h"

#ifdef __CUDACC_RTC__
#define INFINITY (::cuarray::scalar::infinity())
#define NAN (::cuarray::scalar::not_a_number())
#define M_PI 3.14159265358979323846
#define INT_MAX 2147483647
#define DBL_MAX 1.7976931348623157e308
#define DBL_EPSILON 2.220446049250313e-16
#define FLT_MAX 3.402823466e38F
#else
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#define __device__
#define __host__
#define __forceinline__ inline
#endif

#define NA_REAL (::cuarray::scalar::na<double>())
#define NA_INTEGER (::cuarray::scalar::kNaInt)

namespace cuarray::scalar {

inline CFloat operator+(CFloat a, CFloat b) { return {a.re + b.re, a.im + b.im}; }
inline CFloat operator-(CFloat a, CFloat b) { return {a.re - b.re, a.im - b.im}; }
inline CFloat operator*(CFloat a, CFloat b) { return narrow(widen(a) * widen(b)); }
inline CFloat operator/(CFloat a, CFloat b) { return narrow(widen(a) / widen(b)); }

}  // namespace cuarray::scalar

namespace user {

using cuarray::scalar::CFloat, cuarray::scalar::Complex, cuarray::scalar::is_missing;

// CUDA's min() and max(), which pass over a NaN, for any two types of number.
template <class A, class B>
inline auto min(A a, B b) {
  return b < a || a != a ? +b : +a;
}
template <class A, class B>
inline auto max(A a, B b) {
  return b > a || a != a ? +b : +a;
}

#ifdef __CUDACC_RTC__
// As in C, integers and mixed types are taken as doubles. NVRTC would find such calls ambiguous.
#define CUARRAY_IN_DOUBLES(name)                    \
  using ::name;                                     \
  template <class... Numbers>                       \
  inline double name(Numbers... numbers) {          \
    return ::name(static_cast<double>(numbers)...); \
  }
// clang-format off
CUARRAY_IN_DOUBLES(acos) CUARRAY_IN_DOUBLES(asin) CUARRAY_IN_DOUBLES(atan) CUARRAY_IN_DOUBLES(atan2)
CUARRAY_IN_DOUBLES(cbrt) CUARRAY_IN_DOUBLES(ceil) CUARRAY_IN_DOUBLES(copysign)
CUARRAY_IN_DOUBLES(cos) CUARRAY_IN_DOUBLES(cosh) CUARRAY_IN_DOUBLES(erf) CUARRAY_IN_DOUBLES(exp)
CUARRAY_IN_DOUBLES(exp2) CUARRAY_IN_DOUBLES(fabs) CUARRAY_IN_DOUBLES(floor) CUARRAY_IN_DOUBLES(fma)
CUARRAY_IN_DOUBLES(fmax) CUARRAY_IN_DOUBLES(fmin) CUARRAY_IN_DOUBLES(fmod) CUARRAY_IN_DOUBLES(hypot)
CUARRAY_IN_DOUBLES(lgamma) CUARRAY_IN_DOUBLES(log) CUARRAY_IN_DOUBLES(log10)
CUARRAY_IN_DOUBLES(log1p) CUARRAY_IN_DOUBLES(log2) CUARRAY_IN_DOUBLES(pow) CUARRAY_IN_DOUBLES(round)
CUARRAY_IN_DOUBLES(sin) CUARRAY_IN_DOUBLES(sinh) CUARRAY_IN_DOUBLES(sqrt) CUARRAY_IN_DOUBLES(tan)
CUARRAY_IN_DOUBLES(tanh) CUARRAY_IN_DOUBLES(tgamma)
// clang-format on
#undef CUARRAY_IN_DOUBLES
#endif

}  // namespace user

#endif

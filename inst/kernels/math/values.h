// R's scalar types, their missing values and the conversions between them.
// Both the host compiler and NVRTC compile the headers in this directory.
#ifndef CUARRAY_KERNELS_MATH_VALUES_H
#define CUARRAY_KERNELS_MATH_VALUES_H

#ifndef __CUDACC_RTC__
#include <cmath>
#include <cstring>
#endif

// CUARRAY_OUTLINED marks a long function that a kernel compiles once, and that takes no registers
// from the common path. CUARRAY_UNROLLED marks a loop whose arrays should stay in registers.
#ifdef __CUDACC_RTC__
#define CUARRAY_OUTLINED static __noinline__
#define CUARRAY_UNROLLED _Pragma("unroll")
#else
#define CUARRAY_OUTLINED inline
#define CUARRAY_UNROLLED
#endif

// Marks a function that the kernels built by nvcc call, as well as the host.
#ifdef __CUDACC__
#define CUARRAY_PORTABLE __host__ __device__ __forceinline__
#else
#define CUARRAY_PORTABLE inline
#endif

namespace cuarray::scalar {

#ifndef __CUDACC_RTC__
// Brings in the float overloads, which device code has in the global namespace.
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::ceil,
    std::cos, std::cosh, std::exp, std::expm1, std::fabs, std::floor, std::isfinite, std::isinf,
    std::log, std::log10, std::log1p, std::log2, std::pow, std::signbit, std::sin, std::sinh,
    std::sqrt, std::tan, std::tanh, std::trunc;
#endif

template <class T>
struct ComplexOf {
  T re;
  T im;
};
using Complex = ComplexOf<double>;
using CFloat = ComplexOf<float>;

// Marks an operation's result as logical. It is stored as an int, as in R.
struct Logical {
  int value;
};

// The result of an operation that is not defined for its operands' type.
struct Undefined {};

template <class To, class From>
inline To same_bits(const From& from) {
  To to;
  memcpy(&to, &from, sizeof(To));  // NOLINT(bugprone-sizeof-expression): To may be a pointer.
  return to;
}

constexpr int kNaInt = -2147483647 - 1;
constexpr int kMaxInt = 2147483647;
constexpr double kMaxDouble = 1.7976931348623157e308;
constexpr double kPi = 3.141592653589793238462643383279502884;
// R's NA is the NaN that carries this number. A float NA carries it too.
constexpr unsigned kNaPayload = 1954;

inline double infinity() { return same_bits<double>(0x7ff0000000000000ULL); }
inline double not_a_number() { return same_bits<double>(0x7ff8000000000000ULL); }

template <class T>
T na();
template <>
inline int na<int>() {
  return kNaInt;
}
template <>
inline double na<double>() {
  return same_bits<double>(0x7ff8000000000000ULL | kNaPayload);
}
template <>
inline float na<float>() {
  return same_bits<float>(0x7fc00000U | kNaPayload);
}
template <>
inline Complex na<Complex>() {
  return {na<double>(), na<double>()};
}
template <>
inline CFloat na<CFloat>() {
  return {na<float>(), na<float>()};
}

// R's is.na(): NA or NaN.
inline bool is_missing(int x) { return x == kNaInt; }
inline bool is_missing(double x) { return x != x; }
inline bool is_missing(float x) { return x != x; }
inline bool is_missing(Complex x) { return is_missing(x.re) || is_missing(x.im); }

// NA itself, and no other NaN.
inline bool is_na(double x) {
  return is_missing(x) && static_cast<unsigned>(same_bits<unsigned long long>(x)) == kNaPayload;
}
inline bool is_na(float x) {
  return (same_bits<unsigned>(x) & 0x7fbfffffU) == (0x7f800000U | kNaPayload);
}

// Of two NaNs a GPU keeps the one that its compiler put in a certain place. Here it is the first,
// as in R on x86, so that NA and NaN do not depend on how a kernel ran. A user's program runs in
// only one way, and is spared the work.
template <class T>
inline T led_by(T /*first*/, T result) {
  return result;
}
#if defined(__CUDACC_RTC__) && !defined(CUARRAY_PROGRAM)
inline double led_by(double first, double result) {
  return __hiloint2double(__double2hiint(result),
                          __double2loint(is_missing(first) ? first : result));
}
#endif

inline double widen(int x) { return is_missing(x) ? na<double>() : x; }
inline double widen(double x) { return x; }
inline double widen(float x) { return is_na(x) ? na<double>() : x; }
inline Complex widen(Complex x) { return x; }
inline Complex widen(CFloat x) { return {widen(x.re), widen(x.im)}; }

inline float narrow(double x) { return is_na(x) ? na<float>() : static_cast<float>(x); }
inline CFloat narrow(Complex x) { return {narrow(x.re), narrow(x.im)}; }

inline void convert_wide(double x, int& to) {
  to = fabs(x) < 2147483648.0 ? static_cast<int>(x) : kNaInt;
}
inline void convert_wide(double x, double& to) { to = x; }
inline void convert_wide(double x, float& to) { to = narrow(x); }
inline void convert_wide(double x, Complex& to) { to = {x, 0}; }
inline void convert_wide(double x, CFloat& to) { to = {narrow(x), 0}; }
inline void convert_wide(Complex x, Complex& to) { to = x; }
inline void convert_wide(Complex x, CFloat& to) { to = narrow(x); }
template <class Real>
inline void convert_wide(Complex x, Real& to) {
  convert_wide(is_missing(x) ? na<double>() : x.re, to);
}

// R's as.integer(), as.double() and as.complex(), and their single-precision kin.
template <class To, class From>
inline To convert(From from) {
  To to;
  convert_wide(widen(from), to);
  return to;
}

// R's ifelse() for one element.
template <class T>
inline T select(int test, T yes, T no) {
  if (is_missing(test)) {
    return na<T>();
  }
  return test != 0 ? yes : no;
}

}  // namespace cuarray::scalar

#endif

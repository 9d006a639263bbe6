// Real and complex numbers under one set of names, for algorithms that serve both. The complex ones
// have none of R's rules for infinities, since a slice that is not finite is refused.
#ifndef CUARRAY_KERNELS_BATCH_NUMBERS_H
#define CUARRAY_KERNELS_BATCH_NUMBERS_H

#include "math/values.h"

namespace cuarray::batch {

#ifndef __CUDACC_RTC__
using std::fabs, std::frexp, std::hypot, std::isfinite, std::ldexp, std::log, std::sqrt;
#endif

template <class R>
struct alignas(2 * sizeof(R)) Pair {
  R re;
  R im;
};

template <class T>
struct Number {
  using Real = T;
  static T make(double re, double /*im*/) { return static_cast<T>(re); }
  static T missing() { return scalar::na<T>(); }
};
template <class R>
struct Number<Pair<R>> {
  using Real = R;
  static Pair<R> make(double re, double im) { return {static_cast<R>(re), static_cast<R>(im)}; }
  static Pair<R> missing() { return {scalar::na<R>(), scalar::na<R>()}; }
};

template <class T>
using Real = typename Number<T>::Real;

template <class T>
T number(double re, double im = 0) {
  return Number<T>::make(re, im);
}

template <class T>
constexpr double kEpsilon = sizeof(Real<T>) == sizeof(float) ? 0x1p-23 : 0x1p-52;

// A cheap estimate of the condition number can be far too low, so a matrix whose estimate is above
// this gets the exact figure.
template <class T>
constexpr double kDoubtfulCondition = sizeof(Real<T>) == sizeof(float) ? 1e5 : 1e11;

// A vector that no matrix of small whole numbers is likely to be blind to.
template <class T>
T probe(int row) {
  const unsigned scrambled = (row + 1U) * (row + 7U) * 0x9e3779b1U;
  return number<T>(scalar::same_bits<float>((scrambled & 0x807fffffU) | 0x3f000000U));
}

template <class R>
R real(R x) {
  return x;
}
template <class R>
R real(Pair<R> x) {
  return x.re;
}
template <class R>
R imaginary(R /*x*/) {
  return 0;
}
template <class R>
R imaginary(Pair<R> x) {
  return x.im;
}
template <class R>
R conjugate(R x) {
  return x;
}
template <class R>
Pair<R> conjugate(Pair<R> x) {
  return {x.re, -x.im};
}
// The size by which LAPACK chooses pivots.
template <class R>
R magnitude(R x) {
  return fabs(x);
}
template <class R>
R magnitude(Pair<R> x) {
  return fabs(x.re) + fabs(x.im);
}
template <class R>
double modulus(R x) {
  return fabs(x);
}
template <class R>
double modulus(Pair<R> x) {
  return hypot(double{x.re}, double{x.im});
}
template <class R>
double squared(R x) {
  return double{x} * x;
}
template <class R>
double squared(Pair<R> x) {
  return squared(x.re) + squared(x.im);
}
template <class T>
bool is_finite(T x) {
  return isfinite(real(x)) && isfinite(imaginary(x));
}

// a * b + c, in one instruction on a GPU.
template <class R>
R fused_multiply_add(R c, R a, R b) {
#ifdef __CUDACC_RTC__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}
template <class R>
Pair<R> fused_multiply_add(Pair<R> c, Pair<R> a, Pair<R> b) {
  return {fused_multiply_add(fused_multiply_add(c.re, a.re, b.re), -a.im, b.im),
          fused_multiply_add(fused_multiply_add(c.im, a.re, b.im), a.im, b.re)};
}

template <class R>
Pair<R> operator-(Pair<R> a) {
  return {-a.re, -a.im};
}
template <class R>
Pair<R> operator+(Pair<R> a, Pair<R> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class R>
Pair<R> operator-(Pair<R> a, Pair<R> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class R>
Pair<R> operator*(Pair<R> a, Pair<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class R>
Pair<R> operator*(Pair<R> a, R b) {
  return {a.re * b, a.im * b};
}
// Smith's method, which does not square the divisor.
template <class R>
Pair<R> operator/(Pair<R> a, Pair<R> b) {
  if (fabs(b.re) < fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const R ratio = b.im / b.re;
  const R divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

template <class T>
T scaled(T x, double factor) {
  return number<T>(real(x) * factor, imaginary(x) * factor);
}

// x over its modulus, and 1 for zero.
template <class T>
T phase(T x) {
  const double size = modulus(x);
  return size == 0 ? number<T>(1) : number<T>(real(x) / size, imaginary(x) / size);
}

}  // namespace cuarray::batch

#endif

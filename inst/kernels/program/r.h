// What the translation of an R function needs beside the table of operations.
#ifndef CUARRAY_KERNELS_PROGRAM_R_H
#define CUARRAY_KERNELS_PROGRAM_R_H

#include "engine/operations.h"
#include "program/basics.h"

namespace cuarray::scalar {

// R/kernel-values.R numbers the types alike.
enum Held : int { kUnset, kLogical, kInteger, kDouble, kComplex, kNull };

struct Null {};

inline Complex as_complex(int x) {
#ifdef CUARRAY_NA_IN_BOTH_PARTS
  return is_missing(x) ? na<Complex>() : convert<Complex>(x);
#else
  return convert<Complex>(x);
#endif
}

// A value whose type depends on the path taken. It also holds itself as each higher type.
struct Varying {
  Held held = kUnset;
  int whole = 0;
  Complex value{};

  Varying() = default;
  Varying(Null /*nothing*/) : held(kNull) {}
  Varying(Logical x) : held(kLogical), whole(x.value), value(as_complex(x.value)) {}
  Varying(int x) : held(kInteger), whole(x), value(as_complex(x)) {}
  Varying(double x) : held(kDouble), value{x, 0} {}
  Varying(Complex x) : held(kComplex), value(x) {}
};

// A Varying is only ever asked for as its own type or a higher one.
inline Logical as_logical(Logical x) { return x; }
inline Logical as_logical(const Varying& x) { return {x.whole}; }
template <class T>
inline Logical as_logical(T x) {
  return apply<op_as_logical>(x, x);
}

inline int as_integer(int x) { return x; }
inline int as_integer(Logical x) { return x.value; }
inline int as_integer(const Varying& x) { return x.whole; }
template <class T>
inline int as_integer(T x) {
  return convert<int>(x);
}

inline double as_double(Logical x) { return widen(x.value); }
inline double as_double(const Varying& x) { return x.value.re; }
template <class T>
inline double as_double(T x) {
  return convert<double>(x);
}

inline Complex as_complex(Logical x) { return as_complex(x.value); }
inline Complex as_complex(const Varying& x) { return x.value; }
template <class T>
inline Complex as_complex(T x) {
  return convert<Complex>(x);
}

// The table's integer + and -, in a form in which the compiler can see that a counter is in range.
inline int integer_add(int a, int b) {
  const bool lost = is_missing(a) || is_missing(b) || (b > 0 ? a > kMaxInt - b : a < -kMaxInt - b);
  return lost ? kNaInt : a + b;
}
inline int integer_subtract(int a, int b) { return is_missing(b) ? kNaInt : integer_add(a, -b); }

inline double na_or(double first, double result) { return is_na(first) ? first : result; }

// R's match() tells NA from NaN.
inline bool is_match(double a, double b) {
  return a == b || (is_missing(a) && is_missing(b) && is_na(a) == is_na(b));
}

inline int bits_and(int a, int b) { return is_missing(a) || is_missing(b) ? kNaInt : a & b; }
inline int bits_or(int a, int b) { return is_missing(a) || is_missing(b) ? kNaInt : a | b; }
inline int bits_xor(int a, int b) { return is_missing(a) || is_missing(b) ? kNaInt : a ^ b; }
inline int bits_left(int a, int n) {
  return is_missing(a) || n < 0 || n > 31 ? kNaInt
                                          : static_cast<int>(static_cast<unsigned>(a) << n);
}
inline int bits_right(int a, int n) {
  return is_missing(a) || n < 0 || n > 31 ? kNaInt
                                          : static_cast<int>(static_cast<unsigned>(a) >> n);
}

// What `fast` allows. The compiler is never left to contract, since it would also do so in the
// table's operations and in the fused arguments, which count on each rounding.
inline double contracted(double a, double b, double c) {
#ifdef __CUDACC_RTC__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

inline Complex contracted_product(Complex a, Complex b) {
  const Complex product{contracted(a.re, b.re, -(a.im * b.im)),
                        contracted(a.re, b.im, a.im * b.re)};
  return is_missing(product) ? a * b : product;
}

// A number that compares with `bound` just as Mod(z) does. It seldom needs the square root.
inline double modulus_against(Complex z, double bound) {
  if (bound > 1e-100 && bound < 1e100) {
    const double square = z.re * z.re + z.im * z.im;
    if (square < bound * bound * (1 - 0x1p-40)) {
      return 0;
    }
    if (square > bound * bound * (1 + 0x1p-40)) {
      return infinity();
    }
  }
  return modulus(z);
}

// A subscript as a 0-based offset, or as one of these.
constexpr long long kMissingSubscript = -1;
constexpr long long kBeyondExtent = -2;
constexpr long long kNotPositive = -3;

template <class T, class Extent>
inline long long subscript_offset(T position, Extent extent) {
  if (is_missing(position)) {
    return kMissingSubscript;
  }
  if (position < 1) {
    return kNotPositive;
  }
  return position - 1 < extent ? static_cast<long long>(position) - 1 : kBeyondExtent;
}

// How many steps from:to takes after its first value. R allows for rounding in `to`.
inline long long steps_between(double from, double to) {
  return static_cast<long long>(fabs(to - from) + 0x1p-23);
}

// The same for seq(from, to, by). It is negative if the steps lead away, or never arrive.
inline double steps_by(double from, double to, double by) {
  if (fabs(to - from) <= 100 * 0x1p-52 * fmax(fabs(from), fabs(to))) {
    return 0;
  }
  const double steps = (to - from) / by;
  return steps >= 0 && steps <= kMaxInt ? floor(steps + 1e-10) : -1;
}

// Rounding does not carry the last step past `to`.
inline double step_of(double from, double to, double by, long long step) {
  const double value = from + step * by;
  return step > 0 && (by > 0 ? value > to : value < to) ? to : value;
}

// An element of seq(from, to, length.out = count).
inline double point_between(double from, double to, double count, long long step) {
  if (step == 0) {
    return from;
  }
  return step == count - 1 ? to : from + step * ((to - from) / (count - 1));
}

}  // namespace cuarray::scalar

#endif

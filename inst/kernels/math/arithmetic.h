// R's rules for integer, logical and real arithmetic, where they differ from C's.
#ifndef CUARRAY_KERNELS_MATH_ARITHMETIC_H
#define CUARRAY_KERNELS_MATH_ARITHMETIC_H

#include "math/modulo.h"
#include "math/powers.h"
#include "math/values.h"

namespace cuarray::scalar {

// `exact` as an integer, or NA if it overflows or an operand is NA.
inline int checked(int a, int b, long long exact) {
  const bool lost = is_missing(a) || is_missing(b) || exact > kMaxInt || exact < -kMaxInt;
  return lost ? kNaInt : static_cast<int>(exact);
}

inline int integer_modulo(int a, int b) {
  if (is_missing(a) || is_missing(b) || b == 0) {
    return kNaInt;
  }
  const int rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline int integer_quotient(int a, int b) {
  if (is_missing(a) || is_missing(b) || b == 0) {
    return kNaInt;
  }
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

inline Logical truth(bool holds) { return {holds ? 1 : 0}; }

template <class T>
inline Logical compared(T a, T b, bool holds) {
  return is_missing(a) || is_missing(b) ? Logical{kNaInt} : truth(holds);
}

inline Logical logical_and(int a, int b) {
  return a == 0 || b == 0 ? truth(false) : compared(a, b, true);
}

inline Logical logical_or(int a, int b) {
  const bool decided = (a != 0 && !is_missing(a)) || (b != 0 && !is_missing(b));
  return decided ? truth(true) : compared(a, b, false);
}

// pmin() and pmax(): `b_wins` compares two values that are both present.
template <class T>
inline T extreme(T a, T b, bool b_wins) {
  return is_missing(b) || (!is_missing(a) && b_wins) ? b : a;
}

template <class T>
inline T extreme_present(T a, T b, bool b_wins) {
  return is_missing(a) || (!is_missing(b) && b_wins) ? b : a;
}

template <class T>
inline T sign(T x) {
  return x == 0 ? T(0) : (is_missing(x) ? x : T(x > 0 ? 1 : -1));
}

template <class T>
CUARRAY_OUTLINED T general_power(T x, T y) {
  if (x == 1 || y == 0) {
    return 1;
  }
  if (is_missing(x) || is_missing(y)) {
    return led_by(x, x + y);
  }
  if (x == 0) {
    return y > 0 ? T(0) : T(infinity());
  }
  if (x < 0 && (isinf(y) || y != floor(y))) {
    return T(not_a_number());
  }
  return isinf(x) && y < 0 ? T(0) : real_power(x, y);
}

template <class T>
inline T power(T x, T y) {
  return y == 2 ? x * x : general_power(x, y);
}

inline double logarithm(double x, double base) {
  if (is_missing(x) || is_missing(base)) {
    return is_na(x) || is_na(base) ? na<double>() : not_a_number();
  }
  if (base == 10) {
    return real_log10(x);
  }
  return base == 2 ? real_log2(x) : log(x) / log(base);
}

template <class T>
inline T angle(T y, T x) {
  if (is_missing(y) || is_missing(x)) {
    return is_na(y) || is_na(x) ? na<T>() : T(not_a_number());
  }
  return atan2(y, x);
}

}  // namespace cuarray::scalar

#endif

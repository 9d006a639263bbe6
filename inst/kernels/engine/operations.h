// The table of scalar operations, behind the CPU back end, the generated kernels and the tests.
#ifndef CUARRAY_KERNELS_ENGINE_OPERATIONS_H
#define CUARRAY_KERNELS_ENGINE_OPERATIONS_H

#include "math/arithmetic.h"
#include "math/complex_math.h"
#include "math/exponential.h"
#include "math/packing.h"
#include "math/rounding.h"
#include "math/special.h"
#include "math/values.h"

// X(identifier, name in R, number of operands, integer form, real form, complex form)
//
// The operands `a` and `b` have been brought to one type. The real form serves double and float.
// A form's C++ type is the result's type. Integers without a form of their own become doubles;
// any other missing form is an error.
// clang-format off
#define CUARRAY_OPERATIONS(X) \
  X(add, "+", 2, checked(a, b, 0LL + a + b), led_by(a, a + b), a + b) \
  X(subtract, "-", 2, checked(a, b, 0LL + a - b), led_by(a, a - b), a - b) \
  X(multiply, "*", 2, checked(a, b, 1LL * a * b), led_by(a, a * b), keeping_na(a, b, a * b)) \
  X(divide, "/", 2, none, led_by(a, a / b), keeping_na(a, b, a / b)) \
  X(power, "^", 2, none, power(a, b), keeping_na(a, b, complex_power(a, b))) \
  X(modulo, "%%", 2, integer_modulo(a, b), real_modulo(widen(a), widen(b)), none) \
  X(quotient, "%/%", 2, integer_quotient(a, b), real_quotient(widen(a), widen(b)), none) \
  X(negate, "negate", 1, checked(a, a, 0LL - a), -a, -a) \
  X(equal, "==", 2, compared(a, b, a == b), compared(a, b, a == b), compared(a, b, a == b)) \
  X(unequal, "!=", 2, compared(a, b, a != b), compared(a, b, a != b), compared(a, b, !(a == b))) \
  X(less, "<", 2, compared(a, b, a < b), compared(a, b, a < b), none) \
  X(greater, ">", 2, compared(a, b, a > b), compared(a, b, a > b), none) \
  X(at_most, "<=", 2, compared(a, b, a <= b), compared(a, b, a <= b), none) \
  X(at_least, ">=", 2, compared(a, b, a >= b), compared(a, b, a >= b), none) \
  X(both, "&", 2, logical_and(a, b), none, none) \
  X(either, "|", 2, logical_or(a, b), none, none) \
  X(invert, "!", 1, compared(a, a, a == 0), compared(a, a, a == 0), compared(a, a, a == Complex{})) \
  X(as_logical, "as.logical", 1, compared(a, a, a != 0), compared(a, a, a != 0), \
    compared(a, a, !(a == Complex{}))) \
  X(is_na, "is.na", 1, truth(is_missing(a)), truth(is_missing(a)), truth(is_missing(a))) \
  X(is_nan, "is.nan", 1, truth(false), truth(is_missing(a) && !is_na(a)), \
    truth((is_missing(a.re) && !is_na(a.re)) || (is_missing(a.im) && !is_na(a.im)))) \
  X(is_finite, "is.finite", 1, truth(!is_missing(a)), truth(isfinite(a)), truth(is_finite(a))) \
  X(is_infinite, "is.infinite", 1, truth(false), truth(isinf(a)), truth(is_infinite(a))) \
  X(pmin, "pmin", 2, extreme(a, b, b < a), extreme(a, b, b < a), none) \
  X(pmax, "pmax", 2, extreme(a, b, b > a), extreme(a, b, b > a), none) \
  X(pmin_present, "pmin.na.rm", 2, extreme_present(a, b, b < a), extreme_present(a, b, b < a), none) \
  X(pmax_present, "pmax.na.rm", 2, extreme_present(a, b, b > a), extreme_present(a, b, b > a), none) \
  X(int8_in, "int8 in", 2, field_of<signed char>(a, b), none, none) \
  X(uint8_in, "uint8 in", 2, field_of<unsigned char>(a, b), none, none) \
  X(int16_in, "int16 in", 2, field_of<short>(a, b), none, none) \
  X(uint16_in, "uint16 in", 2, field_of<unsigned short>(a, b), none, none) \
  X(push_8, "push 8", 2, pushed<8>(a, b), none, none) \
  X(push_16, "push 16", 2, pushed<16>(a, b), none, none) \
  X(rotate, "rotate left", 2, rotated_left(a, b), none, none) \
  X(join_words, "join words", 2, joined_words(a, b), none, none) \
  X(word_in, "word in", 2, none, word_in(a, b), none) \
  X(signed_value, "signed value", 1, none, signed_value(a), none) \
  X(unsigned_value, "unsigned value", 1, 1.0 * static_cast<unsigned>(a), unsigned_value(a), none) \
  X(integer_bits, "integer bits", 1, none, integer_bits(a), none) \
  X(abs, "abs", 1, checked(a, a, a < 0 ? 0LL - a : a), fabs(a), modulus(a)) \
  X(sign, "sign", 1, none, sign(a), none) \
  X(floor, "floor", 1, none, floor(a), none) \
  X(ceiling, "ceiling", 1, none, ceil(a), none) \
  X(trunc, "trunc", 1, none, trunc(a), none) \
  X(round, "round", 2, none, round_to_decimals(widen(a), widen(b)), complex_round(a, b.re)) \
  X(signif, "signif", 2, none, round_to_significant(widen(a), widen(b)), complex_signif(a, b.re)) \
  X(sqrt, "sqrt", 1, none, sqrt(a), unless_na(a, complex_sqrt(a))) \
  X(exp, "exp", 1, none, exponential(a), unless_na(a, complex_exp(a))) \
  X(expm1, "expm1", 1, none, expm1(a), none) \
  X(log, "log", 1, none, log(a), unless_na(a, complex_log(a))) \
  X(log_base, "logb", 2, none, logarithm(widen(a), widen(b)), \
    keeping_na(a, b, complex_log(a) / complex_log(b))) \
  X(log2, "log2", 1, none, real_log2(a), keeping_na(a, a, complex_log(a) / complex_log({2, 0}))) \
  X(log10, "log10", 1, none, real_log10(a), \
    keeping_na(a, a, complex_log(a) / complex_log({10, 0}))) \
  X(log1p, "log1p", 1, none, log_one_plus(a), none) \
  X(cos, "cos", 1, none, cos(a), unless_na(a, complex_cosh(times_i(a)))) \
  X(sin, "sin", 1, none, sin(a), unless_na(a, over_i(complex_sinh(times_i(a))))) \
  X(tan, "tan", 1, none, tan(a), unless_na(a, over_i(complex_tanh(times_i(a))))) \
  X(acos, "acos", 1, none, acos(a), unless_na(a, complex_acos(a))) \
  X(asin, "asin", 1, none, asin(a), unless_na(a, complex_asin(a))) \
  X(atan, "atan", 1, none, atan(a), unless_na(a, complex_atan(a))) \
  X(atan2, "atan2", 2, none, angle(a, b), keeping_na(a, b, complex_atan2(a, b))) \
  X(cosh, "cosh", 1, none, cosh(a), unless_na(a, complex_cosh(a))) \
  X(sinh, "sinh", 1, none, sinh(a), unless_na(a, complex_sinh(a))) \
  X(tanh, "tanh", 1, none, tanh(a), unless_na(a, complex_tanh(a))) \
  X(acosh, "acosh", 1, none, acosh(a), unless_na(a, complex_acosh(a))) \
  X(asinh, "asinh", 1, none, asinh(a), unless_na(a, complex_asinh(a))) \
  X(atanh, "atanh", 1, none, atanh(a), unless_na(a, complex_atanh(a))) \
  X(cospi, "cospi", 1, none, cos_pi(widen(a)), none) \
  X(sinpi, "sinpi", 1, none, sin_pi(widen(a)), none) \
  X(tanpi, "tanpi", 1, none, tan_pi(widen(a)), none) \
  X(gamma, "gamma", 1, none, gamma_function(widen(a)), none) \
  X(c_gamma, "C tgamma", 1, none, a == 0 ? 1 / widen(a) : gamma_function(widen(a)), none) \
  X(c_power, "C pow", 2, none, real_power(a, b), none) \
  X(lgamma, "lgamma", 1, none, log_gamma(widen(a)), none) \
  X(digamma, "digamma", 1, none, digamma(widen(a)), none) \
  X(trigamma, "trigamma", 1, none, trigamma(widen(a)), none) \
  X(real_part, "Re", 1, none, a, a.re) \
  X(imaginary_part, "Im", 1, none, 0.0, a.im) \
  X(modulus, "Mod", 1, none, fabs(a), modulus(a)) \
  X(argument, "Arg", 1, none, is_missing(a) ? widen(a) : (a < 0 ? kPi : 0), argument(a)) \
  X(conjugate, "Conj", 1, none, a, (Complex{a.re, -a.im}))
// clang-format on

namespace cuarray::scalar {

// The forms are templates so that a kernel pays to compile only those that it uses.
#define CUARRAY_FORM(name, expression)                           \
  template <class T>                                             \
  static auto name([[maybe_unused]] T a, [[maybe_unused]] T b) { \
    [[maybe_unused]] const Undefined none{};                     \
    return (expression);                                         \
  }
#define CUARRAY_DEFINE(id, name, arity, of_integers, of_reals, of_complex) \
  struct op_##id {                                                         \
    CUARRAY_FORM(integer, of_integers)                                     \
    CUARRAY_FORM(real, of_reals)                                           \
    CUARRAY_FORM(complex, of_complex)                                      \
  };
CUARRAY_OPERATIONS(CUARRAY_DEFINE)
#undef CUARRAY_DEFINE
#undef CUARRAY_FORM

inline Logical narrow(Logical x) { return x; }
inline Undefined narrow(Undefined x) { return x; }

// A GPU's float arithmetic turns every NaN into the same one, so NA is put back by hand.
template <class Result>
inline auto as_single(Result result, float /*a*/, float /*b*/) {
  return narrow(result);
}
inline float as_single(float result, float a, float b) {
  return is_missing(result) && (is_na(a) || is_na(b)) ? na<float>() : result;
}

// An operation of one operand is given that operand twice.
template <class Op>
inline auto apply(int a, int b) {
  return Op::integer(a, b);
}
template <class Op>
inline auto apply(double a, double b) {
  return Op::real(a, b);
}
template <class Op>
inline auto apply(float a, float b) {
  return as_single(Op::real(a, b), a, b);
}
template <class Op>
inline auto apply(Complex a, Complex b) {
  return Op::complex(a, b);
}
template <class Op>
inline auto apply(CFloat a, CFloat b) {
  return narrow(Op::complex(widen(a), widen(b)));
}

template <class T>
inline T stored(T x) {
  return x;
}
inline int stored(Logical x) { return x.value; }

}  // namespace cuarray::scalar

#endif

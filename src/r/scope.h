// The state of with_gpu(). R may jump out of any function of r/scope*.cpp, so none of them owns an
// object with a destructor while it evaluates R code.
#pragma once

#include <cmath>
#include <cstdint>

#include "r/bridge.h"

namespace cuarray::r {

struct Scope {
  // The fewest elements worth moving. It is 0 outside with_gpu().
  double min_size = 0;
  // Whether model fits go to the device at any size.
  bool moves_all_fits = false;
  std::uintptr_t stack_start = 0;
  // The calls that were followed, and how many times that paid. These take the place of a clock,
  // so that a program runs the same way every time.
  std::uint64_t steps = 0;
  std::uint64_t gains = 0;
  std::uint64_t declines = 0;
  // Whether any call was large enough for the device.
  bool has_met_arrays = false;
  // The call that is about to be followed, if nothing will use its value.
  SEXP statement = nullptr;
  // How much further than usual it pays to read code, to save making an upload again.
  int scan_credit = 0;
};

Scope& scope();

// Data or a count of this size can give rise to a large array.
inline double seed_size(double min_size) { return std::sqrt(min_size); }

enum class Author : std::uint8_t { user, package, r, cuarray };

// Whose code runs in this environment.
Author author_of(SEXP env);

// What the table of functions says of a primitive, or of the body of one of R's closures.
struct Interception {
  // What makes the call worth offering to the device.
  enum Trigger : std::uint8_t { large_operand, seed, subscripts, fit, draw, on_tape };

  SEXP name;
  Trigger trigger;
  // A closure's arguments that choose the device, in the order in which R evaluates them.
  SEXP operands;
  // The rest of those that its method needs.
  SEXP others;
};

const Interception* interception_of(SEXP primitive_or_body);

// Whether code is a mask's own first step, in which there is nothing to follow.
bool is_guard(SEXP code);

// Whether a closure only runs other code, as eval(), do.call() and callNextMethod() do.
bool is_evaluator(SEXP closure);

// Calls one of the package's R functions on a pairlist of values.
SEXP ask_r(const char* name, SEXP values);

// Code whose value is x.
SEXP quoted(SEXP x);

inline std::uint64_t mixed(std::uint64_t digest, std::uint64_t part) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  return ((digest ^ digest >> 29) + part) * kOdd;
}

inline SEXP kept(SEXP x) {
  R_PreserveObject(x);
  return x;
}

}  // namespace cuarray::r

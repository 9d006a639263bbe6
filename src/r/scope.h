// The state of with_gpu(). R may jump out of any function of r/scope*.cpp, so none of them owns an
// object with a destructor while it evaluates R code.
#pragma once

#include <cstdint>

#include "r/bridge.h"

namespace cuarray::r {

struct Scope {
  // The fewest elements worth moving. It is 0 outside with_gpu().
  double min_size = 0;
  // Data or a count of this size can give rise to a large array.
  double seed_size = 0;
  // Whether model fits go to the device at any size.
  bool moves_all_fits = false;
  std::uintptr_t stack_start = 0;
  // The calls that were followed, and how many times that paid. These take the place of a clock,
  // so that a program runs the same way every time.
  std::uint64_t steps = 0;
  std::uint64_t gains = 0;
  std::uint64_t declines = 0;
};

Scope& scope();

enum class Author : std::uint8_t { user, package, r, cuarray };

// Whose code runs in this environment.
Author author_of(SEXP env);

// What the table of functions says of a primitive, or of the body of one of R's closures.
struct Interception {
  // What makes the call worth offering to the device.
  enum Trigger : std::uint8_t { large_operand, seed, subscripts, fit };

  SEXP name;
  Trigger trigger;
  // A closure's arguments that choose the device, in the order in which R evaluates them.
  SEXP operands;
  // The rest of those that its method needs.
  SEXP others;
};

const Interception* interception_of(SEXP primitive_or_body);

// Whether a closure only evaluates the code that it is given, as eval() and do.call() do.
bool is_evaluator(SEXP closure);

// Calls one of the package's R functions on a pairlist of values.
SEXP ask_r(const char* name, SEXP values);

// Code whose value is x.
SEXP quoted(SEXP x);

// Base R's own function.
inline SEXP base_function(const char* name) { return Rf_findFun(Rf_install(name), R_BaseEnv); }

inline SEXP kept(SEXP x) {
  R_PreserveObject(x);
  return x;
}

}  // namespace cuarray::r

// What a piece of code can reach through the variables that it names. Nothing is evaluated.
#pragma once

#include <cstdint>

#include "r/bridge.h"

namespace cuarray::r {

// A seed is what could lead to large data: a long vector, a large count, or something that cannot
// be looked into.
enum class Sight : std::uint8_t { nothing, seed, large };

bool is_numbers(SEXP x);
bool is_large(SEXP x);
// Whether an object's methods are R's or ours.
bool has_class_of_r(SEXP x);

Sight sight_of(SEXP code, SEXP env);

// It is the same for code that names the same things, of about the same sizes. It is 0 if one is
// large, or is a file, or cannot be looked into.
std::uint64_t small_problem_digest(SEXP code, SEXP env, double min_size);

// Whether running it could reach another package's compiled code, which may write to any vector.
bool may_write_in_place(SEXP code, SEXP env);

bool is_foreign_interface(SEXP function);

// Whether the primitive `name` would call a method for x.
bool dispatches(SEXP name, SEXP x, SEXP env);

}  // namespace cuarray::r

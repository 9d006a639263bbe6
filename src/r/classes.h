// The class attribute of an array, and which of our classes an R object has.
//
// An array's classes are a leaf such as "gpuArray_matrix", then "gpuArray", and then the implicit
// classes of its plain form. S4 dispatch reads only the first, which is why there are leaves.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

// Whether these are an array's classes and no others. "gpuArray" alone counts.
bool is_array_class(SEXP classes);
inline bool has_array_class(SEXP x) { return is_array_class(Rf_getAttrib(x, R_ClassSymbol)); }

bool is_sparse(SEXP x);

// These may raise an R error.
SEXP with_array_class(SEXP fresh);
SEXP without_class(SEXP fresh);

}  // namespace cuarray::r

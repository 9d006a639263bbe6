// How arrays are serialised. Those of R's own types are written as plain vectors.
//
// Format 1 of a float or cfloat array is list(1L, type, bits), where `bits` is an integer vector
// with the IEEE bits of each float.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

// The ALTREP methods.
SEXP saved_state(SEXP own_vector);
SEXP from_saved_state(SEXP altrep_class, SEXP state);

}  // namespace cuarray::r

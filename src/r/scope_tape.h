// What the scope does otherwise while the tape records. There arrays stand for plain numbers, which
// code must neither tell apart nor read on the host.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

// Changes the first of a primitive's values to that end. It gives the primitive's result if that is
// the value itself, and otherwise null.
SEXP prepare_for_tape(SEXP name, SEXP values);

// The closure to follow for a call with this head.
SEXP closure_for_tape(SEXP closure, SEXP head);

}  // namespace cuarray::r

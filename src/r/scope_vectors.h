// The data that with_gpu() has on the device.
//
// A result is a vector of ours with no class, so whatever looks at it sees plain data, and whatever
// reads it gets a host copy. When the scope ends, that copy is all that it keeps.
#pragma once

#include "r/bridge.h"

namespace cuarray::r {

// Whether x is such a vector, and no host code has read all of it yet.
bool is_only_on_device(SEXP x);

// Whether another small read of x should be left to the device, which costs a wait each time.
bool takes_small_read(SEXP x);

// An ordinary vector like x, for R's byte code to loop over; or x, if it is not the scope's.
SEXP as_ordinary_vector(SEXP x);

// Large plain operands stay on the device for their next use, until something may have changed
// them.
bool has_uploads();
void forget_uploads();

// A child cannot reach the device, so vectors come to the host before a fork.
void watch_for_scope_forks();

}  // namespace cuarray::r

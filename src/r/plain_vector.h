// The host vectors that as_host() returns.
#pragma once

#include "core/base/dtype.h"
#include "r/bridge.h"

namespace cuarray::r {

void register_plain_vectors(DllInfo* dll);

// Its elements are not set.
SEXP new_plain_vector(DType type, Length length);

}  // namespace cuarray::r

// Host code reading and writing an array through R's API, from any thread.
#pragma once

#include "core/graph/node.h"
#include "r/bridge.h"

namespace cuarray::r {

bool is_r_thread();

// Reading up to this many elements of an array is not an implicit download.
constexpr Length kFewElements = 4;

// The ALTREP data-pointer method.
void* host_pointer(SEXP own_vector, Rboolean writable);

// One element of a vector that has no host copy yet.
const void* host_element(SEXP own_vector, Length offset, std::size_t element_size);

// The vector's values, with whatever host code has written to it. Not for ALTREP methods.
const NodePtr& current_values(SEXP own_vector);

}  // namespace cuarray::r

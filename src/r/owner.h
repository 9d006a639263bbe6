// The external pointer that owns an Array.
//
// A pointer with a finalizer outlives a collection. In a loop of small steps such survivors scatter
// R's free list, until each allocation misses the cache and a step takes twice as long. So where R
// allows it, the pointer holds a vector with an allocator of ours, which hears when that is freed.
#pragma once

#include "r/array.h"
#include "r/bridge.h"

namespace cuarray::r {

// With `is_prompt`, the array is deleted right after the collection that finds it dead. It may
// raise an R error.
SEXP new_owner(const NodePtr& node, bool is_prompt);

// Deletes the others that have died. The collector may run at any allocation, in the middle of our
// work, so it only lists them.
void delete_dead_arrays() noexcept;

}  // namespace cuarray::r

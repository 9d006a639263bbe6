// gpuBuffer objects. The list in their cell is one of
//
//   list(1L, values)               an array of the element type, which is int32 for integers
//   list(2L, words, type, count)   an integer array that holds `count` elements of a packed type
//   list(2L, cell, offset, count)  a view into a cell of either other kind
//
// Nothing else may keep the array, because its values change.
#pragma once

#include <array>

#include "core/buffers/buffer.h"
#include "r/bridge.h"

namespace cuarray::r {

using Extents = std::array<Length, 2>;

bool is_buffer(SEXP x);
Extents extents_of(SEXP buffer);
// Throws a fault unless x is a sound gpuBuffer. The result is valid until R code next runs.
Buffer buffer_of(SEXP x);

// Its contents are not set.
SEXP new_buffer(BufferType type, Extents extents);
SEXP new_view(SEXP buffer, Extents extents, Length offset);

// Leaves the buffer's whole memory to its copies and views, for code that writes through pointers.
// No later call moves it, until something reads it again.
void make_exclusive(const Buffer& buffer);

// The values of a buffer, an integer64 vector or an operand, until the next write to a buffer.
BufferValues source_of(SEXP x);
// The same as R's numbers. It warns if 64-bit integers may have been rounded.
NodePtr numbers_of(const BufferValues& elements);

}  // namespace cuarray::r

// R values as nodes.
#pragma once

#include <vector>

#include "core/graph/node.h"
#include "r/bridge.h"

namespace cuarray::r {

// Whether x is a logical, integer, double or complex vector with no class but gpuArray.
bool is_operand(SEXP x);

DType operand_type(SEXP x);

// The elements of a host vector.
const void* host_data(SEXP x);

// The values of x. Host data is uploaded, except that one number becomes a kernel argument.
NodePtr operand(SEXP x);
// Host data is uploaded whatever its length.
NodePtr resident(SEXP x);

// Several operands of one operation. A plain R scalar takes the precision of float arrays.
std::vector<NodePtr> operands(const std::vector<SEXP>& values);

// Whether x is an array whose uses the tape records.
bool is_recorded(SEXP x);

// Whether x holds 64-bit integers as doubles, or sums and products of those, which must not round.
bool holds_exact_integers(SEXP x);

// Whether two `dim` attributes have the same extents.
bool same_shape(SEXP a, SEXP b);

std::vector<SEXP> elements_of(SEXP list);

// R gives a key as 16-bit pieces, the highest first.
inline std::uint64_t random_key(const std::vector<double>& pieces) {
  std::uint64_t key = 0;
  for (const double piece : pieces) {
    key = key << 16 | static_cast<std::uint64_t>(piece);
  }
  return key;
}

// Whether x is on the device. The vectors of with_gpu() pass for plain data.
bool is_resident(SEXP x);

}  // namespace cuarray::r

// Matrix products.
#pragma once

#include "core/graph/node.h"

namespace cuarray {

// A node read as a column-major matrix, and whether the product takes its transpose.
struct Factor {
  NodePtr values;
  Length rows;
  Length columns;
  bool transposed;
};

// The shapes must conform. Integers give doubles.
NodePtr multiply(const Factor& left, const Factor& right);

}  // namespace cuarray

// Matrix products.
#pragma once

#include "core/graph/node.h"

namespace cuarray {

// A node read as a column-major matrix, and whether the product takes its transpose.
struct ProductOperand {
  NodePtr values;
  Length rows;
  Length columns;
  bool transposed;
};

// The shapes must conform. Integers give doubles.
NodePtr multiply(const ProductOperand& left, const ProductOperand& right);

}  // namespace cuarray

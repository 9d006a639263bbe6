// Estimates of how near a matrix is to a singular one.
#pragma once

#include <vector>

#include "core/algebra/dense.h"

namespace cuarray {

// A lower bound on the 1-norm of the inverse of a product of triangles, or on its infinity-norm.
// It is seldom far below. `shape` gives their type and order.
double inverse_norm_estimate(std::vector<Triangle> factors, const MatrixRef& shape,
                             bool infinity_norm);

// Numbers in [-1, 1] that follow no pattern that data might share.
NodePtr pseudo_random_probe(Length length);

}  // namespace cuarray

// The cross-product of a tall matrix with itself, which lies under regression, covariance and PCA.
#pragma once

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

// Whether this card has the kernel, and it pays for a matrix of this shape.
bool is_tall(Length rows, Length columns, const Device& device);

// False, with nothing done, for another kind of product or of card.
bool multiply_if_tall(const MatrixProduct& product, const Device& device);

}  // namespace cuarray::cuda

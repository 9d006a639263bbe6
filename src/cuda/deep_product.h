// Products in single precision with so many terms that one running sum would lose its digits.
#pragma once

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

// Gives false, and does nothing, for any other product.
bool multiply_if_deep(const MatrixProduct& product, const Device& device);

}  // namespace cuarray::cuda

// Products so small that cuBLAS takes longer to choose a kernel than the card takes to run it.
#pragma once

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

bool is_small(const MatrixProduct& product);

// Gives false, and does nothing, for any other product.
bool multiply_if_small(const MatrixProduct& product, const Device& device);

}  // namespace cuarray::cuda

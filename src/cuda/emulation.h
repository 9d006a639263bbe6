// Products of doubles on the integer tensor cores, for cards whose own doubles are slow.
#pragma once

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

// Whether this cuBLAS can do that on such a card.
bool can_emulate(int capability);

// Whether multiply_if_emulated() would try.
bool is_emulated(const MatrixProduct& product, const Device& device);

// It leaves a symmetric product's lower triangle undone. It is false if there is no room for the
// workspace.
bool multiply_if_emulated(const MatrixProduct& product, const Device& device);

}  // namespace cuarray::cuda

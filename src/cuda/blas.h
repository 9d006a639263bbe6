// Matrix products through cuBLAS.
#pragma once

#include "core/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

void multiply(const MatrixProduct& product, const Device& device);

}  // namespace cuarray::cuda

// Matrix products through the BLAS that R uses.
#pragma once

#include "core/backend.h"

namespace cuarray::cpu {

void multiply(const MatrixProduct& product);

}  // namespace cuarray::cpu

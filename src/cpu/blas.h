// Matrix products through the BLAS that R uses.
#pragma once

#include "core/runtime/backend.h"

namespace cuarray::cpu {

void multiply(const MatrixProduct& product);
bool supports_row_weights(Length rows, Length columns);
void run_blas(const BlasCall& call);

// Throws a shape fault for a size that R's BLAS cannot take.
int blas_size(Length size);

}  // namespace cuarray::cpu

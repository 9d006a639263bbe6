// Matrix products and triangular solves through cuBLAS.
#pragma once

#include <cublas_v2.h>

#include "core/algebra/backend.h"
#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

void multiply(const MatrixProduct& product, const Device& device);
// Of a symmetric product, this may write only the upper triangle.
void multiply_in_cublas(const MatrixProduct& product, const Device& device);
void solve_triangular(const Triangle& a, const MatrixRef& b, const Device& device);
void run_blas(const BlasCall& call, const Device& device);

struct Tile {
  Length side;
  Length depth;
};

// As multiply_in_cublas(), with a general product for each tile.
void multiply_in_tiles(const MatrixProduct& product, Tile tile, cublasHandle_t handle);

}  // namespace cuarray::cuda

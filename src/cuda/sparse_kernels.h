// The source of the passes over sparse matrices. It needs no GPU.
#pragma once

#include <vector>

#include "cuda/compiler.h"

namespace cuarray::cuda {

// Each pass for doubles.
std::vector<Source> sparse_sources();

}  // namespace cuarray::cuda

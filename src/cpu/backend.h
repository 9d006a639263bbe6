// The back end that is always built: host memory, OpenMP threads and R's BLAS.
#pragma once

#include <memory>

#include "core/runtime/backend.h"

namespace cuarray::cpu {

std::unique_ptr<Backend> start();

}  // namespace cuarray::cpu

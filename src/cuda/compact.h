// Finds the positions that a mask selects, through CUB.
#pragma once

#include "core/base/dtype.h"
#include "cuda/device.h"

namespace cuarray::cuda {

void find_nonzero(const int* mask, Length length, void* out, const Device& device);

}  // namespace cuarray::cuda

// Turns the work that is queued on the stream into a CUDA graph.
#pragma once

#include <functional>

#include "cuda/device.h"

namespace cuarray::cuda {

// As Backend::capture().
std::function<void()> capture(const std::function<void()>& work, const Device& device);

}  // namespace cuarray::cuda

// Loads a generated kernel, and chooses its grid at each launch.
#pragma once

#include <memory>

#include "core/runtime/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

class LoadedCode;

// The kernel that runs any other from its bytecode.
LoadedCode& interpreter(const Device& device);

std::unique_ptr<Executable> make_executable(const Kernel& kernel, const Device& device);

}  // namespace cuarray::cuda

// Compiles generated source with NVRTC, through the cache on disk. It needs no GPU.
#pragma once

#include <string>

namespace cuarray::cuda {

// Code that the driver can load for a compute capability such as 90.
std::string compile_source(const std::string& source, int capability);

}  // namespace cuarray::cuda

// Compiles generated source with NVRTC, through the cache on disk. It needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "core/fusion/kernel.h"

namespace cuarray::cuda {

// Code that the driver can load for a compute capability such as 90.
std::string compile_source(const std::string& source, int capability);
std::string compile_kernel(const Kernel& kernel, int capability);

struct NamedCode {
  std::string code;
  std::vector<std::string> symbols;
};

// A user's whole source file, with the symbols of the kernels that C++ calls `names`.
NamedCode compile_module(const std::string& source, const std::vector<std::string>& names,
                         int capability, bool allows_fma);

}  // namespace cuarray::cuda

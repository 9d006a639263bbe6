// Whole CUDA C++ kernels of the user's. A build without the CUDA Toolkit refuses them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/base/dtype.h"

namespace cuarray::cuda {

struct Module {
  std::string source;
  // As C++ names them: `saxpy`, or `tools::scale<float>`.
  std::vector<std::string> kernels;
  bool allows_fma = false;
};

struct ModuleLaunch {
  std::size_t kernel = 0;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  int shared_bytes = 0;
  std::vector<Scalar> arguments;
};

// Each kernel's type, such as "void (int, double const*)". It needs no GPU.
std::vector<std::string> kernel_types(const Module& module, int capability);

// The CUDA back end must be the one that runs.
void launch(const Module& module, ModuleLaunch& work);

}  // namespace cuarray::cuda

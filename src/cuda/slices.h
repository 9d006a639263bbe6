// Compiles and launches slice kernels.
#pragma once

#include <memory>

#include "core/fusion/slice_program.h"

namespace cuarray::cuda {

// Null if the program has too many arguments.
std::unique_ptr<SliceExecutable> compile_slices(const SliceProgram& program);

}  // namespace cuarray::cuda

// The CUDA back end. A build without the CUDA Toolkit links absent.cpp in its place.
#pragma once

#include <memory>
#include <string>

#include "core/runtime/backend.h"

namespace cuarray {
struct BatchTask;
}

namespace cuarray::cuda {

bool is_built();
int count_devices();

// Throws a device fault that says why, if there is no usable GPU.
std::unique_ptr<Backend> start();

// Fills the cache with the kernels that are installed with the package.
void prebuild();
// Waits for what is being compiled beside R.
void finish_compiling();

// Compiles a kernel for a compute capability without running it.
void compile_only(const Kernel& kernel, int capability);
void compile_only(const BatchTask& task, int capability);
void compile_only(const SliceProgram& program, int capability);
// The same for all the passes over sparse matrices of one type.
void compile_sparse_passes(DType type, int capability);

}  // namespace cuarray::cuda

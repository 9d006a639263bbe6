// The run-time kernels for batches: their source, and their grids. Planning needs no GPU.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/batch/backend.h"
#include "cuda/compiler.h"

namespace cuarray::cuda {

constexpr int kLargestInRegisters = 32;

struct BatchKernel {
  std::string source;
  // Of a kernel for more sizes, which takes the same grid and gives the same bits. It may be empty.
  std::string general_source;
  Length blocks;
  int threads;
  Length shared_bytes = 0;
  batch::Teams teams{};
  // What `teams.workspaces` must point to, if they are not in shared memory.
  Length workspace_bytes = 0;
};

// A kernel for the sizes at hand, if there is one for the task.
std::optional<BatchKernel> register_kernel(const BatchTask& task);

// `operation` is a name in batch/operations.h or batch/teams.cuh.
BatchKernel team_kernel(const BatchTask& task, const char* operation, Length max_shared_bytes);

// The general kernels for doubles.
std::vector<Source> general_batch_sources();

}  // namespace cuarray::cuda

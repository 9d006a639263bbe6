// The run-time kernels for batches: their source, and their grids. Planning needs no GPU.
#pragma once

#include <optional>
#include <string>

#include "core/batch/backend.h"

namespace cuarray::cuda {

constexpr int kLargestInRegisters = 32;

struct BatchKernel {
  std::string source;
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

}  // namespace cuarray::cuda

// What the two halves of the CUDA back end's batches share.
#pragma once

#include "core/batch/backend.h"
#include "cuda/device.h"

namespace cuarray::cuda {

// `operation` is a name in batch/operations.h or batch/teams.cuh.
void run_in_teams(const BatchTask& task, const char* operation, const Device& device);

// For uniform slices. False if neither cuBLAS nor cuSOLVER has a batched form of the task.
bool run_in_library(const BatchTask& task, const Device& device);

}  // namespace cuarray::cuda

#include "cuda/batch.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/memory/pool.h"
#include "core/runtime/runtime.h"
#include "cuda/areas.h"
#include "cuda/backend.h"
#include "cuda/batch_kernels.h"
#include "cuda/compiler.h"
#include "cuda/loaded_code.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// Mixed sizes take one launch for each of these classes of extent that has members.
constexpr std::array kClassEnds{4, 8, 16, kLargestInRegisters, 128, scalar::kMaxInt};
// A kernel's own shared variables need less than this.
constexpr int kStaticSharedBytes = 1024;
// What every card has for a block.
constexpr Length kLeastSharedBytes = Length{47} << 10;

int max_shared_bytes() {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, settings().device),
        "describing a device");
  return bytes - kStaticSharedBytes;
}

struct Loaded {
  Loaded(const BatchKernel& kernel, const Device& device)
      : code(compile_source(kernel.source, device.capability)), entry(code.kernel("entry")) {
    if (kernel.teams.size > 0) {
      check(cudaKernelSetAttributeForDevice(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            max_shared_bytes(), settings().device),
            "loading a kernel");
    }
  }

  LoadedCode code;
  cudaKernel_t entry;
};

cudaKernel_t entry_of(const BatchKernel& kernel, const Device& device) {
  static auto& known = *new std::unordered_map<std::string, Loaded>;
  return known.try_emplace(kernel.source, kernel, device).first->second.entry;
}

void start(BatchKernel kernel, batch::Job job, const Device& device) {
  const Storage workspaces(kernel.workspace_bytes);
  kernel.teams.workspaces = static_cast<char*>(workspaces.data());
  std::array<void*, 2> parameters{&job, &kernel.teams};
  check(
      cudaLaunchKernel(entry_of(kernel, device), dim3(static_cast<unsigned>(kernel.blocks)),
                       dim3(kernel.threads), parameters.data(), kernel.shared_bytes, device.stream),
      "launching a kernel");
}

template <class Visit>
void for_each_class(const BatchTask& task, Visit visit) {
  BatchTask part = task;
  for (const int end : kClassEnds) {
    part.job.largest = std::min(end, task.job.largest);
    if (part.job.smallest <= part.job.largest) {
      visit(part);
      if (part.job.largest == task.job.largest) {
        return;
      }
      part.job.smallest = end + 1;
    }
  }
}

class CudaBatches final : public BatchBackend {
 public:
  explicit CudaBatches(const Device& device) : device_(device) {}

  void run(const BatchTask& task) override {
    const bool large = task.is_uniform() && task.job.largest > kLargestInRegisters;
    if (large && !task.job.only_doubtful && run_in_library(task, device_)) {
      return;
    }
    for_each_class(task, [this](const BatchTask& part) {
      if (auto kernel = register_kernel(part)) {
        start(std::move(*kernel), part.job, device_);
      } else {
        run_in_teams(part, batch_op_name(part.op), device_);
      }
    });
  }

 private:
  Device device_;
};

}  // namespace

void run_in_teams(const BatchTask& task, const char* operation, const Device& device) {
  static const int shared_bytes = max_shared_bytes();
  start(team_kernel(task, operation, shared_bytes), task.job, device);
}

BatchBackend& batches(const Device& device) {
  static CudaBatches routines(device);
  return routines;
}

void compile_only(const BatchTask& task, int capability) {
  for_each_class(task, [capability](const BatchTask& part) {
    if (const auto kernel = register_kernel(part)) {
      compile_source(kernel->source, capability);
    }
    compile_source(team_kernel(part, batch_op_name(part.op), kLeastSharedBytes).source, capability);
  });
  if (task.job.largest > kLargestInRegisters) {
    for (const char* helper : {"Audit", "RightSides", "PivotProduct", "FiniteCopy"}) {
      compile_source(team_kernel(task, helper, kLeastSharedBytes).source, capability);
    }
  }
}

}  // namespace cuarray::cuda

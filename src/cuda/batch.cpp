#include "cuda/batch.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/memory/pool.h"
#include "core/runtime/runtime.h"
#include "cuda/areas.h"
#include "cuda/backend.h"
#include "cuda/batch_kernels.h"
#include "cuda/compiler.h"
#include "cuda/launch.h"
#include "cuda/loaded_code.h"
#include "cuda/pieces.h"
#include "cuda/status.h"

namespace cuarray::cuda {
namespace {

// Mixed sizes take one launch for each of these classes of extent that has members.
constexpr std::array kClassEnds{4, 8, 16, kLargestInRegisters, 128, scalar::kMaxInt};
// A kernel's own shared variables need less than this.
constexpr int kStaticSharedBytes = 1024;
// What a general kernel loses on one element of a matrix.
constexpr double kSecondsLostOnElement = 1e-10;
// What every card has for a block.
constexpr Length kLeastSharedBytes = Length{47} << 10;

int max_shared_bytes() {
  static int bytes = 0;
  if (bytes == 0) {
    check(
        cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, settings().device),
        "describing a device");
  }
  return bytes - kStaticSharedBytes;
}

struct Loaded {
  Loaded(const std::string& source, const Device& device) : code({source}, device) {}

  LoadedCode code;
  cudaKernel_t entry = nullptr;
};

// A kernel that has a general form is compiled only if it is used enough.
struct Specialised {
  SpecialisedCode code;
  cudaKernel_t entry = nullptr;
};

Loaded& loaded(const std::string& source, const Device& device) {
  static auto& known = *new std::unordered_map<std::string, Loaded>;
  return known.try_emplace(source, source, device).first->second;
}

cudaKernel_t entry_in(LoadedCode& code, cudaKernel_t& entry, const BatchKernel& kernel) {
  if (entry == nullptr) {
    cudaKernel_t found = code.kernel("entry");
    if (kernel.teams.size > 0) {
      check(cudaKernelSetAttributeForDevice(found, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            max_shared_bytes(), settings().device),
            "loading a kernel");
    }
    entry = found;
  }
  return entry;
}

cudaKernel_t entry_of(const BatchKernel& kernel, const batch::Job& job, const Device& device) {
  const bool has_general = !kernel.general_source.empty();
  Loaded& general = loaded(has_general ? kernel.general_source : kernel.source, device);
  if (has_general) {
    static auto& known = *new std::unordered_map<std::string, Specialised>;
    Specialised& own = known[kernel.source];
    const double elements = static_cast<double>(job.count) * job.largest * job.largest;
    if (LoadedCode* code = own.code.choose([&] { return Source{kernel.source}; }, &general.code,
                                           kSecondsLostOnElement * elements, device)) {
      return entry_in(*code, own.entry, kernel);
    }
  }
  return entry_in(general.code, general.entry, kernel);
}

// Jacobi's sweeps take some tens of times the operations of a factorisation.
double operations_for(const batch::Job& job, BatchOp op) {
  const auto most = [&](const batch::Field& extents) -> double {
    return extents.listed != nullptr ? job.largest : extents.common;
  };
  const double rows = most(job.a.rows);
  const double columns = most(job.a.columns);
  const double third = std::min(rows, columns) + most(job.b.columns);
  return rows * columns * third * (op == BatchOp::Eigen || op == BatchOp::Singular ? 40 : 1);
}

void start(BatchKernel kernel, batch::Job job, BatchOp op, const Device& device) {
  const Storage workspaces(kernel.workspace_bytes);
  kernel.teams.workspaces = static_cast<char*>(workspaces.data());
  std::array<void*, 2> parameters{&job, &kernel.teams};
  cudaKernel_t entry = entry_of(kernel, job, device);
  const Length slices = job.count;
  // A piece fills the card. What fits in memory does not take long in registers.
  const Length run = Length{8} * device.multiprocessors;
  const double operations =
      kernel.teams.size > 0 ? operations_for(job, op) * static_cast<double>(slices) : 0;
  in_pieces(ceil_div(slices, run), operations, false, device, [&](Length first, Length count) {
    job.first = first * run;
    job.count = std::min((first + count) * run, slices);
    launch(entry, static_cast<unsigned>(std::min(kernel.blocks, count * run)), kernel.threads,
           parameters.data(), kernel.shared_bytes, false, device);
  });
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
    std::vector<std::pair<BatchKernel, batch::Job>> launches;
    for_each_class(task, [&](const BatchTask& part) {
      std::optional<BatchKernel> kernel = register_kernel(part);
      if (!kernel) {
        kernel = team_kernel(part, batch_op_name(part.op), max_shared_bytes());
      }
      // The classes' kernels are compiled side by side.
      if (kernel->general_source.empty()) {
        loaded(kernel->source, device_).code.start();
      }
      launches.emplace_back(std::move(*kernel), part.job);
    });
    for (auto& [kernel, job] : launches) {
      start(std::move(kernel), job, task.op, device_);
    }
  }

 private:
  Device device_;
};

}  // namespace

void run_in_teams(const BatchTask& task, const char* operation, const Device& device) {
  start(team_kernel(task, operation, max_shared_bytes()), task.job, BatchOp::Product, device);
}

BatchBackend& batches(const Device& device) {
  static CudaBatches routines(device);
  return routines;
}

void compile_only(const BatchTask& task, int capability) {
  for_each_class(task, [capability](const BatchTask& part) {
    if (const auto kernel = register_kernel(part)) {
      Compilation({kernel->source}, capability).code();
    }
    Compilation({team_kernel(part, batch_op_name(part.op), kLeastSharedBytes).source}, capability)
        .code();
  });
  if (task.job.largest > kLargestInRegisters) {
    for (const char* helper : {"Audit", "RightSides", "PivotProduct", "FiniteCopy"}) {
      Compilation({team_kernel(task, helper, kLeastSharedBytes).source}, capability).code();
    }
  }
}

}  // namespace cuarray::cuda

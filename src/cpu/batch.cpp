#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "core/batch/backend.h"
#include "core/runtime/runtime.h"
#include "cpu/areas.h"

namespace cuarray::cpu {
namespace {

using Run = void (*)(const batch::Team&, const batch::Job&, Length slice, char* workspace);

Run routine_for(const BatchTask& task) {
  return with_batch_type(task.type, [&](auto element) {
#define CUARRAY_ROW(name, ...) Run{batch::Run##name<decltype(element)>::run},
    constexpr std::array kRoutines{CUARRAY_BATCH_OPERATIONS(CUARRAY_ROW)};
#undef CUARRAY_ROW
    return kRoutines.at(static_cast<std::size_t>(task.op));
  });
}

class CpuBatches final : public BatchBackend {
 public:
  void run(const BatchTask& task) override {
    const Run routine = routine_for(task);
    const Length count = task.job.count;
    const int threads = static_cast<int>(std::min<Length>(thread_count(), count));
    // Rounded up to whole cache lines, and with one between threads.
    const Length bytes = (task.workspace_bytes() / 64 + 2) * 64;
    std::vector<char> workspaces(threads * bytes);
    const Length chunk = ceil_div(count, Length{16} * threads);
    std::atomic<Length> next{0};
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int thread = 0; thread < threads; ++thread) {
      char* workspace = workspaces.data() + thread * bytes;
      for (Length first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
        for (Length slice = first; slice < std::min(first + chunk, count); ++slice) {
          routine({}, task.job, slice, workspace);
        }
      }
    }
  }
};

}  // namespace

BatchBackend& batches() {
  static CpuBatches routines;
  return routines;
}

}  // namespace cuarray::cpu

#include "cuda/executable.h"

#include <algorithm>

#include "cuda/compiler.h"
#include "cuda/loaded_code.h"
#include "cuda/source.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {
namespace {

using grid::kBlockThreads;

// Many outputs get enough lanes to fill the card this often, so that the last wave is short.
constexpr Length kWavesOfOutputs = 32;

// The largest power of two, up to a block, that is at most `wanted`.
int lanes_up_to(Length wanted) {
  int lanes = 1;
  while (lanes < kBlockThreads && Length{2} * lanes <= wanted) {
    lanes *= 2;
  }
  return lanes;
}

class LoadedKernel final : public Executable {
 public:
  LoadedKernel(const Kernel& kernel, const Device& device)
      : device_(device),
        unroll_(unroll_for(kernel)),
        code_(compile_kernel(kernel, device.capability)),
        first_pass_(code_.kernel("first_pass")) {
    if (kernel.task == Task::reduce) {
      second_pass_ = code_.kernel("second_pass");
      resident_threads_ = resident_blocks(first_pass_, device) * kBlockThreads;
    }
  }

  void launch(const Kernel& kernel) override {
    device_ = running_device();
    std::vector<std::uint64_t> arguments = pack_arguments(kernel);
    if (kernel.task == Task::reduce) {
      reduce(kernel, arguments.data());
      return;
    }
    grid::Elements work{kernel.out, kernel.first, kernel.count, kernel.rows};
    const Length blocks = kernel.task == Task::store_tiles
                              ? ceil_div(kernel.rows, grid::kTileOrder) *
                                    ceil_div(kernel.count / kernel.rows, grid::kTileOrder)
                              : ceil_div(kernel.count, Length{kBlockThreads} * unroll_);
    start(first_pass_, blocks, {arguments.data(), &work});
  }

 private:
  void start(cudaKernel_t pass, Length blocks, std::array<void*, 2> parameters) const {
    check(cudaLaunchKernel(pass, dim3(static_cast<unsigned>(blocks)), dim3(kBlockThreads),
                           parameters.data(), 0, device_.stream),
          "launching a kernel");
  }

  static Length blocks_for(const grid::Fold& work) {
    return ceil_div(work.outputs * work.parts, kBlockThreads / work.lanes);
  }

  // Neighbouring threads read neighbouring elements: along an output where that is contiguous,
  // and otherwise across outputs. Outputs are cut into parts until the card is full, and no more.
  void reduce(const Kernel& kernel, void* arguments) const {
    const Reduction& shape = kernel.reduction;
    const Length outputs = shape.outputs();
    const Length rounds = shape.length / unroll_;
    const Length lanes_to_fill =
        std::max<Length>(kWavesOfOutputs * resident_threads_ / outputs, grid::kWarpThreads);
    const int lanes = shape.inner == 1 ? lanes_up_to(std::min(rounds, lanes_to_fill)) : 1;
    const auto room = static_cast<Length>(Device::kStateBytes / info(shape.reducer).state_bytes);
    const Length parts = std::max<Length>(
        std::min({resident_threads_ / lanes / outputs, rounds / lanes / 4, room / outputs}), 1);
    grid::Fold work{kernel.out,
                    device_.partial_states,
                    shape.inner,
                    shape.length,
                    outputs,
                    shape.length,
                    static_cast<int>(parts),
                    lanes,
                    shape.skip_missing ? 1 : 0};
    start(first_pass_, blocks_for(work), {arguments, &work});
    if (parts > 1) {
      work.length = parts;
      work.parts = 1;
      work.lanes = lanes_up_to(parts / 2);
      start(second_pass_, blocks_for(work), {&work});
    }
  }

  Device device_;
  int unroll_;
  LoadedCode code_;
  cudaKernel_t first_pass_;
  cudaKernel_t second_pass_ = nullptr;
  Length resident_threads_ = 0;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const Kernel& kernel, const Device& device) {
  return std::make_unique<LoadedKernel>(kernel, device);
}

}  // namespace cuarray::cuda

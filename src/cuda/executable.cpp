#include "cuda/executable.h"

#include <algorithm>
#include <array>
#include <utility>

#include "cuda/bytecode.h"
#include "cuda/launch.h"
#include "cuda/loaded_code.h"
#include "cuda/pieces.h"
#include "cuda/source.h"
#include "cuda/status.h"
#include "engine/grids.h"

namespace cuarray::cuda {
namespace {

using grid::kBlockThreads;

// Many outputs get lanes for this many blocks on a multiprocessor, so that the last wave is short.
constexpr Length kBlocksOfOutputs = 192;
// What the interpreter loses against compiled code, on a step for one element.
constexpr double kSecondsLostInStep = 1e-12;
constexpr std::size_t kLongKernel = 48;
// Blocks on a multiprocessor.
constexpr Length kMostResident = 8;

// The largest power of two, up to a block, that is at most `wanted`.
int lanes_up_to(Length wanted) {
  int lanes = 1;
  while (lanes < kBlockThreads && Length{2} * lanes <= wanted) {
    lanes *= 2;
  }
  return lanes;
}

Length blocks_for(const grid::Fold& work) {
  return ceil_div(work.outputs * work.parts, kBlockThreads / work.lanes);
}

bool only_reads(const Kernel& kernel) {
  return kernel.program == nullptr &&
         std::count_if(kernel.code.begin(), kernel.code.end(),
                       [](const Instruction& step) { return step.code == Code::load; }) == 1 &&
         kernel.code.size() <= 3;
}

// Roughly how many arithmetic operations an element takes.
double operations_for(const Kernel& kernel) {
  double count = 0;
  for (const Instruction& step : kernel.code) {
    const bool is_long_step = step.code == Code::apply && is_long(step.op, step.type);
    const int others = step.code == Code::draw ? 100 : (is_long_step ? 40 : 1);
    count += step.code == Code::distribution ? 500 : others;
  }
  return count;
}

// Neighbouring threads read neighbouring elements: along an output where that is contiguous, and
// otherwise across outputs. Outputs are cut into parts until the card is full.
//
// This fixes the order of a sum, so it must not depend on the code that runs, or on how many of its
// blocks fit on a multiprocessor. Mere reading is quickest in one wave of 4 blocks on each. Longer
// work gets 24, which are whole waves for nearly any number that fit.
grid::Fold plan_fold(const Kernel& kernel, int unroll, double operations, const Device& device) {
  const Reduction& shape = kernel.reduction;
  const Length outputs = shape.outputs();
  const Length rounds = shape.length / unroll;
  const Length threads = Length{device.multiprocessors} * kBlockThreads;
  const Length blocks_on_each = only_reads(kernel) ? 4 : 24;
  const Length lanes_to_fill =
      std::max<Length>(kBlocksOfOutputs * threads / outputs, grid::kWarpThreads);
  // A transposed input lies the other way round.
  const bool is_turned =
      outputs > 1 && kernel.rows == (shape.inner == 1 ? shape.length : shape.inner);
  const int best_lanes =
      (shape.inner == 1) != is_turned ? lanes_up_to(std::min(rounds, lanes_to_fill)) : 1;
  const int lanes = shape.lanes > 0 ? shape.lanes : best_lanes;
  const auto room = static_cast<Length>(Device::kStateBytes / info(shape.reducer).state_bytes);
  // A wave of blocks must fit in one launch.
  const auto parts_for_time = static_cast<Length>(operations * static_cast<double>(shape.length) *
                                                  static_cast<double>(kMostResident * threads) /
                                                  lanes / device.operations_in_launch());
  const Length parts_to_fill = blocks_on_each * threads / lanes / outputs;
  const Length best_parts =
      std::min({std::max(parts_to_fill, parts_for_time), rounds / lanes / 4, room / outputs});
  const Length parts = shape.lanes > 0 ? 1 : std::max<Length>(best_parts, 1);
  return {kernel.out,
          device.partial_states,
          shape.inner,
          shape.length,
          outputs,
          shape.length,
          static_cast<int>(parts),
          lanes,
          shape.skip_missing ? 1 : 0,
          static_cast<int>(shape.reducer),
          0};
}

// The entries of generated code, or of the interpreter.
class Passes {
 public:
  explicit Passes(bool start_early) : start_early_(start_early) {}

  void start_first(LoadedCode& code, Length blocks, std::array<void*, 3> parameters,
                   std::size_t shared_bytes, const Device& device) {
    first_ = first_ != nullptr ? first_ : code.kernel("first_pass");
    start(first_, blocks, parameters.data(), shared_bytes, device);
  }

  void merge_parts(LoadedCode& code, grid::Fold work, const Device& device) {
    if (work.parts > 1) {
      second_ = second_ != nullptr ? second_ : code.kernel("second_pass");
      work.length = work.parts;
      work.lanes = lanes_up_to(work.parts / 2);
      work.parts = 1;
      work.first_block = 0;
      void* parameter = &work;
      start(second_, blocks_for(work), &parameter, 0, device);
    }
  }

 private:
  void start(cudaKernel_t pass, Length blocks, void** parameters, std::size_t shared_bytes,
             const Device& device) const {
    launch(pass, static_cast<unsigned>(blocks), kBlockThreads, parameters, shared_bytes,
           start_early_, device);
  }

  bool start_early_;
  cudaKernel_t first_ = nullptr;
  cudaKernel_t second_ = nullptr;
};

class FusedKernel final : public Executable {
 public:
  FusedKernel(const Kernel& kernel, const Device& device)
      : unroll_(unroll_for(kernel)),
        operations_(operations_for(kernel)),
        writer_(BytecodeWriter::of(kernel)),
        passes_(kernel.program == nullptr) {
    // Errors in a user's code show even if it has nothing to do.
    if (kernel.program != nullptr) {
      choose(kernel, device)->code();
    }
  }

  void launch(const Kernel& kernel) override {
    const Device& device = running_device();
    LoadedCode* own = choose(kernel, device);
    if (own == nullptr && !writer_) {
      return;
    }
    static Passes general_passes(false);
    Passes& passes = own != nullptr ? passes_ : general_passes;
    LoadedCode& code = own != nullptr ? *own : interpreter(device);
    grid::Elements elements{kernel.out, kernel.first, kernel.count, kernel.rows, 0};
    const bool reduces = kernel.task == Task::reduce;
    grid::Fold fold = reduces ? plan_fold(kernel, unroll_, operations_, device) : grid::Fold{};
    // A reduction writes only its own results, and so may be interrupted.
    const auto run = [&](Length blocks, std::array<void*, 3> parameters, std::size_t shared_bytes) {
      in_pieces(reduces ? blocks_for(fold) : blocks,
                operations_ * static_cast<double>(kernel.count),
                reduces && kernel.program == nullptr, device, [&](Length first, Length count) {
                  elements.first_block = fold.first_block = static_cast<unsigned>(first);
                  passes.start_first(code, count, parameters, shared_bytes, device);
                });
    };
    if (own != nullptr) {
      std::vector<std::uint64_t> arguments = pack_arguments(kernel);
      run(blocks_to_write(kernel),
          {arguments.data(), reduces ? static_cast<void*>(&fold) : &elements}, 0);
    } else if (writer_) {
      bytecode::Bytecode steps = writer_->write(kernel, device);
      run(ceil_div(kernel.count, Length{kBlockThreads} * bytecode::kElements),
          {&steps, &elements, &fold}, writer_->shared_bytes());
    }
    passes.merge_parts(code, fold, device);
  }

  [[nodiscard]] bool is_worth_keeping() const override { return code_.was_sought(); }

  // The interpreter would stay in a graph for good, and its bytecode may be in the host's memory.
  bool prepare_for_capture(const Kernel& kernel) override {
    code_.make_worthwhile();
    return choose(kernel, running_device()) != nullptr;
  }

 private:
  LoadedCode* choose(const Kernel& kernel, const Device& device) {
    // A long kernel may be a stretch of a loop that branches, and never come again.
    const bool may_be_unique = !std::exchange(has_run_, true) && kernel.code.size() >= kLongKernel;
    const double steps =
        may_be_unique ? 0
                      : static_cast<double>(kernel.count) * static_cast<double>(kernel.code.size());
    return code_.choose([&] { return source_of(kernel); }, writer_ ? &interpreter(device) : nullptr,
                        kSecondsLostInStep * steps, device);
  }

  [[nodiscard]] Length blocks_to_write(const Kernel& kernel) const {
    return kernel.task == Task::store_tiles
               ? ceil_div(kernel.rows, grid::kTileOrder) *
                     ceil_div(kernel.count / kernel.rows, grid::kTileOrder)
               : ceil_div(kernel.count, Length{kBlockThreads} * unroll_);
  }

  int unroll_;
  double operations_;
  std::optional<BytecodeWriter> writer_;
  SpecialisedCode code_;
  Passes passes_;
  bool has_run_ = false;
};

}  // namespace

// If it was not built for this card at installation, kernels are compiled while it is.
LoadedCode& interpreter(const Device& device) {
  static auto& code = *new LoadedCode(interpreter_source(), device);
  if (settings().compiling == When::worthwhile) {
    code.start();
  }
  return code;
}

std::unique_ptr<Executable> make_executable(const Kernel& kernel, const Device& device) {
  return std::make_unique<FusedKernel>(kernel, device);
}

}  // namespace cuarray::cuda

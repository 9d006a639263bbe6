#include "core/tape/slice_kernel.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"

namespace cuarray::tape {
namespace {

using Role = SliceProgram::Role;

// More would take too long to compile.
constexpr std::size_t kMostPasses = 256;
// A thread's arrays should fit in registers, or nearly. A team's are in shared memory.
constexpr std::size_t kMostBytesOfThread = std::size_t{4} << 10;
constexpr std::size_t kMostBytesOfTeam = std::size_t{24} << 10;

void (*slice_observer)(const SliceProgram& program) = nullptr;

// Names the memory that a plan's commands use. A block that has held two types is two arrays.
class Places {
 public:
  Places(const Plan::Contents& plan, SliceProgram& program, Nodes& constants)
      : plan_(plan), program_(program), constants_(constants) {}

  // Its array is -1 for memory that is neither the plan's nor a constant's.
  SliceProgram::Place of(const void* address, DType type, Role role = Role::own) {
    auto [start, end] = plan_.arena.block_at(address);
    const NodePtr constant = start == nullptr ? constant_at(address) : nullptr;
    if (constant) {
      start = static_cast<const char*>(constant->storage->data());
      end = start + constant->bytes();
    } else if (start == nullptr) {
      return {-1, 0};
    }
    const auto size = static_cast<Length>(element_bytes(type));
    const auto [entry, is_new] = arrays_.try_emplace(
        {start, is_integral(type) ? DType::integer : type}, static_cast<int>(arrays_.size()));
    if (is_new) {
      program_.arrays.push_back({constant ? Role::constant : role, type, (end - start) / size});
      constants_.insert(constants_.end(), constant ? 1 : 0, constant);
    }
    return {entry->second, (static_cast<const char*>(address) - start) / size};
  }

 private:
  NodePtr constant_at(const void* address) const {
    for (const auto& [node, read] : plan_.reads) {
      const NodePtr x = read.node.lock();
      if (x && x->is_stored() && std::less_equal<>()(read.address, address) &&
          std::less<>()(address, static_cast<const char*>(read.address) + x->bytes())) {
        return x;
      }
    }
    return nullptr;
  }

  const Plan::Contents& plan_;
  SliceProgram& program_;
  Nodes& constants_;
  std::map<std::pair<const void*, DType>, int> arrays_;
};

// Whether the command can be a pass.
bool add_pass(const CommandList::Command& command, Places& places, SliceProgram& program) {
  const auto* launch = std::get_if<CommandList::Launch>(&command);
  if (launch == nullptr) {
    return false;
  }
  const Kernel& kernel = launch->kernel;
  SliceProgram::Pass pass{kernel, places.of(kernel.out, kernel.value_type()), {}, launch->keys};
  bool is_usable = kernel.program == nullptr && pass.out.array >= 0 &&
                   program.arrays[pass.out.array].role == Role::own &&
                   (kernel.task != Task::reduce || kernel.reduction.lanes > 0);
  for (const Instruction& step : kernel.code) {
    if (step.code == Code::load) {
      pass.reads[step.b] = places.of(kernel.arguments[step.b].as<const void*>(), step.type);
      is_usable = is_usable && pass.reads[step.b].array >= 0;
    }
  }
  program.passes.push_back(std::move(pass));
  return is_usable;
}

bool fits(const SliceProgram& program) {
  std::size_t bytes = 0;
  for (const SliceProgram::Array& array : program.arrays) {
    const bool is_local = array.role == Role::own || array.role == Role::carried;
    bytes += is_local ? array.length * element_bytes(array.type) : 0;
  }
  return bytes <= (program.team == 1 ? kMostBytesOfThread : kMostBytesOfTeam);
}

// A view of memory is read where it lies.
SliceCall::Given given(const NodePtr& x, Length slices) {
  const std::vector<Axis>& axes = x->axes;
  if (x->kind != Kind::view || !x->inputs[0]->is_stored() || axes.size() > 2 ||
      (axes.size() == 2 && axes[0].extent != slices)) {
    return {force(x), 1, slices};
  }
  return {static_cast<const char*>(force(x->inputs[0])) + x->offset * element_bytes(x->type),
          axes[0].stride, axes.size() == 2 ? axes[1].stride : axes[0].stride * slices};
}

}  // namespace

void set_slice_observer(void (*observer)(const SliceProgram& program)) {
  slice_observer = observer;
}

std::unique_ptr<SliceKernel> SliceKernel::of(const Plan::Contents& plan, int team,
                                             std::vector<int> carried) {
  auto kernel = std::make_unique<SliceKernel>();
  SliceProgram& program = kernel->program_;
  program.team = team;
  program.carried = std::move(carried);
  Places places(plan, program, kernel->constants_);
  bool is_usable = plan.commands.size() <= kMostPasses;
  for (std::size_t k = 0; k < plan.inputs.size(); ++k) {
    const Role role = k < program.carried.size() ? Role::carried : Role::input;
    is_usable = is_usable && places.of(plan.inputs[k].copy, plan.inputs[k].type, role).array >= 0;
  }
  for (const CommandList::Command& command : plan.commands.commands()) {
    is_usable = is_usable && add_pass(command, places, program);
  }
  for (const NodePtr& x : plan.outputs) {
    is_usable = is_usable && x->length > 0;
    if (is_usable) {
      program.outputs.push_back(places.of(x->storage->data(), x->type).array);
      kernel->output_types_.push_back(x->type);
    }
  }
  if (!is_usable || !fits(program)) {
    return nullptr;
  }
  for (const SliceProgram::Pass& pass : program.passes) {
    kernel->work_ += static_cast<double>(pass.kernel.count * pass.kernel.code.size());
  }
  if (slice_observer != nullptr) {
    slice_observer(program);
  }
  kernel->executable_ = backend().compile_slices(program);
  return kernel->executable_ ? std::move(kernel) : nullptr;
}

Length SliceKernel::rounds_in_launch(Length slices) const {
  // Fewer threads than this are no quicker.
  constexpr Length kFewestThreads = 1 << 16;
  const auto counted = static_cast<double>(std::max(slices, kFewestThreads / program_.team));
  return static_cast<Length>(backend().operations_in_launch() / counted / work_) + 1;
}

std::optional<Nodes> SliceKernel::run(const Nodes& inputs, Length slices, Length rounds,
                                      std::uint64_t key_shift, std::uint64_t key_step) {
  constexpr double kSecondsInLaunch = 3e-6;
  constexpr double kSecondsInStep = 1e-13;
  const double lost = kSecondsInLaunch * static_cast<double>(program_.passes.size()) +
                      kSecondsInStep * work_ * static_cast<double>(slices);
  if (!executable_->is_ready(lost * static_cast<double>(rounds))) {
    return std::nullopt;
  }
  SliceCall call{{}, {}, slices, rounds, key_shift, key_step};
  Nodes outputs;
  std::size_t bytes = 0;
  for (std::size_t k = 0; k < program_.outputs.size(); ++k) {
    const Length length = program_.arrays[program_.outputs[k]].length;
    outputs.push_back(uninitialised(output_types_[k], slices * length));
    call.outputs.push_back(outputs.back()->storage->data());
    bytes += outputs.back()->bytes();
  }
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const bool is_shared = inputs[k]->length == program_.arrays[k].length;
    call.given.push_back(is_shared ? SliceCall::Given{force(inputs[k]), 0, 1}
                                   : given(inputs[k], slices));
  }
  for (const NodePtr& x : constants_) {
    call.given.push_back({force(x), 0, 1});
  }
  record_event(Event::kernel, bytes, [&] { executable_->launch(call); });
  return outputs;
}

}  // namespace cuarray::tape

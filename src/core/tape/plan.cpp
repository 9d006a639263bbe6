#include "core/tape/plan.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/runtime/counters.h"

namespace cuarray::tape {
namespace {

// Copying this much takes about as long as a launch.
constexpr std::size_t kLargestCopiedBytes = std::size_t{4} << 20;
// A plan keeps its memory between runs, and saves little where arrays are large.
constexpr std::size_t kMostBytes = std::size_t{128} << 20;
constexpr std::size_t kMostBlocks = 4096;
// A command takes about 1 KB on the host.
constexpr std::size_t kMostCommands = std::size_t{1} << 16;

std::unordered_set<Plan*>& all_plans() {
  static auto& all = *new std::unordered_set<Plan*>;
  return all;
}

double count_of_events() {
  double count = 0;
  for (const Event event : {Event::upload, Event::download, Event::labels, Event::kernel}) {
    count += event_counter(event).count;
  }
  return count;
}

const Node* source_of(const Node& input) {
  const Node& source = input.kind == Kind::view ? *input.inputs[0] : input;
  return source.is_stored() ? &source : nullptr;
}

std::vector<Length> layout_of(const Node& input) {
  return input.kind == Kind::view ? cuarray::layout_of(input.offset, input.axes)
                                  : std::vector<Length>{};
}

Nodes copies_of(const Nodes& values) {
  Nodes copies(values.size());
  std::transform(values.begin(), values.end(), copies.begin(), copy_of);
  return copies;
}

}  // namespace

Plan::Plan() { all_plans().insert(this); }

Plan::~Plan() { all_plans().erase(this); }

bool Plan::is_copied(const Node& input) { return input.bytes() <= kLargestCopiedBytes; }

void Plan::forget_all() {
  for (Plan* plan : all_plans()) {
    plan->abandon();
  }
}

void Plan::abandon() {
  tracing = tracing == this ? nullptr : tracing;
  contents_.reset();
}

StoragePtr Plan::allocate(std::size_t bytes) {
  if (StoragePtr spare = contents_->arena.spare(bytes)) {
    return spare;
  }
  // Making room may end the trace.
  auto block = std::make_shared<Storage>(bytes);
  if (contents_ && bytes > 0) {
    Arena& arena = contents_->arena;
    arena.add(block);
    if (arena.bytes() > std::min(kMostBytes, memory_capacity() / 32) ||
        arena.blocks() > kMostBlocks) {
      abandon();
    }
  }
  return block;
}

void Plan::note_read(const NodePtr& x) {
  if (x->length > 0 && !contents_->arena.contains(x->storage->data())) {
    contents_->reads.try_emplace(x.get(), Read{x, x->storage->data()});
  }
}

bool Plan::admits_command_writing(const void* address) {
  if (!contents_->arena.contains(address) || contents_->commands.size() == kMostCommands) {
    abandon();
  }
  return contents_ != nullptr;
}

void Plan::note(const Kernel& kernel, const std::shared_ptr<Executable>& executable) {
  if (admits_command_writing(kernel.out)) {
    contents_->commands.add(kernel, executable);
  }
}

void Plan::note(const MatrixProduct& product) {
  if (admits_command_writing(product.out)) {
    contents_->commands.add(product);
  }
}

// The inputs that the traced run is given.
Nodes Plan::bound_inputs(const Nodes& inputs) {
  Nodes bound;
  for (const NodePtr& x : inputs) {
    bound.push_back(is_copied(*x) ? copy_of(x) : x);
  }
  contents_ = std::make_unique<Contents>();
  for (const NodePtr& x : bound) {
    if (is_copied(*x) && x->length > 0) {
      contents_->arena.add(x->storage);
    }
    contents_->inputs.push_back({x->type,
                                 x->length,
                                 is_copied(*x) ? x->storage->data() : nullptr,
                                 source_of(*x),
                                 layout_of(*x),
                                 {}});
  }
  return bound;
}

std::optional<Nodes> Plan::trace(const Work& work, const Nodes& inputs, std::uint64_t key_shift,
                                 Nodes constants, std::size_t commands_for_each) {
  const auto is_bound = [](const NodePtr& x) { return is_copied(*x) || source_of(*x) != nullptr; };
  abandon();
  if (tracing != nullptr || !std::all_of(inputs.begin(), inputs.end(), is_bound)) {
    return work(inputs);
  }
  Nodes bound = bound_inputs(inputs);
  const double events_before = count_of_events();
  std::optional<Nodes> found;
  tracing = this;
  try {
    found = work(bound);
    if (found && contents_) {
      found = copies_of(*found);
    }
    // Only now, so that nothing writes to an input.
    bound.clear();
  } catch (...) {
    abandon();
    throw;
  }
  tracing = nullptr;
  if (!found || !contents_) {
    abandon();
    return found;
  }
  const std::size_t commands = contents_->commands.size();
  const auto outputs = static_cast<std::size_t>(
      std::count_if(found->begin(), found->end(), [](const NodePtr& x) { return x->length > 0; }));
  // Any other block in use is that of a constant which the run stored, and no plan may write there.
  if (count_of_events() - events_before != static_cast<double>(commands) ||
      contents_->arena.blocks_in_use() != outputs ||
      commands < commands_for_each * (inputs.size() + outputs)) {
    abandon();
    return found;
  }
  contents_->outputs = *found;
  contents_->constants = std::move(constants);
  contents_->key_shift = key_shift;
  return copies_of(*found);
}

bool Plan::holds_for(const Nodes& inputs) const {
  const auto is_unmoved = [](const auto& entry) {
    const NodePtr x = entry.second.node.lock();
    return x && x->is_stored() && x->storage->data() == entry.second.address;
  };
  const auto is_alike = [](const NodePtr& x, const Input& input) {
    return x->type == input.type && x->length == input.length &&
           (is_copied(*x) || (source_of(*x) == input.source && layout_of(*x) == input.layout));
  };
  return contents_ && tracing == nullptr &&
         std::equal(inputs.begin(), inputs.end(), contents_->inputs.begin(),
                    contents_->inputs.end(), is_alike) &&
         std::all_of(contents_->reads.begin(), contents_->reads.end(), is_unmoved);
}

std::optional<Nodes> Plan::run(const Work& work, const Nodes& inputs, Length slices,
                               std::uint64_t key_shift, const std::function<Nodes()>& constants,
                               std::size_t commands_for_each, void (*poll)()) {
  if (slices == slices_ && holds_for(inputs)) {
    unplanned_runs_ = 0;
    return run_commands(inputs, key_shift, poll);
  }
  // The first run may store constants, or give each slice values that they shared. Tracing at the
  // 2nd, 4th and 8th, and so on, wastes little where no plan lasts.
  ++unplanned_runs_;
  if (unplanned_runs_ > 1 && (unplanned_runs_ & (unplanned_runs_ - 1)) == 0) {
    slices_ = slices;
    return trace(work, inputs, key_shift, constants(), commands_for_each);
  }
  // They are stored in a plan too, so the kernels are the same and round alike.
  for (const NodePtr& x : inputs) {
    if (is_copied(*x)) {
      force(x);
    }
  }
  return work(inputs);
}

Nodes Plan::run_commands(const Nodes& inputs, std::uint64_t key_shift, void (*poll)()) {
  // R code may run meanwhile, and must neither free this memory nor use it.
  std::unique_ptr<Contents> own = std::move(contents_);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (Input& input = own->inputs[k]; is_copied(*inputs[k]) && input.copied != inputs[k]) {
      store(inputs[k], input.copy);
      input.copied = inputs[k]->is_stored() ? inputs[k] : nullptr;
    }
  }
  own->commands.run(key_shift - std::exchange(own->key_shift, key_shift), poll);
  Nodes outputs = copies_of(own->outputs);
  contents_ = std::move(own);
  return outputs;
}

}  // namespace cuarray::tape

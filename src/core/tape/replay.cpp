#include "core/tape/replay.h"

#include <algorithm>
#include <unordered_set>

#include "core/fusion/evaluate.h"
#include "core/fusion/limits.h"
#include "core/tape/repeats.h"
#include "core/tape/value.h"

namespace cuarray::tape {

Replay::Replay(const Nodes& outputs, void (*poll)())
    : slots_(step_count() - first_step_of_section()), poll_(poll), is_round_(is_round()) {
  const int first = first_step_of_section();
  const std::vector<int> first_equal = first_equal_steps();
  std::vector<bool> is_needed(slots_);
  std::vector<bool> is_input(slots_);
  Length alive = 0;
  // The steps are met from the last, so a slot's first mention is its last use.
  const auto operand = [&](const NodePtr& x, int source) -> Operand {
    if (source < first) {
      return is_round_ && source >= 0 ? captured(x) : Operand{x, -1, false};
    }
    const int slot = first_equal[source - first];
    const bool is_last = !is_needed[slot];
    is_needed[slot] = true;
    alive += is_last ? step_at(source).length : 0;
    return {nullptr, slot, is_last};
  };
  for (const int step : input_steps_of_section()) {
    is_input[step - first] = true;
  }
  for (const NodePtr& x : outputs) {
    outputs_.push_back(operand(x, is_recorded(x) ? x->step : -1));
  }
  peak_ = alive;
  for (int slot = slots_ - 1; slot >= 0; --slot) {
    const Step& step = step_at(first + slot);
    if (is_input[slot] || first_equal[slot] != slot || !(is_needed[slot] || step.rule.checks)) {
      continue;
    }
    Line line{step.rule, {}, slot, step.length, is_needed[slot], false};
    for (std::size_t k = 0; k < step.sources.size(); ++k) {
      line.operands.push_back(operand(step.in[k], step.sources[k]));
    }
    peak_ = std::max(peak_, alive + step.rule.room);
    alive -= line.is_used ? step.length : 0;
    lines_.push_back(std::move(line));
  }
  std::reverse(lines_.begin(), lines_.end());
  keep_inputs(is_needed);
  mark_early_stores();
  count_kernels();
}

void Replay::mark_early_stores() {
  std::vector<bool> is_stored_later(slots_);
  std::vector<bool> is_read_before(slots_);
  for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
    line->is_stored_early = is_read_before[line->slot];
    for (const Operand& operand : line->operands) {
      if (const int slot = operand.slot; slot >= 0) {
        is_read_before[slot] = is_stored_later[slot] && !line->rule.stores_inputs;
        is_stored_later[slot] = is_stored_later[slot] || line->rule.stores_inputs;
      }
    }
  }
}

// A step that keeps the length is taken to be fused, and any other to start a kernel of its own.
void Replay::count_kernels() {
  constexpr std::size_t kMany = kFusionsBeforeStoring + 1;
  std::vector<Length> lengths(slots_);
  for (const Line& line : lines_) {
    lengths[line.slot] = line.length;
  }
  // For each slot, the slots whose kernels would compute it.
  std::vector<std::vector<int>> kernels(slots_);
  const auto add = [&](int slot, int kernel) {
    std::vector<int>& own = kernels[slot];
    if (own.size() < kMany && std::count(own.begin(), own.end(), kernel) == 0) {
      own.push_back(kernel);
    }
  };
  for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
    std::vector<int> own = std::move(kernels[line->slot]);
    line->kernels = static_cast<int>(own.size());
    if (own.empty() || own.size() == kMany || line->is_stored_early) {
      own = {line->slot};
    }
    for (const Operand& operand : line->operands) {
      if (operand.slot < 0) {
        continue;
      }
      if (line->rule.stores_inputs || lengths[operand.slot] != line->length) {
        add(operand.slot, line->rule.stores_inputs ? operand.slot : line->slot);
      } else {
        std::for_each(own.begin(), own.end(), [&](int kernel) { add(operand.slot, kernel); });
      }
    }
  }
}

NodePtr Replay::run_forward(const Line& line, const Nodes& in) {
  NodePtr out = line.rule.forward(in);
  if (!out || !out->computes || is_open()) {
    return out;
  }
  if (line.is_stored_early) {
    force_if_room(out);
  } else {
    prepare_to_be_reused(out, line.kernels);
  }
  return out;
}

Replay::Operand Replay::captured(const NodePtr& x) {
  const auto place = std::find(captures_.begin(), captures_.end(), x) - captures_.begin();
  captures_.insert(captures_.end(), place == static_cast<Length>(captures_.size()) ? 1 : 0, x);
  return {nullptr, slots_ + static_cast<int>(place), false};
}

void Replay::keep_inputs(const std::vector<bool>& is_needed) {
  const std::vector<int>& steps = input_steps_of_section();
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const int slot = steps[k] - first_step_of_section();
    if (!is_round_ || is_needed[slot]) {
      inputs_.push_back({slot, step_at(steps[k]).type, step_at(steps[k]).length});
      carried_.insert(carried_.end(), is_round_ ? 1 : 0, static_cast<int>(k));
    }
  }
  for (const NodePtr& x : captures_) {
    inputs_.push_back({slots_++, x->type, x->length});
  }
}

bool Replay::checks() const {
  return std::any_of(lines_.begin(), lines_.end(),
                     [](const Line& line) { return line.rule.checks; });
}

// A team pays only in a loop, where a slice's values stay in its shared memory. It is 0 for none.
int Replay::team_size() const {
  constexpr std::size_t kMostSteps = 2048;
  Length longest = 0;
  for (const Line& line : lines_) {
    if (line.rule.room > 0 || steps() > kMostSteps) {
      return 0;
    }
    longest = std::max(longest, line.length);
  }
  if (longest <= (is_round_ ? 64 : 256)) {
    return 1;
  }
  return !is_round_ || longest > 4096 ? 0 : (longest <= 512 ? 32 : 128);
}

void Replay::fuse_slices() {
  const Pause pause;
  team_ = team_size();
  if (team_ == 0) {
    return;
  }
  // One that was stored during the trace would spoil it.
  for (const NodePtr& x : constants()) {
    if (x->computes) {
      force_if_room(x);
    }
  }
  Nodes samples;
  for (const Input& input : inputs_) {
    samples.push_back(constant(input.type, 1, input.length));
  }
  Plan plan;
  const auto work = [this](const Nodes& own) {
    std::optional<Nodes> found = run_steps(own, 1, 0);
    may_fail_ = found && found->back()->kind != Kind::constant;
    return found;
  };
  plan.trace(work, samples, 0, {}, 0);
  // A single launch, and the copies of the outputs, are no better as a slice kernel.
  if (const Plan::Contents* found = plan.contents();
      found != nullptr && (is_round_ || found->commands.size() > found->outputs.size() + 1)) {
    slice_kernel_ = SliceKernel::of(*found, team_, carried_);
  }
  team_ = slice_kernel_ ? team_ : 0;
}

Nodes Replay::constants() const {
  std::unordered_set<const Node*> seen;
  Nodes all;
  const auto note = [&](const NodePtr& x) {
    if (x && seen.insert(x.get()).second) {
      all.push_back(x);
    }
  };
  for (const Line& line : lines_) {
    for (const Operand& operand : line.operands) {
      note(operand.constant);
    }
  }
  for (const Operand& output : outputs_) {
    note(output.constant);
  }
  for (std::size_t done = 0; done < all.size(); ++done) {  // NOLINT(modernize-loop-convert)
    const Node& x = *all[done];
    std::for_each(x.inputs.begin(), x.inputs.end(), note);
  }
  return all;
}

std::size_t Replay::bytes_held() const {
  std::size_t bytes = 0;
  for (const NodePtr& x : constants()) {
    bytes += x->is_stored() || x->computes ? x->bytes() : 0;
  }
  return bytes;
}

void Replay::Slots::fetch(const std::vector<Operand>& operands, Nodes& in,
                          std::vector<bool>& in_varies) {
  in.clear();
  in_varies.clear();
  for (const Operand& operand : operands) {
    in.push_back(operand.slot < 0 ? operand.constant : values[operand.slot]);
    in_varies.push_back(operand.slot >= 0 && varies[operand.slot]);
  }
  for (const Operand& operand : operands) {
    if (operand.is_last_use) {
      values[operand.slot].reset();
    }
  }
}

std::optional<Nodes> Replay::run(const Nodes& inputs, Length slices, std::uint64_t key_shift) {
  constexpr std::size_t kFewestPlannedSteps = 64;
  if (slice_kernel_ && !is_open()) {
    std::optional<Nodes> found = slice_kernel_->run(inputs, slices, 1, key_shift, 0);
    if (found && !may_fail_) {
      found->back() = constant(DType::logical, 1, slices);
    }
    return found ? found : run_steps(inputs, slices, key_shift);
  }
  if (steps() < kFewestPlannedSteps || is_open()) {
    return run_steps(inputs, slices, key_shift);
  }
  return plan_.run([&](const Nodes& own) { return run_steps(own, slices, key_shift); }, inputs,
                   slices, key_shift, [this] { return constants(); }, 4, poll_);
}

// It is a map of a single slice, so that it rounds as in a slice kernel, and no guard waits.
NodePtr Replay::run_once(const Line& line, const Mapped& step) {
  NodePtr holds = constant(DType::logical, 1, 1);
  Mapped one{1, step.in, {}, holds, step.key_shift, step.team};
  for (const Operand& operand : line.operands) {
    one.varies.push_back(operand.slot >= 0);
  }
  NodePtr out = line.rule.mapped(one);
  if (holds->kind != Kind::constant) {
    step.require(for_each_slice(holds, 1, step.slices));
  }
  return out;
}

std::optional<Nodes> Replay::run_steps(const Nodes& inputs, Length slices,
                                       std::uint64_t key_shift) const {
  constexpr int kLinesPerPoll = 256;
  const PromptRelease prompt_release;
  Slots slots{Nodes(slots_), std::vector<bool>(slots_)};
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    slots.values.at(inputs_.at(k).slot) = inputs[k];
    slots.varies[inputs_[k].slot] = slices > 0 && inputs[k]->length == slices * inputs_[k].length;
  }
  NodePtr valid = constant(DType::logical, 1, slices);
  Nodes in;
  Mapped step{slices, in, {}, valid, key_shift, team_};
  for (const Line& line : lines_) {
    if ((&line - lines_.data() + 1) % kLinesPerPoll == 0) {
      poll_();
    }
    slots.fetch(line.operands, in, step.varies);
    const bool varies = std::count(step.varies.begin(), step.varies.end(), true) > 0;
    const bool is_shared = !varies && slices > 0 && is_round_;
    if ((varies || is_shared) && !line.rule.mapped) {
      return std::nullopt;
    }
    NodePtr out = is_shared ? run_once(line, step)
                            : (varies ? line.rule.mapped(step) : run_forward(line, in));
    if (!out || out->length != line.length * (varies ? slices : 1)) {
      return std::nullopt;
    }
    slots.values[line.slot] = line.is_used ? std::move(out) : nullptr;
    slots.varies[line.slot] = varies;
  }
  slots.fetch(outputs_, in, step.varies);
  if (slices == 0) {
    return in;
  }
  Nodes results = is_round_ ? in : step.all_spread();
  results.push_back(valid);
  return results;
}

}  // namespace cuarray::tape

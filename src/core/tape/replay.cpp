#include "core/tape/replay.h"

#include <algorithm>
#include <unordered_set>

#include "core/fusion/evaluate.h"
#include "core/fusion/limits.h"
#include "core/graph/reduce.h"
#include "core/tape/repeats.h"
#include "core/tape/value.h"

namespace cuarray::tape {

NodePtr Mapped::spread(std::size_t k) const {
  return varies[k] ? in[k] : view(in[k], 0, {{slices, 0}, {in[k]->length, 1}});
}

std::uint64_t Mapped::shifted(std::uint64_t key) const {
  if (Plan::tracing != nullptr) {
    Plan::tracing->note_varying_key(key + key_shift);
  }
  return key + key_shift;
}

Nodes Mapped::all_spread() const {
  Nodes all;
  for (std::size_t k = 0; k < in.size(); ++k) {
    all.push_back(spread(k));
  }
  return all;
}

void Mapped::require(const NodePtr& mask) const {
  const Length width = mask->length / slices;
  const NodePtr all =
      width == 1 ? mask : reduce(is_true(mask), {Reducer::All, false, slices, width, 1});
  valid = operate(Op::both, valid, is_true(convert(all, DType::logical)));
}

NodePtr Mapped::viewed(const NodePtr& x, std::vector<Axis> axes, Length offset,
                       Length length) const {
  for (Axis& axis : axes) {
    axis.stride *= slices;
  }
  axes.insert(axes.begin(), {slices, 1});
  return length < 0 ? view(x, offset * slices, axes)
                    : view(x, offset * slices, axes, length * slices);
}

NodePtr Mapped::by_slice(const NodePtr& x) const {
  return view(x, 0, {{x->length / slices, slices}, {slices, 1}});
}

NodePtr Mapped::by_element(const NodePtr& x) const {
  const Length width = x->length / slices;
  return view(x, 0, {{slices, width}, {width, 1}});
}

NodePtr Mapped::in_whole(const NodePtr& positions) const {
  const Value rows = view(sequence(slices), 0, {{slices, 1}, {positions->length / slices, 0}});
  const Value columns = is_integral(positions->type) ? positions : operate(Op::trunc, positions);
  return ((columns - 1) * static_cast<double>(slices) + rows).node;
}

Replay::Replay(const Nodes& outputs, void (*poll)())
    : slots_(step_count() - first_step_of_section()), poll_(poll) {
  const int first = first_step_of_section();
  const std::vector<int> first_equal = first_equal_steps();
  std::vector<bool> is_needed(slots_);
  std::vector<bool> is_input(slots_);
  Length alive = 0;
  // The steps are met from the last, so a slot's first mention is its last use.
  const auto operand = [&](const NodePtr& x, int source) -> Operand {
    if (source < first) {
      return {x, -1, false};
    }
    const int slot = first_equal[source - first];
    const bool is_last = !is_needed[slot];
    is_needed[slot] = true;
    alive += is_last ? step_at(source).length : 0;
    return {nullptr, slot, is_last};
  };
  for (const int step : input_steps_of_section()) {
    input_slots_.push_back(step - first);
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
    Line line{step.rule, {}, slot, step.length, is_needed[slot]};
    for (std::size_t k = 0; k < step.sources.size(); ++k) {
      line.operands.push_back(operand(step.in[k], step.sources[k]));
    }
    peak_ = std::max(peak_, alive);
    alive -= line.is_used ? step.length : 0;
    lines_.push_back(std::move(line));
  }
  std::reverse(lines_.begin(), lines_.end());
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
  if (steps() < kFewestPlannedSteps || is_open()) {
    return run_steps(inputs, slices, key_shift);
  }
  if (slices == planned_slices_ && plan_.holds_for(inputs)) {
    unplanned_runs_ = 0;
    return plan_.run(inputs, key_shift, poll_);
  }
  const auto work = [&](const Nodes& own) { return run_steps(own, slices, key_shift); };
  // Tracing at the 2nd, 4th and 8th such run, and so on, wastes little where no plan lasts.
  ++unplanned_runs_;
  if (unplanned_runs_ > 1 && (unplanned_runs_ & (unplanned_runs_ - 1)) == 0) {
    planned_slices_ = slices;
    return plan_.trace(work, inputs, key_shift, constants());
  }
  // They are stored in a plan too, so the kernels are the same and round alike.
  for (const NodePtr& x : inputs) {
    if (Plan::is_copied(*x)) {
      force(x);
    }
  }
  return work(inputs);
}

std::optional<Nodes> Replay::run_steps(const Nodes& inputs, Length slices,
                                       std::uint64_t key_shift) const {
  constexpr int kLinesPerPoll = 256;
  const PromptRelease prompt_release;
  Slots slots{Nodes(slots_), std::vector<bool>(slots_)};
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    slots.values.at(input_slots_.at(k)) = inputs[k];
    slots.varies[input_slots_[k]] = slices > 0;
  }
  NodePtr valid = constant(DType::logical, 1, slices);
  Nodes in;
  Mapped step{slices, in, {}, valid, key_shift};
  for (const Line& line : lines_) {
    if ((&line - lines_.data() + 1) % kLinesPerPoll == 0) {
      poll_();
    }
    slots.fetch(line.operands, in, step.varies);
    const bool varies = std::count(step.varies.begin(), step.varies.end(), true) > 0;
    if (varies && !line.rule.mapped) {
      return std::nullopt;
    }
    NodePtr out = varies ? line.rule.mapped(step) : line.rule.forward(in);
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
  Nodes results = step.all_spread();
  results.push_back(valid);
  return results;
}

}  // namespace cuarray::tape

#include "core/tape/loop.h"

#include <algorithm>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/reduce.h"
#include "core/runtime/runtime.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

// A stretch of rounds with so many steps is planned as one. Its copies then count for little, and
// so do the first few stretches, which have no plan or no capture yet.
constexpr Length kStepsInStretch = 384;
constexpr Length kMostRoundsInStretch = 64;

// The one result of a loop's step. Further steps take it apart.
struct Bundle : Node {
  explicit Bundle(Nodes values)
      : Node(Kind::constant, DType::logical, 0), parts(std::move(values)) {}
  Nodes parts;
};

NodePtr bundled(std::optional<Nodes> parts) {
  return parts ? std::make_shared<Bundle>(std::move(*parts)) : nullptr;
}

// It is smooth in whatever the variable was `before`.
NodePtr record_part(const NodePtr& bundle, std::size_t k, const NodePtr& before) {
  Rule rule;
  rule.forward = [k](const Nodes& in) { return static_cast<const Bundle&>(*in[0]).parts[k]; };
  rule.adjoint = [](Backward&) { throw_no_derivative("a loop that was not recorded for it"); };
  rule.mapped = [part = rule.forward](const Mapped& step) {
    return for_each_slice(part(step.in), step.length(1), step.slices);
  };
  return record(std::move(rule), {bundle, before});
}

// Joins the mask that comes after a map's outputs to the one of the rounds before.
void join_masks(Nodes& outputs, const NodePtr& earlier) {
  if (earlier) {
    outputs.back() = operate(Op::both, earlier, outputs.back());
  }
}

}  // namespace

Loop::Loop(Nodes next, std::uint64_t draws_before, void (*poll)())
    : draws_before_(draws_before), draws_(draw_count() - draws_before), poll_(poll) {
  const auto counter = static_cast<int>(next.size() - 1);
  round_ = std::make_unique<Replay>(Nodes(next.begin(), next.end() - 1), poll);
  if (std::count(round_->carried().begin(), round_->carried().end(), counter) > 0) {
    round_ = std::make_unique<Replay>(next, poll);
  }
  if (is_for_map()) {
    round_->fuse_slices();
  }
}

void Loop::carry(const Nodes& outputs, Nodes& inputs) const {
  std::transform(round_->carried().begin(), round_->carried().end(), inputs.begin(),
                 [&](int k) { return outputs[k]; });
}

std::optional<Nodes> Loop::run_steps(Nodes inputs, Length slices, Length rounds,
                                     std::uint64_t key_shift) const {
  std::optional<Nodes> found;
  for (Length round = 0; round < rounds; ++round) {
    const NodePtr valid = found && slices > 0 ? found->back() : nullptr;
    // What a round leaves unread must not stay alive, or it would be computed.
    found.reset();
    found = round_->run_steps(inputs, slices, key_shift + round * draws_ * kKeyStep);
    if (!found) {
      break;
    }
    join_masks(*found, valid);
    carry(*found, inputs);
  }
  return found;
}

Length Loop::stretch() const {
  return std::clamp<Length>(kStepsInStretch / static_cast<Length>(round_->steps() + 1), 1,
                            kMostRoundsInStretch);
}

std::optional<Nodes> Loop::run_stretch(Nodes& inputs, Length slices, std::uint64_t key_shift) {
  const std::size_t carried = round_->carried().size();
  const auto work = [&](const Nodes& given) {
    std::optional<Nodes> found = run_steps(given, slices, stretch(), key_shift);
    if (found) {
      Nodes next(carried);
      carry(*found, next);
      next.insert(next.end(), slices > 0 ? 1 : 0, found->back());
      found = next;
    }
    return found;
  };
  const bool is_small = std::all_of(inputs.begin(), inputs.begin() + static_cast<Length>(carried),
                                    [](const NodePtr& x) { return Plan::is_copied(*x); });
  std::optional<Nodes> found = is_small ? plan_.run(
                                              work, inputs, slices, key_shift,
                                              [this] { return round_->constants(); }, 1, poll_)
                                        : work(inputs);
  if (found) {
    // They are stored in a plan too, so the next kernels are the same and round alike.
    std::for_each(found->begin(), found->end(), force);
    std::copy_n(found->begin(), carried, inputs.begin());
  }
  return found;
}

std::optional<Nodes> Loop::run(Nodes inputs, Length slices, Length rounds,
                               std::uint64_t key_shift) {
  if (Plan::tracing != nullptr) {
    Plan::tracing->abandon();
  }
  for (const NodePtr& x : inputs) {
    if (x->computes) {
      force(x);
    }
  }
  SliceKernel* kernel = slices > 0 ? round_->slice_kernel() : nullptr;
  NodePtr valid;
  for (Length turn = 0;; ++turn) {
    // An interrupt is seen only between launches that have ended.
    if (kernel != nullptr && turn > 0) {
      backend().wait();
    }
    poll_();
    Length done = kernel != nullptr ? std::min(rounds, kernel->rounds_in_launch(slices)) : 0;
    std::optional<Nodes> found =
        done > 0 ? kernel->run(inputs, slices, done, key_shift, draws_ * kKeyStep) : std::nullopt;
    if (found) {
      carry(*found, inputs);
    } else if (rounds > stretch()) {
      done = stretch();
      found = run_stretch(inputs, slices, key_shift);
    } else {
      done = rounds;
      found = run_steps(inputs, slices, done, key_shift);
    }
    if (found) {
      join_masks(*found, valid);
    }
    rounds -= done;
    if (!found || rounds == 0) {
      return found;
    }
    valid = slices > 0 ? found->back() : nullptr;
    key_shift += done * draws_ * kKeyStep;
  }
}

bool Loop::is_worth_rolling() const {
  // The round that R did must have drawn as this one does.
  if (draws_before_ + draws_ != draw_count()) {
    return false;
  }
  // A guard would make each round of a replay wait, where one that is written out may have none.
  if (!is_for_map()) {
    return !round_->checks();
  }
  // R is as quick on a few slices as one launch after another.
  return round_->slice_kernel() != nullptr || !has_step_limit();
}

Length Loop::roll(Nodes& state, Length rounds) {
  constexpr Length kFirstTry = 16;
  if (!is_worth_rolling()) {
    return 0;
  }
  const Nodes captures = round_->take_captures();
  Nodes first(round_->carried().size());
  carry(state, first);
  first.insert(first.end(), captures.begin(), captures.end());
  Nodes inputs = first;
  const Length slices = is_for_map() ? 1 : 0;
  Nodes last;
  Length done = 0;
  // Tries grow until a guard fails, and then shrink, which wastes no more than the work that lasts.
  bool has_failed = false;
  for (Length most = round_->checks() ? kFirstTry : rounds; done < rounds && most >= kFirstTry;
       most = has_failed ? most / 2 : most * 2) {
    const Pause pause;
    const Length more = std::min(rounds - done, most);
    const std::optional<Nodes> found = run(inputs, slices, more, (done + 1) * draws_ * kKeyStep);
    if (!found || (slices > 0 && element_at(found->back(), 0).as<int>() != 1)) {
      has_failed = true;
      continue;
    }
    last = *found;
    carry(last, inputs);
    done += more;
  }
  if (done > 0) {
    record_rounds(state, std::move(first), last, done);
    skip_draws(done * draws_);
  }
  return done;
}

void Loop::record_rounds(Nodes& state, Nodes in, const Nodes& found, Length rounds) {
  const auto count = static_cast<Length>(in.size());
  // So that the record around it knows what memory it holds.
  const Nodes constants = round_->constants();
  in.insert(in.end(), constants.begin(), constants.end());
  const std::uint64_t first_shift = draws_ * kKeyStep;
  Rule rule;
  rule.forward = [loop = shared_from_this(), count, rounds](const Nodes& all) {
    return bundled(loop->run(Nodes(all.begin(), all.begin() + count), 0, rounds, 0));
  };
  rule.mapped = [loop = shared_from_this(), count, rounds, first_shift](const Mapped& step) {
    std::optional<Nodes> parts = loop->run(Nodes(step.in.begin(), step.in.begin() + count),
                                           step.slices, rounds, step.key_shift + first_shift);
    if (parts) {
      step.require(parts->back());
    }
    return bundled(std::move(parts));
  };
  rule.checks = round_->checks();
  rule.room = round_->peak_elements() + 1;
  const NodePtr bundle = record(std::move(rule), in, bundled(found));
  for (std::size_t k = 0; k + 1 < state.size(); ++k) {
    state[k] = record_part(bundle, k, state[k]);
  }
}

}  // namespace cuarray::tape

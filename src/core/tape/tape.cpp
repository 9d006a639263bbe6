#include "core/tape/tape.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/fusion/limits.h"
#include "core/graph/reduce.h"
#include "core/memory/host_memory.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

// A step takes some 400 bytes.
constexpr std::size_t kMostSteps = std::size_t{1} << 21;
constexpr std::size_t kMostSections = 16;

struct Section {
  Purpose purpose;
  int first_step;
  double most_steps;
  bool keeps_values;
  std::vector<int> input_steps;
  NodePtr slice_number;
  std::uint64_t draws;
  // Of a round, the values from before it that have left the tape.
  Nodes left;
};

struct Tape {
  std::deque<Step> steps;
  std::vector<Section> sections;
  std::uint32_t number = 0;
  unsigned spoilt = 0;
  void (*observer)(bool is_too_long) = nullptr;
};

Tape& tape() {
  static auto& one = *new Tape;
  return one;
}

unsigned all_sections() { return (1U << tape().sections.size()) - 1; }

void resume_if_of_use() { live_recording = tape().spoilt == all_sections() ? 0 : tape().number; }

// The innermost round, or null.
Section* open_round_section() {
  const auto found = std::find_if(tape().sections.rbegin(), tape().sections.rend(),
                                  [](const Section& one) { return one.purpose == Purpose::round; });
  return found != tape().sections.rend() ? &*found : nullptr;
}

void spoil(unsigned sections, bool is_too_long) {
  if (const Section* round = open_round_section()) {
    const unsigned own = 1U << (round - tape().sections.data());
    sections = (sections & ~(own - 1)) | ((sections & (own - 1)) != 0 ? own : 0);
  }
  if ((sections & ~tape().spoilt) != 0) {
    tape().spoilt |= sections;
    resume_if_of_use();
    if (tape().observer != nullptr) {
      tape().observer(is_too_long);
    }
  }
}

// A mark must not reach a node's other holders.
NodePtr unshared(NodePtr x) {
  if (x.use_count() == 1 || x->length == 0) {
    return x.use_count() == 1 ? x : constant(x->type, 0, 0);
  }
  auto alias = std::make_shared<Node>(Kind::view, x->type, x->length);
  alias->axes = {{x->length, 1}};
  alias->inputs[0] = std::move(x);
  const Pause pause;
  return within_fusion_limits(std::move(alias));
}

// It is FALSE or NA where they differ.
NodePtr same_values(const Value& a, const Value& b) {
  const Value both_missing = is_na(a) & is_na(b);
  return is_integral(a.node->type)
             ? (both_missing | (a == b)).node
             : ((both_missing & (apply(Op::is_nan, a) == apply(Op::is_nan, b))) | (a == b)).node;
}

void add_guard(const NodePtr& x) {
  Rule rule;
  rule.forward = [x](const Nodes& in) {
    const bool holds = reduce_all(same_values(in[0], x), Reducer::All, false).as<double>() == 1;
    return holds ? in[0] : nullptr;
  };
  rule.mapped = [x](const Mapped& step) {
    step.require(same_values(step.in[0], view(x, 0, {{step.slices, 0}, {x->length, 1}})));
    return step.in[0];
  };
  rule.checks = true;
  rule.signature = signature_of("guard");
  record(std::move(rule), {x}, constant(x->type, 0, x->length));
}

}  // namespace

std::uint64_t signature_of(std::string_view name, std::vector<Length> settings) {
  settings.insert(settings.end(), name.begin(), name.end());
  return fingerprint(settings.data(), settings.size() * sizeof(Length));
}

NodePtr record(Rule rule, const Nodes& in) {
  NodePtr result = unrecorded([&] { return rule.forward(in); });
  return record(std::move(rule), in, std::move(result));
}

NodePtr record(Rule rule, const Nodes& in, NodePtr result) {
  Tape& all = tape();
  if (all.steps.size() >= kMostSteps) {
    spoil(all_sections(), true);
  } else if (step_count() - first_step_of_section() > all.sections.back().most_steps) {
    spoil(bit_of_section(), true);
  }
  if (live_recording == 0) {
    return result;
  }
  result = unshared(std::move(result));
  const Section& section = all.sections.back();
  const NodePtr kept = section.keeps_values ? result : nullptr;
  Step step{std::move(rule), {}, in, kept, result->type, result->length, 0};
  const bool is_smooth = step.rule.adjoint && !is_integral(result->type);
  for (NodePtr& x : step.in) {
    step.sources.push_back(is_recorded(x) ? x->step : -1);
    step.smooth_in |= is_recorded(x) && is_smooth ? all.steps[x->step].smooth_in : 0;
    if (!section.keeps_values && step.sources.back() >= section.first_step) {
      x.reset();
    }
  }
  result->recording = all.number;
  result->step = step_count();
  all.steps.push_back(std::move(step));
  return result;
}

NodePtr record_elementwise(std::function<NodePtr(const Nodes&)> forward,
                           std::function<void(Backward&)> adjoint, const Nodes& in,
                           std::uint64_t signature) {
  const auto mapped = [forward](const Mapped& step) { return forward(step.all_spread()); };
  return record({std::move(forward), std::move(adjoint), mapped, false, signature}, in);
}

void leave(const NodePtr& x) {
  if (!is_recorded(x)) {
    return;
  }
  spoil(step_at(x->step).smooth_in, false);
  if (is_recorded(x)) {
    add_guard(x);
    x->recording = 0;
    if (Section* round = open_round_section(); round != nullptr && x->step < round->first_step) {
      round->left.push_back(x);
    }
    // Its graph is full of recorded nodes.
    const Pause pause;
    force(x);
  }
}

void set_escape_observer(void (*observer)(bool is_too_long)) { tape().observer = observer; }

void open_section(Purpose purpose, double most_steps) {
  Tape& all = tape();
  if (all.sections.size() == kMostSections) {
    throw Error(Fault::gradient, "gradients, maps and replays are nested more than 16 deep");
  }
  all.number += all.sections.empty() ? 1 : 0;
  const bool keeps_values =
      purpose == Purpose::gradient || (is_open() && all.sections.back().keeps_values);
  all.sections.push_back({purpose, step_count(), most_steps, keeps_values, {}, nullptr, 0, {}});
  resume_if_of_use();
}

void open_round(std::uint64_t draws) {
  const NodePtr slice_number = tape().sections.back().slice_number;
  open_section(Purpose::round, tape().sections.back().most_steps);
  tape().sections.back().slice_number = slice_number;
  tape().sections.back().draws = draws;
}

void close_section() {
  Tape& all = tape();
  const unsigned others = ~bit_of_section();
  std::for_each(all.steps.begin() + first_step_of_section(), all.steps.end(), [others](Step& step) {
    step.smooth_in &= others;
    if (is_round()) {
      step.rule.checks = false;
      step.rule.signature = 0;
    }
  });
  for (const NodePtr& x : all.sections.back().left) {
    x->recording = all.number;
  }
  all.spoilt &= others;
  all.sections.pop_back();
  if (all.sections.empty()) {
    all.steps.clear();
  }
  resume_if_of_use();
}

bool is_round() { return tape().sections.back().purpose == Purpose::round; }

// A map within another section is replayed on the tape, where a loop would be written out again.
bool may_roll_loops() {
  const std::vector<Section>& open = tape().sections;
  return live_recording != 0 && tape().spoilt == 0 && !open.back().keeps_values &&
         open.size() < kMostSections / 2 &&
         std::all_of(open.begin() + 1, open.end(),
                     [](const Section& one) { return one.purpose == Purpose::round; });
}

bool is_for_map() { return tape().sections.front().purpose == Purpose::map; }
bool has_step_limit() { return std::isfinite(tape().sections.front().most_steps); }

bool is_open() { return !tape().sections.empty(); }
bool is_spoilt() { return (tape().spoilt & bit_of_section()) != 0; }

NodePtr input(const NodePtr& x) {
  NodePtr own = record_elementwise([](const Nodes& in) { return in[0]; },
                                   [](Backward& step) { step.bars[0] = step.bar; }, {x}, 0);
  tape().sections.back().input_steps.push_back(own->step);
  if (is_recorded(own) && !is_integral(own->type) && !is_round()) {
    tape().steps.back().smooth_in |= bit_of_section();
  }
  return own;
}

void draw_for_slice(const NodePtr& number) { tape().sections.back().slice_number = number; }

bool draws_for_slices() { return live_recording != 0 && tape().sections.back().slice_number; }

std::pair<std::uint64_t, NodePtr> next_draw(std::uint64_t key, Length length) {
  Section& section = tape().sections.back();
  // Slices that draw different counts would otherwise share positions.
  return {key + ++section.draws * kKeyStep + static_cast<std::uint64_t>(length),
          section.slice_number};
}

std::uint64_t draw_count() { return tape().sections.back().draws; }
void skip_draws(std::uint64_t count) { tape().sections.back().draws += count; }

void throw_no_derivative(const std::string& what) {
  throw Error(Fault::gradient, "there is no derivative of " + what);
}

Step& step_at(int index) { return tape().steps.at(index); }
int step_count() { return static_cast<int>(tape().steps.size()); }
int first_step_of_section() { return tape().sections.back().first_step; }
const std::vector<int>& input_steps_of_section() { return tape().sections.back().input_steps; }
unsigned bit_of_section() { return 1U << (tape().sections.size() - 1); }

}  // namespace cuarray::tape

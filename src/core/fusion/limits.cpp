#include "core/fusion/limits.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/fusion/evaluate.h"
#include "core/tape/plan.h"
#include "core/tape/tape.h"

namespace cuarray {
namespace {

// Bounds the time to compile a kernel, its arguments, and every recursion over a graph.
constexpr int kMaxSteps = 96;
// A formula is long code, so it counts as several steps.
constexpr int kFormulaSteps = 12;
// A lazy node may keep this many times its own size alive, plus kHarmlessBytes.
constexpr std::size_t kMaxHeldRatio = 8;
constexpr std::size_t kHarmlessBytes = std::size_t{32} << 10;
// A part this small of a large node is computed at once, since that one may yet be stored.
constexpr std::size_t kSmallPartBytes = std::size_t{1} << 20;
// A few short steps on one array take hardly longer than reading their result would.
constexpr int kMostCheapSteps = 10;
constexpr int kCheapFusionsBeforeStoring = 8;

int prompt_releases = 0;

bool is_leaf(const Node& node) { return !node.inputs[0] || node.kind == Kind::patch; }

bool is_formula(const Node& node) {
  return node.kind == Kind::distribution || node.kind == Kind::draw;
}

int own_steps(const Node& node) {
  return (is_formula(node) ? kFormulaSteps : 1) +
         static_cast<int>(node.axes.size() + 2 * node.spans.size());
}

// Whether a node reads that input at positions other than its own.
bool moves_input(const Node& node, std::size_t input) {
  return node.kind == Kind::overlay
             ? input == 1
             : input == 0 && (node.kind == Kind::view || node.kind == Kind::gather);
}

// Counts a graph exactly: a node that several others share is counted once for each place at
// which a kernel would compute it.
class GraphCost {
 public:
  void visit(const Node& node, int place) {
    const std::pair<const Node*, int> key{&node, place};
    if (std::find(seen_.begin(), seen_.end(), key) != seen_.end()) {
      return;
    }
    const bool held_already = std::any_of(seen_.begin(), seen_.end(),
                                          [&](const auto& other) { return other.first == &node; });
    seen_.push_back(key);
    if (is_leaf(node)) {
      steps += 1;
      bytes_held += held_already ? 0 : node.bytes_held;
      return;
    }
    steps += own_steps(node);
    has_long_step = has_long_step || is_formula(node) || node.kind == Kind::gather ||
                    (node.kind == Kind::apply && is_long(node.op, node.type));
    for (std::size_t input = 0; input < node.inputs.size() && node.inputs[input]; ++input) {
      visit(*node.inputs[input], moves_input(node, input) ? ++places_ : place);
    }
  }

  int steps = 0;
  std::size_t bytes_held = 0;
  bool has_long_step = false;

 private:
  std::vector<std::pair<const Node*, int>> seen_;
  int places_ = 0;
};

void measure_exactly(Node& node) {
  GraphCost survey;
  survey.visit(node, 0);
  node.steps = survey.steps;
  node.bytes_held = survey.bytes_held;
}

bool holds_too_much(const Node& node) {
  // Measured as doubles at least, so that a comparison of two arrays is not cut from its use.
  const std::size_t own = std::max<std::size_t>(node.bytes(), node.length * sizeof(double));
  const bool is_small_part =
      own <= kSmallPartBytes && moves_input(node, 0) && node.inputs[0]->computes;
  const std::size_t held = std::max(node.bytes_held, is_small_part ? node.inputs[0]->bytes() : 0);
  return held > kMaxHeldRatio * own + kHarmlessBytes ||
         (node.bytes_held > 2 * own && node.bytes_held > memory_capacity() / 2);
}

bool is_cheap(const Node& node) {
  GraphCost cost;
  cost.visit(node, 0);
  return !cost.has_long_step && cost.steps <= kMostCheapSteps &&
         cost.bytes_held <= node.length * (sizeof(double) + 1);
}

// What reads no memory is quicker to compute again, unless it is a formula.
bool is_worth_storing(const Node& node) {
  const bool costly = (node.computes && node.bytes_held > 0) || is_formula(node);
  return costly && node.bytes() <= memory_capacity() / 8;
}

void materialise_reused(const NodePtr& node, std::vector<const Node*>& seen) {
  if (node->kind == Kind::patch) {
    force(node);
  } else if (tape::Plan::tracing != nullptr && node->is_stored()) {
    tape::Plan::tracing->note_read(node);
  }
  if (is_leaf(*node) || std::find(seen.begin(), seen.end(), node.get()) != seen.end()) {
    return;
  }
  seen.push_back(node.get());
  if (node->times_fused >= kFusionsBeforeStoring && is_worth_storing(*node) &&
      (node->times_fused >= kCheapFusionsBeforeStoring || !is_cheap(*node))) {
    node->times_fused = 0;
    if (force_if_room(node)) {
      return;
    }
  }
  ++node->times_fused;
  // A copy, because computing one input can replace this node's inputs.
  const std::array<NodePtr, 3> inputs = node->inputs;
  for (const NodePtr& input : inputs) {
    if (input) {
      materialise_reused(input, seen);
      node->bytes_held = std::max(node->bytes_held, input->bytes_held);
    }
  }
}

}  // namespace

NodePtr within_fusion_limits(NodePtr node) {
  node->steps = own_steps(*node);
  node->computes = node->kind == Kind::apply || node->kind == Kind::select ||
                   node->kind == Kind::overlay || is_formula(*node);
  for (const NodePtr& input : node->inputs) {
    if (input) {
      node->steps += input->steps;
      node->bytes_held += input->bytes_held;
      node->computes = node->computes || input->computes;
    }
  }
  if (node->steps > kMaxSteps || holds_too_much(*node)) {
    measure_exactly(*node);
  }
  while (node->steps > kMaxSteps) {
    const auto steps_of = [](const NodePtr& input) {
      return input && !is_leaf(*input) ? input->steps : 0;
    };
    const NodePtr largest = *std::max_element(
        node->inputs.begin(), node->inputs.end(),
        [&](const NodePtr& a, const NodePtr& b) { return steps_of(a) < steps_of(b); });
    if (steps_of(largest) == 0) {
      break;
    }
    force(largest);
    measure_exactly(*node);
  }
  if (holds_too_much(*node)) {
    force_if_room(node);
  }
  return node;
}

void prepare_to_be_read(const NodePtr& x, Length reads) {
  const bool repeats = ++x->times_viewed > 1 || reads > 2 * x->length;
  if (repeats && x->computes && x->bytes() <= memory_capacity() / 4) {
    force_if_room(x);
  }
}

void prepare_to_be_reused(const NodePtr& x, int kernels) {
  if (kernels > kFusionsBeforeStoring && !is_leaf(*x) && is_worth_storing(*x) && !is_cheap(*x)) {
    force_if_room(x);
  }
}

PromptRelease::PromptRelease() { ++prompt_releases; }

PromptRelease::~PromptRelease() { --prompt_releases; }

void prepare_to_be_stored(Node& node) {
  node.times_fused = 0;
  for (const NodePtr& input : node.inputs) {
    if (prompt_releases > 0 && input.use_count() == 1 && !is_leaf(*input)) {
      prepare_to_be_stored(*input);
    }
  }
}

void prepare_to_be_fused(const NodePtr& root) {
  tape::leave(root);
  const tape::Pause pause;
  std::vector<const Node*> seen;
  seen.reserve(root->steps);
  materialise_reused(root, seen);
}

}  // namespace cuarray

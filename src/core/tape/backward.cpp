// The backward sweep.
#include <algorithm>

#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

bool is_active(int source) {
  return source >= first_step_of_section() && (step_at(source).smooth_in & bit_of_section()) != 0;
}

// Adds a step's shares to the adjoints of its inputs. `bars` has one for each step of the section.
void pass_back(const Step& step, NodePtr& own_bar, Nodes& bars, bool careful) {
  std::vector<bool> wants(step.sources.size());
  std::transform(step.sources.begin(), step.sources.end(), wants.begin(), is_active);
  if (!own_bar || step.length == 0 || std::count(wants.begin(), wants.end(), true) == 0) {
    return;
  }
  const auto holds_complex = [](const NodePtr& x) { return is_complex(x->type); };
  if (holds_complex(step.out) || std::any_of(step.in.begin(), step.in.end(), holds_complex)) {
    throw_no_derivative("work on complex numbers");
  }
  const NodePtr bar = std::move(own_bar);
  Backward sweep{step.in, step.out, bar, std::move(wants), careful, Nodes(step.in.size())};
  step.rule.adjoint(sweep);
  for (std::size_t k = 0; k < step.in.size(); ++k) {
    if (sweep.wants[k] && sweep.bars[k]) {
      const NodePtr share = convert(sweep.bars[k], step.in[k]->type);
      NodePtr& total = bars[step.sources[k] - first_step_of_section()];
      total = total ? operate(Op::add, total, share) : share;
    }
  }
}

}  // namespace

Nodes gradients(const NodePtr& value, const Nodes& inputs, bool careful, bool records) {
  const int first = first_step_of_section();
  Nodes bars(step_count() - first);
  const auto sweep = [&] {
    bars[value->step - first] = constant(value->type, 1, 1);
    for (int index = value->step; index >= first; --index) {
      pass_back(step_at(index), bars[index - first], bars, careful);
    }
  };
  if (is_recorded(value) && is_active(value->step)) {
    records ? sweep() : unrecorded(sweep);
  }
  Nodes found;
  for (const NodePtr& x : inputs) {
    const NodePtr bar = is_recorded(x) && x->step >= first ? bars[x->step - first] : nullptr;
    found.push_back(bar ? bar : constant(x->type, 0, x->length));
  }
  return found;
}

}  // namespace cuarray::tape

// The backward sweep.
#include <algorithm>
#include <optional>

#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

bool is_active(int source) {
  return source >= first_step_of_section() && (step_at(source).smooth_in & bit_of_section()) != 0;
}

}  // namespace

Nodes gradients(const NodePtr& value, const Nodes& inputs, bool careful, bool records) {
  const int first = first_step_of_section();
  Nodes bars(step_count() - first);
  const bool varies = is_recorded(value) && is_active(value->step);
  if (varies) {
    bars[value->step - first] = constant(value->type, 1, 1);
  }
  for (int index = varies ? value->step : -1; index >= first; --index) {
    const Step& step = step_at(index);
    std::vector<bool> wants(step.sources.size());
    std::transform(step.sources.begin(), step.sources.end(), wants.begin(), is_active);
    if (!bars[index - first] || step.length == 0 ||
        std::count(wants.begin(), wants.end(), true) == 0) {
      continue;
    }
    const auto holds_complex = [](const NodePtr& x) { return is_complex(x->type); };
    if (holds_complex(step.out) || std::any_of(step.in.begin(), step.in.end(), holds_complex)) {
      throw_no_derivative("work on complex numbers");
    }
    const NodePtr bar = std::move(bars[index - first]);
    Backward sweep{step.in, step.out, bar, std::move(wants), careful, Nodes(step.in.size())};
    std::optional<Pause> pause;
    if (!records) {
      pause.emplace();
    }
    step.rule.adjoint(sweep);
    for (std::size_t k = 0; k < step.in.size(); ++k) {
      if (sweep.wants[k] && sweep.bars[k]) {
        const NodePtr share = convert(sweep.bars[k], step.in[k]->type);
        NodePtr& total = bars[step.sources[k] - first];
        total = total ? operate(Op::add, total, share) : share;
      }
    }
  }
  Nodes found;
  for (const NodePtr& x : inputs) {
    const NodePtr bar = is_recorded(x) && x->step >= first ? bars[x->step - first] : nullptr;
    found.push_back(bar ? bar : constant(x->type, 0, x->length));
  }
  return found;
}

}  // namespace cuarray::tape

#include "core/tape/repeats.h"

#include <array>
#include <cstdint>
#include <map>

#include "core/tape/step.h"

namespace cuarray::tape {
namespace {

using Words = std::vector<std::uint64_t>;

// Numbers, runs and views are made anew for each use, so they are known by what they are. Any other
// constant is known by its node.
void describe_constant(const Node& x, Words& words) {
  words.insert(words.end(), {static_cast<std::uint64_t>(x.kind), static_cast<std::uint64_t>(x.type),
                             static_cast<std::uint64_t>(x.length)});
  if (x.kind == Kind::constant) {
    const auto bits = x.value.as<std::array<std::uint64_t, 2>>();
    words.insert(words.end(), bits.begin(), bits.end());
  } else if (x.kind == Kind::view) {
    const std::vector<Length> layout = layout_of(x.offset, x.axes);
    words.push_back(layout.size());
    words.insert(words.end(), layout.begin(), layout.end());
    describe_constant(*x.inputs[0], words);
  } else if (x.kind != Kind::sequence) {
    words.push_back(reinterpret_cast<std::uintptr_t>(&x));
  }
}

}  // namespace

std::vector<int> first_equal_steps() {
  const int first = first_step_of_section();
  std::vector<int> firsts;
  std::map<Words, int> seen;
  for (int index = first; index < step_count(); ++index) {
    const Step& step = step_at(index);
    Words words{step.rule.signature};
    for (std::size_t k = 0; k < step.sources.size(); ++k) {
      if (step.sources[k] >= first) {
        // No kind of node has such a number.
        words.push_back(~static_cast<std::uint64_t>(firsts[step.sources[k] - first]));
      } else {
        describe_constant(*step.in[k], words);
      }
    }
    firsts.push_back(step.rule.signature == 0
                         ? index - first
                         : seen.try_emplace(std::move(words), index - first).first->second);
  }
  return firsts;
}

}  // namespace cuarray::tape

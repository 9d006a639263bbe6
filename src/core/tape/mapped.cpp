// The layout of values in a map, which its rules share.
#include <algorithm>

#include "core/graph/reduce.h"
#include "core/tape/plan.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {

NodePtr for_each_slice(const NodePtr& x, Length length, Length slices) {
  return x->length == length * slices ? x : view(x, 0, {{slices, 0}, {length, 1}});
}

NodePtr Mapped::spread(std::size_t k) const { return for_each_slice(in[k], length(k), slices); }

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

NodePtr Mapped::reduced(const NodePtr& x, Reduction reduction) const {
  constexpr Length kFewestInLane = 4;
  reduction.lanes = std::min(team, 1);
  while (team > 0 && 2 * reduction.outputs() * reduction.lanes <= team &&
         2 * kFewestInLane * reduction.lanes <= reduction.length) {
    reduction.lanes *= 2;
  }
  reduction.inner *= slices;
  return reduce(x, reduction);
}

void Mapped::require(const NodePtr& mask) const {
  const Length width = mask->length / slices;
  const NodePtr all =
      width == 1 ? mask : reduced(is_true(mask), {Reducer::All, false, 1, width, 1});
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

}  // namespace cuarray::tape

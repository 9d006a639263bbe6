#include "core/graph/indexing.h"

#include <algorithm>

#include "core/graph/graph.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

// The view that the regular runs make. Other dimensions stay at their first element.
NodePtr view_of_runs(const NodePtr& x, const Selection& selection) {
  std::vector<Axis> axes;
  Length offset = 0;
  Length stride = 1;
  for (const Subscript& subscript : selection) {
    axes.push_back({subscript.count, subscript.positions ? 0 : subscript.step * stride});
    offset += subscript.positions ? 0 : subscript.start * stride;
    stride *= subscript.extent;
  }
  return view(x, offset, axes);
}

}  // namespace

Length selected_count(const Selection& selection) {
  double count = 1;
  for (const Subscript& subscript : selection) {
    count *= static_cast<double>(subscript.count);
  }
  return checked_length(count);
}

NodePtr extract(const NodePtr& x, const Selection& selection) {
  const bool regular =
      std::none_of(selection.begin(), selection.end(),
                   [](const Subscript& subscript) { return subscript.positions != nullptr; });
  if (regular) {
    return view_of_runs(x, selection);
  }
  NodePtr picked = gather(x, selected_positions(selection));
  tape::note_resample(picked, x, selection);
  return picked;
}

NodePtr selected_positions(const Selection& selection) {
  if (selection.size() == 1 && selection[0].positions) {
    return selection[0].positions;
  }
  const Length count = selected_count(selection);
  Length length = 1;
  for (const Subscript& subscript : selection) {
    length *= subscript.extent;
  }
  const DType type = position_type(length);
  if (count == 0 || length == 0) {
    return constant(type, scalar::na<double>(), count);
  }
  NodePtr positions = view_of_runs(sequence(length), selection);
  Length stride = 1;
  Length before = 1;
  for (const Subscript& subscript : selection) {
    if (subscript.positions) {
      const Length after = count / before / subscript.count;
      const NodePtr spread =
          view(subscript.positions, 0, {{before, 0}, {subscript.count, 1}, {after, 0}});
      const NodePtr whole = convert(convert(spread, position_type(subscript.extent)), type);
      const NodePtr steps = operate(Op::subtract, whole, constant(type, 1, count));
      positions =
          operate(Op::add, positions,
                  operate(Op::multiply, steps, constant(type, static_cast<double>(stride), count)));
    }
    stride *= subscript.extent;
    before *= subscript.count;
  }
  return positions;
}

}  // namespace cuarray

#include "core/graph/assign.h"

#include <algorithm>
#include <utility>

#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

// The launches and the bookkeeping of an in-place write cost about as much as copying this many
// elements, which also bounds the chain of patches that an old value can keep alive.
constexpr Length kElementsPerWrite = 4096;
// A write is small if it covers at most this share of the array.
constexpr Length kSmallShare = 16;

// The same positions, with NA for each one that comes again later.
NodePtr last_occurrences(const Subscript& subscript) {
  const NodePtr order = convert(sequence(subscript.count), DType::float64);
  const NodePtr latest = constant(DType::float64, 0, subscript.extent);
  scatter(order, subscript.positions, force(latest), subscript.extent, Task::scatter_largest);
  const NodePtr is_last = operate(Op::equal, gather(latest, subscript.positions), order);
  return select(is_last, subscript.positions,
                constant(subscript.positions->type, scalar::na<double>(), subscript.count));
}

// The block that a selection covers, or nothing if it is not an ascending run in every dimension.
std::vector<Span> as_block(const Selection& selection) {
  const Subscript& first = selection[0];
  if (selection.size() == 1 && !first.positions && first.step > 1) {
    // Every step-th element is one row of a matrix with that many rows.
    return {{first.step, first.start % first.step, 1},
            {first.extent, first.start / first.step, first.count}};
  }
  std::vector<Span> spans;
  for (const Subscript& subscript : selection) {
    if (subscript.positions || subscript.step != 1) {
      return {};
    }
    spans.push_back({subscript.extent, subscript.start, subscript.count});
  }
  return spans;
}

NodePtr write_in_place(const NodePtr& x, const NodePtr& positions, const NodePtr& values) {
  // Both may read x, so they are computed before it changes.
  for (const NodePtr& input : {positions, values}) {
    if (input->bytes_held > 0) {
      force(input);
    }
  }
  NodePtr result = take_over_storage(x, positions);
  scatter(values, positions, result->storage->data(), x->length);
  return result;
}

}  // namespace

bool is_worth_patching(const Node& x, Length count) {
  const bool small = count <= x.length / kSmallShare && 2 * kElementsPerWrite <= x.length;
  const bool copy_is_due =
      x.patched >= x.length && memory_use().live + x.bytes() <= memory_capacity() / 2;
  return small && x.is_stored() && !copy_is_due;
}

NodePtr take_over_storage(const NodePtr& x, const NodePtr& positions) {
  const NodePtr previous = gather(x, positions);
  force(previous);
  NodePtr result = stored(x->type, x->length, x->storage);
  result->patched = x->patched + positions->length + kElementsPerWrite;
  x->kind = Kind::patch;
  x->storage.reset();
  x->inputs = {result, positions, previous};
  x->patched = 0;
  return result;
}

NodePtr distinct_positions(Selection selection) {
  for (Subscript& subscript : selection) {
    if (subscript.may_repeat && subscript.count > 1) {
      subscript.positions = last_occurrences(subscript);
    }
  }
  return selected_positions(selection);
}

NodePtr assign(const NodePtr& x, Selection selection, const NodePtr& values) {
  if (values->length == 0 || x->length == 0) {
    return x;
  }
  const auto is_recorded = [](const Subscript& pick) { return tape::is_recorded(pick.positions); };
  if (tape::is_recorded(x, values) ||
      std::any_of(selection.begin(), selection.end(), is_recorded)) {
    return tape::record_assign(x, selection, values);
  }
  std::vector<Span> block = as_block(selection);
  if (!block.empty() && values->length == x->length) {
    return values;
  }
  // A second write suggests a loop, whose rounds should not pile up in one kernel.
  const bool is_rewritten = x->kind == Kind::overlay || x->kind == Kind::patch;
  if (is_rewritten) {
    force_if_room(x);
  }
  const bool in_place = is_worth_patching(*x, values->length);
  // In such a loop a plain copy is far quicker than an overlay, which asks about every element.
  const bool is_touched_up =
      (is_rewritten || x->patched > 0) && values->length <= x->length / kSmallShare;
  if (!block.empty() && !in_place && !is_touched_up) {
    return overlay(x, values, std::move(block));
  }
  const NodePtr positions = distinct_positions(std::move(selection));
  if (in_place) {
    return write_in_place(x, positions, values);
  }
  StoragePtr copy = allocate(x->type, x->length);
  store(x, copy->data());
  scatter(values, positions, copy->data(), x->length);
  NodePtr result = stored(x->type, x->length, std::move(copy));
  result->patched = values->length;
  return result;
}

}  // namespace cuarray

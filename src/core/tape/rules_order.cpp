// Rules for what finds positions. None has a derivative, and a sort is a gather at such positions.
#include "core/graph/assign.h"
#include "core/graph/reduce.h"
#include "core/tape/rules.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

// Up to this length, comparing all pairs of a slice is quicker than sorting all slices together.
constexpr Length kLongestCompared = 128;

// Each element's number within its slice.
NodePtr columns_of(const Mapped& step, Length length) {
  return view(sequence(length), 0, {{step.slices, 0}, {length, 1}});
}

// For each slice, the numbers of its elements put at the `places` that they have.
NodePtr placed_numbers(const Mapped& step, const NodePtr& places, Length count) {
  const Length all = step.slices * count;
  return assign(constant(DType::integer, 1, all),
                {{all, places->length, 0, 1, step.in_whole(places)}},
                columns_of(step, places->length / step.slices));
}

// An element's place is one more than the count of those that come before it.
NodePtr order_by_comparing(const Mapped& step, const NodePtr& x, bool decreasing) {
  const Length slices = step.slices;
  const Length length = x->length / slices;
  const auto both = [&](const NodePtr& values, Length across, Length stride) {
    return std::pair<Value, Value>{
        view(values, 0, {{slices, across}, {length, stride}, {length, 0}}),
        view(values, 0, {{slices, across}, {length, 0}, {length, stride}})};
  };
  const auto [own, other] = both(x, 1, slices);
  const auto [own_number, other_number] = both(sequence(length), 0, 1);
  const Value before =
      choose(other == own, other_number < own_number, decreasing ? other > own : other < own);
  const Value places = reduce(before.node, {Reducer::Sum, false, slices * length, length, 1});
  return placed_numbers(step, (places + 1).node, length);
}

NodePtr order_by_sorting(const Mapped& step, SortRule rule) {
  const Length length = step.length(0);
  const Length all = length * step.slices;
  const NodePtr owners = view(sequence(step.slices), 0, {{length, 0}, {step.slices, 1}});
  const Value before = (Value(owners) - 1) * static_cast<double>(length);
  const NodePtr ties = step.in.size() == 1
                           ? nullptr
                           : convert((before + step.by_slice(step.spread(1))).node, DType::integer);
  const NodePtr overall = sort_order(step.by_slice(step.spread(0)), rule, ties);
  const int bits = std::ilogb(static_cast<double>(step.slices)) + 1;
  const NodePtr within = sort_order(owners, {false, Missing::last, bits}, overall);
  return step.by_element(view(convert((within - before).node, DType::integer), 0, {{all, 1}}));
}

}  // namespace

NodePtr record_nonzero(const NodePtr& mask) {
  NodePtr positions = unrecorded([&] { return nonzero_positions(mask); });
  const Length count = positions->length;
  Rule rule;
  rule.forward = [](const Nodes& in) { return nonzero_positions(in[0]); };
  rule.mapped = [count](const Mapped& step) {
    const Length length = step.length(0);
    const Value taken = is_na(step.in[0]) | step.in[0];
    const Value counts = reduce(taken.node, {Reducer::Sum, false, step.slices, length, 1});
    step.require((counts == static_cast<double>(count)).node);
    if (count == 0) {
      return constant(DType::integer, 0, 0);
    }
    const Value ranks = step.by_element(prefix_scan(step.by_slice(taken.node), Scan::sum, length));
    return placed_numbers(step, choose(taken, ranks, ranks.like(scalar::na<double>())).node, count);
  };
  rule.checks = true;
  return record(std::move(rule), {mask}, std::move(positions));
}

NodePtr record_order(const NodePtr& x, SortRule order, const NodePtr& ties) {
  Rule rule;
  rule.forward = [order](const Nodes& in) {
    return sort_order(in[0], order, in.size() > 1 ? in[1] : nullptr);
  };
  rule.mapped = [order](const Mapped& step) {
    const bool compares = step.in.size() == 1 && step.length(0) <= kLongestCompared &&
                          reduce_all(is_na(step.in[0]).node, Reducer::Any, false).as<double>() == 0;
    return step.length(0) == 0 ? constant(DType::integer, 0, 0)
           : compares          ? order_by_comparing(step, step.in[0], order.decreasing)
                               : order_by_sorting(step, order);
  };
  return record(std::move(rule), ties ? Nodes{x, ties} : Nodes{x});
}

NodePtr record_sorted(const NodePtr& x) {
  const auto present = reduce_all((~is_na(x)).node, Reducer::Sum, false).as<double>();
  const NodePtr positions = sort_order(x, {false, Missing::last, 0}, nullptr);
  return gather(x, view(positions, 0, {{static_cast<Length>(present), 1}}));
}

NodePtr record_search(const NodePtr& x, const NodePtr& table, bool count_equal) {
  Rule rule;
  rule.forward = [count_equal](const Nodes& in) {
    return search_sorted(in[0], in[1], count_equal);
  };
  rule.mapped = [count_equal](const Mapped& step) {
    return step.varies[1] ? nullptr : search_sorted(step.in[0], step.in[1], count_equal);
  };
  return record(std::move(rule), {x, table});
}

}  // namespace cuarray::tape

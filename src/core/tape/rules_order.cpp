// Rules for what finds positions. None has a derivative, and a sort is a gather at such positions.
#include <algorithm>

#include "core/graph/assign.h"
#include "core/graph/reduce.h"
#include "core/tape/rules.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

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

NodePtr mapped_order(const Mapped& step, SortRule rule) {
  const Length length = step.length(0);
  rule.period = rule.period > 0 ? std::min(rule.period, length) : length;
  const Value firsts =
      view(sequence(step.slices * length), 0, {{step.slices, length}, {length, 0}});
  const Value before = firsts - constant(DType::integer, 1, firsts.node->length);
  const NodePtr ties =
      step.in.size() == 1 ? nullptr : step.by_slice((before + step.spread(1)).node);
  const NodePtr all = sort_order(step.by_slice(step.spread(0)), rule, ties);
  return (Value(step.by_element(all)) - before).node;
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
    return step.length(0) == 0 ? constant(DType::integer, 0, 0) : mapped_order(step, order);
  };
  rule.signature = signature_of(
      "order",
      {order.decreasing ? 1 : 0, static_cast<Length>(order.missing), order.bits, order.period});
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

NodePtr record_bin_counts(const NodePtr& x, Length bins) {
  Rule rule;
  rule.forward = [bins](const Nodes& in) { return bin_counts(in[0], bins); };
  rule.mapped = [bins](const Mapped& step) {
    const Length all = bins * step.slices;
    return position_type(all) == DType::integer ? bin_counts(step.in_whole(step.in[0]), all)
                                                : nullptr;
  };
  rule.signature = signature_of("counts", {bins});
  return record(std::move(rule), {x});
}

}  // namespace cuarray::tape

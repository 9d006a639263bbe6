#include "core/ordering/ordering.h"

#include <cmath>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/fusion/evaluate.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/runtime/counters.h"
#include "core/runtime/runtime.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

// A longer group is summed in pieces, so that many threads share it.
constexpr Length kLongestSegment = 1024;
constexpr Length kLongestSortedApart = 2048;

// A new array that one call to the back end fills.
template <class Fill>
NodePtr filled(DType type, Length length, Fill fill) {
  StoragePtr out = allocate(type, length);
  if (length > 0) {
    record_event(Event::kernel, out->bytes(), [&] { fill(backend().ordering(), out->data()); });
  }
  return stored(type, length, std::move(out));
}

const int* positions_in(const NodePtr& x) {
  return x ? static_cast<const int*>(force(x)) : nullptr;
}

bool is_missing_at(const NodePtr& x, Length offset) {
  const Scalar value = element_at(x, offset);
  return is_integral(x->type) ? scalar::is_missing(value.as<int>())
                              : scalar::is_missing(value.as<double>());
}

NodePtr segment_sums(const NodePtr& x, Length rows, const NodePtr& listed, const NodePtr& starts,
                     bool skip_missing) {
  const Values values{x->type, force(x), x->length};
  const Segments segments{positions_in(listed), positions_in(starts), starts->length, rows};
  return filled(DType::float64, segments.count * (x->length / rows),
                [&](OrderingBackend& device, void* out) {
                  device.segmented_sum(values, segments, skip_missing, static_cast<double*>(out));
                });
}

}  // namespace

Values sortable_values(const NodePtr& x) {
  if (is_complex(x->type) || position_type(x->length) != DType::integer) {
    throw Error(Fault::argument, "cannot sort " + std::to_string(x->length) + " values of type " +
                                     type_name(x->type) + ": the limit is 2^31 - 1 real values");
  }
  return {x->type, force(x), x->length};
}

NodePtr prefix_scan(const NodePtr& x, Scan kind, Length period) {
  if (tape::is_recorded(x)) {
    return tape::record_scan(x, kind, period);
  }
  DType type = x->type;
  if (is_integral(type)) {
    type = kind == Scan::product ? DType::float64 : DType::integer;
  }
  const bool in_own_precision = kind == Scan::sum && type == DType::float32;
  // Logical and integer values are stored alike.
  const NodePtr input =
      in_own_precision || type == DType::integer ? x : convert(x, double_precision(type));
  const Values values{input->type, force(input), input->length};
  const auto scan = [&](OrderingBackend& device, void* out) {
    device.scan(kind, values, period, out);
  };
  return convert(filled(promote(input->type, DType::integer), x->length, scan), type);
}

NodePtr sorted(const NodePtr& x) {
  if (tape::is_recorded(x)) {
    return tape::record_sorted(x);
  }
  const Values values = sortable_values(x);
  NodePtr all = filled(x->type, x->length,
                       [&](OrderingBackend& device, void* out) { device.sort(values, out); });
  if (x->length == 0 || !(is_missing_at(all, 0) || is_missing_at(all, x->length - 1))) {
    return all;
  }
  const NodePtr present = operate(Op::invert, operate(Op::is_na, all));
  const auto count = static_cast<Length>(reduce_all(present, Reducer::Sum, false).as<double>());
  const auto first = reduce_all(present, Reducer::WhichMaximum, false).as<double>();
  return view(all, static_cast<Length>(first) - 1, {{count, 1}});
}

NodePtr sort_order(const NodePtr& x, SortRule rule, const NodePtr& ties) {
  if (tape::is_recorded(x, ties)) {
    return tape::record_order(x, rule, ties);
  }
  rule.period = rule.period < x->length ? rule.period : 0;
  // A long stretch would be left to one block of threads. So all are sorted, and then parted.
  if (rule.period > kLongestSortedApart) {
    const Length stretches = x->length / rule.period;
    const NodePtr owners = view(sequence(stretches), 0, {{rule.period, 0}, {stretches, 1}});
    rule.period = 0;
    return sort_order(owners,
                      {false, Missing::last, std::ilogb(static_cast<double>(stretches)) + 1},
                      sort_order(x, rule, ties));
  }
  const Values values = sortable_values(x);
  const int* earlier = positions_in(ties);
  return filled(DType::integer, x->length, [&](OrderingBackend& device, void* out) {
    device.order(values, rule, earlier, static_cast<int*>(out));
  });
}

NodePtr search_sorted(const NodePtr& x, const NodePtr& table, bool count_equal) {
  if (tape::is_recorded(x, table)) {
    return tape::record_search(x, table, count_equal);
  }
  if (table->length == 0) {
    return constant(DType::integer, 0, x->length);
  }
  // A float cannot hold every integer.
  const DType type =
      x->type == table->type ? x->type : double_precision(promote(x->type, table->type));
  const NodePtr sought = convert(x, type);
  const NodePtr known = convert(table, type);
  const Values values{type, force(sought), x->length};
  const Values entries = sortable_values(known);
  return filled(DType::integer, x->length, [&](OrderingBackend& device, void* out) {
    device.search(values, entries, count_equal, static_cast<int*>(out));
  });
}

NodePtr bin_counts(const NodePtr& x, Length bins) {
  if (tape::is_recorded(x)) {
    return tape::record_bin_counts(x, bins);
  }
  const NodePtr whole = convert(x, DType::integer);
  const Values values = sortable_values(whole);
  return filled(DType::integer, bins, [&](OrderingBackend& device, void* out) {
    store(constant(DType::integer, 0, bins), out);
    if (values.length > 0) {
      device.count(values, static_cast<int*>(out), bins);
    }
  });
}

Groups groups_of(const NodePtr& listed, const NodePtr& opens) {
  tape::leave(listed);
  tape::leave(opens);
  const Length rows = listed->length;
  if (rows <= kLongestSegment) {
    return {listed, opens, nonzero_positions(opens), nullptr};
  }
  const NodePtr remainders =
      operate(Op::modulo, sequence(rows), constant(DType::integer, kLongestSegment, rows));
  const NodePtr starts =
      nonzero_positions(operate(Op::either, opens, operate(Op::invert, remainders)));
  return {listed, opens, starts, nonzero_positions(gather(opens, starts))};
}

NodePtr group_sums(const NodePtr& x, const Groups& groups, bool skip_missing) {
  if (tape::is_recorded(x)) {
    return tape::record_group_sums(x, groups, skip_missing);
  }
  const NodePtr pieces =
      segment_sums(x, groups.listed->length, groups.listed, groups.starts, skip_missing);
  return groups.joins ? segment_sums(pieces, groups.starts->length, nullptr, groups.joins, false)
                      : pieces;
}

}  // namespace cuarray

// Rules for reductions, scans and sums by group.
#include "core/fusion/evaluate.h"
#include "core/graph/assign.h"
#include "core/graph/reduce.h"
#include "core/tape/rules.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

// The elements that a reduction takes together.
class Slices {
 public:
  explicit Slices(const Reduction& shape) : shape_(shape) {}

  [[nodiscard]] Value spread(const Value& each) const {
    return view(each.node, 0,
                {{shape_.inner, 1}, {shape_.length, 0}, {shape_.outer, shape_.inner}});
  }

  [[nodiscard]] Value reduced(Reducer reducer, const Value& x) const {
    return reduce(x.node,
                  {reducer, shape_.skip_missing, shape_.inner, shape_.length, shape_.outer});
  }

  // The product of the other elements. Up to two zeros are kept apart, for a second derivative.
  [[nodiscard]] Value other_factors(const Value& x, const Value& y) const {
    const Value is_zero = holds(x == 0);
    const Value zeros = spread(reduced(Reducer::Sum, is_zero));
    const Value rest = spread(reduced(Reducer::Product, choose(is_zero, x.like(1), x)));
    const Value other_zero = spread(reduced(Reducer::Sum, zero_where(~is_zero, x))) - x;
    return choose(is_zero, rest * choose(zeros == 1, x.like(1), (zeros == 2) * other_zero),
                  spread(y) / choose(is_zero, x.like(1), x));
  }

 private:
  Reduction shape_;
};

Value reduction_adjoint(const Reduction& reduction, const Backward& step) {
  const Slices slices(reduction);
  const Value x = convert(step.in[0], DType::float64);
  const Value bar = step.bar;
  switch (reduction.reducer) {
    case Reducer::Sum:
    case Reducer::SerialSum:
      return slices.spread(bar);
    case Reducer::Mean:
    case Reducer::SerialMean:
      return slices.spread(reduction.skip_missing ? bar / slices.reduced(Reducer::Sum, ~is_na(x))
                                                  : bar / static_cast<double>(reduction.length));
    case Reducer::Product:
      return chained(slices.spread(bar), slices.other_factors(x, step.out), step.careful);
    case Reducer::Norm:
      return chained(slices.spread(bar), x / slices.spread(step.out), step.careful);
    default:
      break;
  }
  // Ties for an extreme share it. Each use has its own comparison, which is not worth storing.
  const auto is_extreme = [&] {
    const Value equal = x == slices.spread(step.out);
    return step.careful ? holds(equal) : equal;
  };
  const Value share = slices.spread(bar / slices.reduced(Reducer::Sum, is_extreme()));
  return choose(is_extreme(), share, share.like(0));
}

NodePtr sums_from_the_end(const NodePtr& x, Length period) {
  const std::vector<Axis> backwards{{period, -1}, {x->length / period, period}};
  return view(prefix_scan(view(x, period - 1, backwards), Scan::sum, period), period - 1,
              backwards);
}

NodePtr scan_adjoint(Scan kind, Length period, const Backward& step) {
  const Value x = step.in[0];
  if (kind == Scan::sum) {
    return sums_from_the_end(step.bar, period);
  }
  if (kind == Scan::product) {
    return (Value(sums_from_the_end(chained(step.bar, step.out, step.careful), period)) / x).node;
  }
  const Value records = zero_where(~holds(x == step.out), sequence(x.node->length));
  return sum_at(step.bar, prefix_scan(records.node, Scan::maximum, period), x.node->length);
}

// The groups of equal positions, and the position of each.
struct Targets {
  Targets(const NodePtr& positions, Length length) : extent(length) {
    const NodePtr whole = convert(positions, DType::integer);
    const NodePtr listed = sort_order(whole, {false, Missing::last, 0}, nullptr);
    const Value sorted = gather(whole, listed);
    force(sorted.node);
    const Value before = gather(sorted.node, (Value(sequence(listed->length)) - 1).node);
    const NodePtr opens = (~holds(sorted == before)).node;
    groups = groups_of(listed, opens);
    places = gather(sorted.node, nonzero_positions(opens));
    force(places);
  }

  [[nodiscard]] NodePtr sums(const NodePtr& values) const {
    return assign(constant(DType::float64, 0, extent), {{extent, places->length, 0, 1, places}},
                  group_sums(values, groups, false));
  }

  Length extent;
  Groups groups;
  NodePtr places;
};

}  // namespace

NodePtr record_reduce(const NodePtr& x, const Reduction& reduction) {
  Rule rule;
  rule.forward = [reduction](const Nodes& in) { return reduce(in[0], reduction); };
  if (reduction.reducer < Reducer::WhichMinimum || reduction.reducer > Reducer::Variance) {
    rule.adjoint = [reduction](Backward& step) {
      const Value bar = reduction_adjoint(reduction, step);
      step.bars[0] = (reduction.skip_missing ? zero_where(is_na(step.in[0]), bar) : bar).node;
    };
  }
  rule.mapped = [reduction](const Mapped& step) {
    // As when `if` asks whether its condition is NA.
    const bool is_truth = reduction.reducer == Reducer::Any || reduction.reducer == Reducer::All;
    if (is_truth && reduction.length == 1 && !reduction.skip_missing) {
      return convert(convert(step.in[0], DType::logical), DType::float64);
    }
    return step.reduced(step.in[0], reduction);
  };
  rule.signature = signature_of(
      "reduce", {static_cast<Length>(reduction.reducer), reduction.skip_missing ? 1 : 0,
                 reduction.inner, reduction.length, reduction.outer});
  return record(std::move(rule), {x});
}

NodePtr record_scan(const NodePtr& x, Scan kind, Length period) {
  Rule rule;
  rule.forward = [=](const Nodes& in) { return prefix_scan(in[0], kind, period); };
  rule.adjoint = [=](Backward& step) { step.bars[0] = scan_adjoint(kind, period, step); };
  rule.mapped = [=](const Mapped& step) {
    return step.by_element(prefix_scan(step.by_slice(step.in[0]), kind, period));
  };
  return record(std::move(rule), {x});
}

NodePtr record_group_sums(const NodePtr& x, const Groups& groups, bool skip_missing) {
  Rule rule;
  rule.forward = [=](const Nodes& in) { return group_sums(in[0], groups, skip_missing); };
  rule.adjoint = [=](Backward& step) {
    const Length rows = groups.listed->length;
    const Length columns = step.in[0]->length / rows;
    const NodePtr owners =
        assign(constant(DType::integer, 0, rows), {{rows, rows, 0, 1, groups.listed}},
               prefix_scan(groups.opens, Scan::sum, rows));
    const Value bar = extract(step.bar, {{step.bar->length / columns, rows, 0, 1, owners},
                                         {columns, columns, 0, 1, nullptr}});
    step.bars[0] = (skip_missing ? zero_where(is_na(step.in[0]), bar) : bar).node;
  };
  rule.mapped = [=](const Mapped& step) {
    return step.by_element(group_sums(step.by_slice(step.in[0]), groups, skip_missing));
  };
  return record(std::move(rule), {x});
}

NodePtr sum_at(const NodePtr& values, const NodePtr& positions, Length length) {
  if (values->length == 0) {
    return constant(DType::float64, 0, length);
  }
  Rule rule;
  if (is_recorded(positions)) {
    rule.forward = [length](const Nodes& in) { return Targets(in[1], length).sums(in[0]); };
  } else {
    // Constant positions are sorted once, for every replay.
    rule.forward = [targets = Targets(positions, length)](const Nodes& in) {
      return targets.sums(in[0]);
    };
  }
  rule.adjoint = [](Backward& step) {
    const NodePtr lands = gather(sequence(step.bar->length), step.in[1]);
    step.bars[0] = zero_where(is_na(lands), gather(step.bar, step.in[1])).node;
  };
  rule.mapped = [length](const Mapped& step) {
    return sum_at(step.spread(0), step.in_whole(step.spread(1)), length * step.slices);
  };
  const Nodes in{values, positions};
  return is_recorded(values, positions) ? record(std::move(rule), in) : rule.forward(in);
}

}  // namespace cuarray::tape

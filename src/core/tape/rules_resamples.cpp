// Cross-products of resampled rows, as in a bootstrap. t(x[i, ]) %*% z[i, ] weights each row by how
// often i has it, so a map need not write out each slice's rows.
#include <algorithm>

#include "core/graph/bind.h"
#include "core/graph/reduce.h"
#include "core/tape/matrices.h"
#include "core/tape/rules.h"

namespace cuarray::tape {
namespace {

// Shorter resamples are quicker within a slice's own kernel.
constexpr Length kFewestRows = 512;
constexpr Length kMostTermsAtOnce = Length{1} << 24;

// A weight of zero must cancel the product of any two elements.
bool is_moderate(const Dense& x) {
  return reduce_all(operate(Op::abs, x.values), Reducer::Maximum, false).as<double>() < 1e140;
}

// `weights` and the result have a row for each slice.
NodePtr weighted_products(const Dense& x, const Dense& z, const Dense& weights) {
  const Length rows = x.rows;
  Nodes parts;
  if (weights.rows < z.columns) {
    for (Length slice = 0; slice < weights.rows; ++slice) {
      const Value own = view(weights.values, slice, {{rows, weights.rows}, {z.columns, 0}});
      parts.push_back(multiply(turned(x), plain({(own * z.values).node, rows, z.columns})));
    }
    return stack(parts, x.columns * z.columns);
  }
  // Otherwise it pays to multiply each pair of columns once for all slices.
  const Length width = std::max<Length>(kMostTermsAtOnce / x.values->length, 1);
  for (Length first = 0; first < z.columns; first += width) {
    const Length count = std::min(width, z.columns - first);
    const Value terms = Value(view(x.values, 0, {{x.values->length, 1}, {count, 0}})) *
                        view(z.values, first * rows, {{rows, 1}, {x.columns, 0}, {count, rows}});
    parts.push_back(multiply(plain(weights), plain({terms.node, rows, x.columns * count})));
  }
  return stack(parts, 1);
}

struct ResampledProduct {
  // The inputs are the counts, and the two matrices.
  [[nodiscard]] NodePtr operator()(const Nodes& in, Length slices) const {
    const Length cells = left_columns * right_columns;
    const NodePtr left = convert(in[1], DType::float64);
    const NodePtr right = in[2] == in[1] ? left : convert(in[2], DType::float64);
    Value sums = weighted_products({left, rows, left_columns}, {right, rows, right_columns},
                                   {in[0], slices, rows});
    if (left == right) {
      sums = (sums +
              view(sums.node, 0,
                   {{slices, 1}, {left_columns, slices * left_columns}, {left_columns, slices}})) /
             2;
    }
    // A position that is NA or out of range is not counted, and picks a row of NA.
    const NodePtr counted = reduce(in[0], {Reducer::Sum, false, slices, rows, 1});
    return choose(Value(view(counted, 0, {{slices, 1}, {cells, 0}})) == static_cast<double>(picks),
                  sums, sums.like(scalar::na<double>()))
        .node;
  }

  Length rows;
  Length picks;
  Length left_columns;
  Length right_columns;
};

}  // namespace

void note_resample(const NodePtr& picked, const NodePtr& x, const Selection& selection) {
  const auto is_whole = [](const Subscript& along) {
    return !along.positions && along.count == along.extent && along.step == 1;
  };
  const Subscript& rows = selection[0];
  if (is_recorded(picked) && !is_recorded(x) && is_for_map() && rows.count >= kFewestRows &&
      2 * rows.count >= rows.extent && x->length > 0 &&
      std::all_of(selection.begin() + 1, selection.end(), is_whole)) {
    step_at(picked->step).resample = {{x, rows.extent, x->length / rows.extent}, rows.positions};
  }
}

void note_resample_view(const NodePtr& seen, const NodePtr& x, const std::vector<Axis>& axes) {
  if (!is_recorded(seen) || seen->length != x->length) {
    return;
  }
  const Resample& own = step_at(x->step).resample;
  if (own.positions && !own.is_transposed) {
    const Length picks = own.positions->length;
    if (layout_of(0, axes) == layout_of(0, {{own.source.columns, picks}, {picks, 1}})) {
      step_at(seen->step).resample = {own.source, own.positions, true};
    }
  }
}

NodePtr record_resampled_product(const ProductOperand& left, const ProductOperand& right) {
  if (!is_recorded(left.values) || !is_recorded(right.values) || is_round()) {
    return nullptr;
  }
  const Resample first = step_at(left.values->step).resample;
  const Resample second = step_at(right.values->step).resample;
  const NodePtr& positions = first.positions;
  const Dense& x = first.source;
  const Dense& z = second.source;
  if (!is_recorded(positions) || positions != second.positions || x.rows != z.rows) {
    return nullptr;
  }
  const Length picks = positions->length;
  const auto sums_over_rows = [picks](const ProductOperand& factor, const Resample& own,
                                      bool sums_down) {
    return (sums_down ? factor.rows : factor.columns) == picks &&
           (sums_down != own.is_transposed || own.source.columns == 1);
  };
  if (!sums_over_rows(left, first, left.transposed) ||
      !sums_over_rows(right, second, !right.transposed) ||
      floating_type(promote(x.values->type, z.values->type)) != DType::float64 ||
      !unrecorded([&] { return is_moderate(x) && is_moderate(z); })) {
    return nullptr;
  }
  const ResampledProduct product{x.rows, picks, x.columns, z.columns};
  Rule rule;
  rule.forward = [product](const Nodes& in) { return product(in, 1); };
  rule.mapped = [product](const Mapped& step) { return product(step.in, step.slices); };
  const NodePtr weights = convert(bin_counts(positions, x.rows), DType::float64);
  return record(std::move(rule), {weights, x.values, z.values});
}

}  // namespace cuarray::tape

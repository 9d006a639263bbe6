// Rules for what moves values: views, gathers, assignments and joins.
#include <algorithm>

#include "core/graph/assign.h"
#include "core/graph/bind.h"
#include "core/graph/reduce.h"
#include "core/tape/rules.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

NodePtr zeros_like(const NodePtr& x, Length length) { return constant(x->type, 0, length); }

Length extent_of(const std::vector<Axis>& axes) {
  Length all = 1;
  for (const Axis& axis : axes) {
    all *= axis.extent;
  }
  return all;
}

// Sums over the axes that repeat a value, and drops them.
NodePtr without_repeats(NodePtr bar, std::vector<Axis>& axes) {
  std::vector<Axis> kept;
  for (const Axis& axis : axes) {
    if (axis.extent > 1 && axis.stride == 0) {
      const Length inner = extent_of(kept);
      bar =
          reduce(bar, {Reducer::Sum, false, inner, axis.extent, bar->length / inner / axis.extent});
    } else if (axis.extent > 1) {
      kept.push_back(axis);
    }
  }
  axes = std::move(kept);
  return bar;
}

// Zeros, with `bar` at the places of a view. It is null unless those are a block of some array.
NodePtr placed_as_block(const NodePtr& bar, Length offset, const std::vector<Axis>& axes,
                        Length length) {
  // Each axis of the view, made to ascend, and the same axis of `bar`.
  std::vector<std::pair<Axis, Axis>> pairs;
  Length own_offset = 0;
  Length own_stride = 1;
  for (const Axis& axis : axes) {
    const Length turned = axis.stride < 0 ? axis.extent - 1 : 0;
    offset += turned * axis.stride;
    own_offset += turned * own_stride;
    pairs.push_back({{axis.extent, std::llabs(axis.stride)},
                     {axis.extent, axis.stride < 0 ? -own_stride : own_stride}});
    own_stride *= axis.extent;
  }
  std::sort(pairs.begin(), pairs.end(),
            [](const auto& a, const auto& b) { return a.first.stride < b.first.stride; });
  if (pairs.empty() || pairs.front().first.stride > 1) {
    pairs.insert(pairs.begin(), {{1, 1}, {1, 0}});
  }
  std::vector<Span> spans;
  std::vector<Axis> own_axes;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const Axis& axis = pairs[k].first;
    const bool is_last = k + 1 == pairs.size();
    const Length next = is_last ? length : pairs[k + 1].first.stride;
    const Length extent = ceil_div(next, axis.stride);
    const Length start = offset / axis.stride % extent;
    if ((!is_last && next % axis.stride != 0) || start + axis.extent > extent) {
      return nullptr;
    }
    spans.push_back({extent, start, axis.extent});
    own_axes.push_back(pairs[k].second);
  }
  const NodePtr block = view(bar, own_offset, own_axes);
  return bar->length == length ? block : overlay(zeros_like(bar, length), block, spans);
}

NodePtr view_adjoint(NodePtr bar, Length offset, std::vector<Axis> axes, Length length) {
  const Length whole = extent_of(axes);
  // Recycling may end part of the way through.
  if (bar->length < whole && axes.back().stride == 0) {
    bar = overlay(zeros_like(bar, whole), bar, {{whole, 0, bar->length}});
  }
  if (bar->length == whole) {
    bar = without_repeats(bar, axes);
    if (NodePtr placed = placed_as_block(bar, offset, axes, length)) {
      return placed;
    }
  }
  return sum_at(bar, view(sequence(length), offset, axes, bar->length), length);
}

NodePtr spanned(const NodePtr& x, const std::vector<Span>& spans) {
  Selection selection;
  for (const Span& span : spans) {
    selection.push_back({span.extent, span.count, span.start, 1, nullptr});
  }
  return extract(x, selection);
}

template <class T>
std::vector<T> with_first(T first, std::vector<T> rest) {
  rest.insert(rest.begin(), std::move(first));
  return rest;
}

NodePtr assign_runs(const NodePtr& x, const Selection& runs, const NodePtr& values) {
  Rule rule;
  rule.forward = [runs](const Nodes& in) { return assign(in[0], runs, in[1]); };
  rule.adjoint = [runs](Backward& step) {
    const NodePtr nothing = zeros_like(step.bar, step.in[1]->length);
    step.bars[0] = step.wants[0] ? assign(step.bar, runs, nothing) : nullptr;
    step.bars[1] = step.wants[1] ? extract(step.bar, runs) : nullptr;
  };
  rule.mapped = [runs](const Mapped& step) {
    const Subscript all{step.slices, step.slices, 0, 1, nullptr};
    return assign(step.spread(0), with_first(all, runs), step.spread(1));
  };
  return record(std::move(rule), {x, values});
}

Selection listed(const NodePtr& positions, Length extent, bool may_repeat) {
  return {{extent, positions->length, 0, 1, positions, may_repeat}};
}

NodePtr assign_listed(const NodePtr& x, const NodePtr& positions, bool may_repeat,
                      const NodePtr& values) {
  Rule rule;
  rule.forward = [may_repeat](const Nodes& in) {
    return assign(in[0], listed(in[2], in[0]->length, may_repeat), in[1]);
  };
  rule.adjoint = [may_repeat](Backward& step) {
    const Selection picks = listed(step.in[2], step.bar->length, may_repeat);
    if (step.wants[0]) {
      step.bars[0] = assign(step.bar, picks, zeros_like(step.bar, step.in[1]->length));
    }
    if (step.wants[1]) {
      const NodePtr last = distinct_positions(picks);
      step.bars[1] = zero_where(is_na(last), gather(step.bar, last)).node;
    }
  };
  rule.mapped = [may_repeat](const Mapped& step) {
    const NodePtr all = step.spread(0);
    return assign(all, listed(step.in_whole(step.spread(2)), all->length, may_repeat),
                  step.spread(1));
  };
  return record(std::move(rule), {x, values, positions});
}

}  // namespace

NodePtr record_view(const NodePtr& x, Length offset, const std::vector<Axis>& axes, Length length) {
  if (offset == 0 && length == x->length && axes.size() == 1 && axes[0].stride == 1) {
    return x;
  }
  Rule rule;
  rule.forward = [=](const Nodes& in) { return view(in[0], offset, axes, length); };
  rule.adjoint = [=](Backward& step) {
    step.bars[0] = view_adjoint(step.bar, offset, axes, step.in[0]->length);
  };
  rule.mapped = [=](const Mapped& step) { return step.viewed(step.in[0], axes, offset, length); };
  rule.signature = signature_of("view", with_first(length, layout_of(offset, axes)));
  NodePtr seen = record(std::move(rule), {x});
  note_resample_view(seen, x, axes);
  return seen;
}

NodePtr record_gather(const NodePtr& x, const NodePtr& positions) {
  Rule rule;
  rule.forward = [](const Nodes& in) { return gather(in[0], in[1]); };
  rule.adjoint = [](Backward& step) {
    step.bars[0] = step.wants[0] ? sum_at(step.bar, step.in[1], step.in[0]->length) : nullptr;
  };
  rule.mapped = [](const Mapped& step) {
    return gather(step.in[0], step.varies[0] ? step.in_whole(step.spread(1)) : step.in[1]);
  };
  rule.signature = signature_of("gather");
  return record(std::move(rule), {x, positions});
}

NodePtr record_overlay(const NodePtr& x, const NodePtr& block, const std::vector<Span>& spans) {
  Rule rule;
  rule.forward = [spans](const Nodes& in) { return overlay(in[0], in[1], spans); };
  rule.adjoint = [spans](Backward& step) {
    const NodePtr nothing = zeros_like(step.bar, step.in[1]->length);
    step.bars[0] = step.wants[0] ? overlay(step.bar, nothing, spans) : nullptr;
    step.bars[1] = step.wants[1] ? spanned(step.bar, spans) : nullptr;
  };
  rule.mapped = [spans](const Mapped& step) {
    return overlay(step.spread(0), step.spread(1),
                   with_first(Span{step.slices, 0, step.slices}, spans));
  };
  return record(std::move(rule), {x, block});
}

NodePtr record_assign(const NodePtr& x, const Selection& selection, const NodePtr& values) {
  bool is_listed = false;
  bool repeats_vary = false;
  for (const Subscript& subscript : selection) {
    is_listed = is_listed || subscript.positions;
    repeats_vary = repeats_vary || (subscript.may_repeat && subscript.count > 1 &&
                                    is_recorded(subscript.positions));
  }
  if (!is_listed) {
    return assign_runs(x, selection, values);
  }
  return assign_listed(x,
                       repeats_vary ? selected_positions(selection) : distinct_positions(selection),
                       repeats_vary, values);
}

NodePtr record_stack(const Nodes& pieces, Length columns) {
  Rule rule;
  rule.forward = [columns](const Nodes& in) { return stack(in, columns); };
  rule.adjoint = [columns](Backward& step) {
    Length top = 0;
    for (std::size_t k = 0; k < step.in.size(); ++k) {
      const Length rows = step.in[k]->length / columns;
      if (step.wants[k]) {
        step.bars[k] = view(step.bar, top, {{rows, 1}, {columns, step.bar->length / columns}});
      }
      top += rows;
    }
  };
  rule.mapped = [columns](const Mapped& step) { return stack(step.all_spread(), columns); };
  return record(std::move(rule), pieces);
}

}  // namespace cuarray::tape

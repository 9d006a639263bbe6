#include "core/graph/graph.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/fusion/limits.h"
#include "core/tape/rules.h"

namespace cuarray {
namespace {

bool integer_na_fills_complex = false;

NodePtr make_node(Kind kind, DType type, Length length, NodePtr a, NodePtr b = {}, NodePtr c = {}) {
  auto node = std::make_shared<Node>(kind, type, length);
  node->inputs = {std::move(a), std::move(b), std::move(c)};
  return node;
}

// Drops axes of extent 1 and joins neighbours that continue one another.
std::vector<Axis> simplified(const std::vector<Axis>& axes) {
  std::vector<Axis> kept;
  for (const Axis& axis : axes) {
    if (axis.extent == 1) {
      continue;
    }
    if (!kept.empty() && kept.back().extent * kept.back().stride == axis.stride) {
      kept.back().extent *= axis.extent;
    } else {
      kept.push_back(axis);
    }
  }
  if (kept.empty()) {
    kept.push_back({1, 1});
  }
  return kept;
}

// Makes a view of `inner` one of that view's own input, unless an axis would run off the end of one
// of inner's axes into the next.
bool see_through(const Node& inner, Length& offset, std::vector<Axis>& axes) {
  std::vector<Axis> mapped = axes;
  Length start = inner.offset;
  Length step = 1;
  for (const Axis& own : inner.axes) {
    const bool is_last = &own == &inner.axes.back();
    const Length first = is_last ? offset / step : offset / step % own.extent;
    Length lowest = first;
    Length highest = first;
    for (std::size_t k = 0; k < axes.size(); ++k) {
      const Length size = std::llabs(axes[k].stride);
      if (size >= step && (is_last || size < step * own.extent)) {
        if (size % step != 0) {
          return false;
        }
        (axes[k].stride < 0 ? lowest : highest) += (axes[k].extent - 1) * (axes[k].stride / step);
        mapped[k].stride = axes[k].stride / step * own.stride;
      }
    }
    if (lowest < 0 || highest >= own.extent) {
      return false;
    }
    start += first * own.stride;
    step *= own.extent;
  }
  offset = start;
  axes = simplified(mapped);
  return true;
}

}  // namespace

void require_same_length(const NodePtr& a, const NodePtr& b) {
  if (a->length != b->length) {
    throw Error(Fault::shape, "operands of lengths " + std::to_string(a->length) + " and " +
                                  std::to_string(b->length) + " do not conform");
  }
}

Length checked_length(double length) {
  if (!(length >= 0 && length <= static_cast<double>(kLongestArray))) {
    throw Error(Fault::memory, "the result would have more than 2^52 elements, which is R's limit");
  }
  return static_cast<Length>(length);
}

NodePtr constant(DType type, Scalar value, Length length) {
  auto node = std::make_shared<Node>(Kind::constant, type, length);
  node->value = value;
  return node;
}

NodePtr constant(DType type, double value, Length length) {
  const Scalar converted = with_element_type(type, [value](auto element) {
    using T = decltype(element);
    return Scalar(scalar::is_na(value) ? scalar::na<T>() : scalar::convert<T>(value));
  });
  return constant(type, converted, length);
}

NodePtr sequence(Length length) {
  return std::make_shared<Node>(Kind::sequence, position_type(length), length);
}

void set_integer_na_fills_complex(bool fills) { integer_na_fills_complex = fills; }

NodePtr convert(const NodePtr& x, DType type) {
  if (x->type == type) {
    return x;
  }
  if (tape::is_recorded(x)) {
    return tape::record_convert(x, type);
  }
  if (type == DType::logical) {
    return operate(Op::as_logical, x);
  }
  NodePtr converted;
  if (x->kind == Kind::constant) {
    const Scalar value = with_element_type(x->type, [&](auto from) {
      return with_element_type(type, [&](auto to) {
        return Scalar(scalar::convert<decltype(to)>(x->value.as<decltype(from)>()));
      });
    });
    converted = constant(type, value, x->length);
  } else {
    converted = within_fusion_limits(make_node(Kind::convert, type, x->length, x));
  }
  if (integer_na_fills_complex && is_integral(x->type) && is_complex(type)) {
    return select(operate(Op::is_na, x), constant(type, scalar::na<double>(), x->length),
                  converted);
  }
  return converted;
}

NodePtr operate(Op op, const NodePtr& a, const NodePtr& b) {
  if (tape::is_recorded(a, b)) {
    return tape::record_operate(op, a, b);
  }
  require_same_length(a, b);
  const OpInfo& about = info(op);
  const DType operands = operand_type(op, a->type, b->type);
  const DType result = result_type(op, operands);
  // Logical and integer values are stored alike.
  const auto brought = [operands](const NodePtr& x) {
    return is_integral(x->type) && is_integral(operands) ? x : convert(x, operands);
  };
  const NodePtr first = brought(a);
  NodePtr node =
      make_node(Kind::apply, result, a->length, first, about.operands == 2 ? brought(b) : nullptr);
  node->op = op;
  return within_fusion_limits(std::move(node));
}

NodePtr select(const NodePtr& test, const NodePtr& yes, const NodePtr& no) {
  if (tape::is_recorded(test, yes, no)) {
    return tape::record_select(test, yes, no);
  }
  require_same_length(test, yes);
  require_same_length(test, no);
  const DType type = promote(yes->type, no->type);
  return within_fusion_limits(make_node(Kind::select, type, test->length,
                                        convert(test, DType::logical), convert(yes, type),
                                        convert(no, type)));
}

NodePtr fold(Op op, const std::vector<NodePtr>& operands, Length length) {
  NodePtr result;
  for (const NodePtr& operand : operands) {
    result = result ? operate(op, result, recycle(operand, length)) : recycle(operand, length);
  }
  return result;
}

NodePtr is_true(const NodePtr& mask) {
  return operate(Op::both, mask, operate(Op::invert, operate(Op::is_na, mask)));
}

NodePtr view(const NodePtr& x, Length offset, const std::vector<Axis>& axes, Length length) {
  if (tape::is_recorded(x)) {
    return tape::record_view(x, offset, axes, length);
  }
  if (x->kind == Kind::constant || length == 0) {
    return constant(x->type, x->value, length);
  }
  std::vector<Axis> plain = simplified(axes);
  const auto is_whole = [&](const NodePtr& source) {
    return offset == 0 && length == source->length && plain.size() == 1 && plain[0].stride == 1;
  };
  if (is_whole(x)) {
    return x;
  }
  prepare_to_be_read(x, length);
  NodePtr source = x->kind == Kind::view && see_through(*x, offset, plain) ? x->inputs[0] : x;
  if (is_whole(source)) {
    return source;
  }
  NodePtr node = make_node(Kind::view, x->type, length, source);
  node->offset = offset;
  node->axes = std::move(plain);
  return within_fusion_limits(std::move(node));
}

NodePtr view(const NodePtr& x, Length offset, const std::vector<Axis>& axes) {
  double length = 1;
  for (const Axis& axis : axes) {
    length *= static_cast<double>(axis.extent);
  }
  return view(x, offset, axes, checked_length(length));
}

NodePtr recycle(const NodePtr& x, Length length) {
  if (x->length == length) {
    return x;
  }
  if (x->length == 0) {
    return constant(x->type, scalar::na<double>(), length);
  }
  return view(x, 0, {{x->length, 1}, {(length + x->length - 1) / x->length, 0}}, length);
}

NodePtr gather(const NodePtr& x, const NodePtr& positions) {
  if (tape::is_recorded(x, positions)) {
    return tape::record_gather(x, positions);
  }
  if (x->length == 0 || positions->length == 0) {
    return constant(x->type, scalar::na<double>(), positions->length);
  }
  prepare_to_be_read(x, positions->length);
  const NodePtr usable =
      is_integral(positions->type) ? positions : convert(positions, DType::float64);
  return within_fusion_limits(make_node(Kind::gather, x->type, positions->length, x, usable));
}

NodePtr overlay(const NodePtr& x, const NodePtr& block, std::vector<Span> spans) {
  if (tape::is_recorded(x, block)) {
    return tape::record_overlay(x, block, spans);
  }
  NodePtr node = make_node(Kind::overlay, x->type, x->length, x, block);
  node->spans = std::move(spans);
  return within_fusion_limits(std::move(node));
}

}  // namespace cuarray

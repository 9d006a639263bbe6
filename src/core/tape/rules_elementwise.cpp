// Rules for the table of operations.
#include <optional>
#include <string>

#include "core/tape/rules.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {
namespace {

bool is_flat(Op op) {
  return op == Op::quotient || (op >= Op::sign && op <= Op::signif) || op == Op::imaginary_part ||
         op == Op::argument;
}

std::optional<double> fixed_number(const Value& x) {
  const bool is_fixed = x.node->kind == Kind::constant && !is_recorded(x.node);
  return is_fixed ? std::optional(convert(x.node, DType::float64)->value.as<double>())
                  : std::nullopt;
}

Value power_slope(bool by_base, const Value& a, const Value& b, const Value& y) {
  if (!by_base) {
    return zero_where((a == 0) & (b > 0), y * log_of(a));
  }
  if (const std::optional<double> power = fixed_number(b)) {
    return *power == 0 || *power == 1 ? a.like(*power)
           : *power == 2              ? 2 * a
                                      : *power * apply(Op::power, a, a.like(*power - 1));
  }
  return zero_where((a == 0) & (b == 0), b * apply(Op::power, a, b - 1));
}

// The derivative of y = op(a, b) by a, if `first`, and otherwise by b.
Value slope(Op op, bool first, const Value& a, const Value& b, const Value& y) {
  constexpr double kPi = scalar::kPi;
  switch (op) {
    case Op::multiply:
      return first ? b : a;
    case Op::divide:
      if (const std::optional<double> divisor = fixed_number(b); divisor && first) {
        return a.like(1 / *divisor);
      }
      return first ? 1 / b : -y / b;
    case Op::power:
      return power_slope(first, a, b, y);
    case Op::modulo:
      return first ? a.like(1) : -apply(Op::quotient, a, b);
    // A tie is shared, as a central difference has it.
    case Op::pmin:
    case Op::pmax:
    case Op::pmin_present:
    case Op::pmax_present:
      return y.like(1) * holds(y == (first ? a : b)) / (y.like(0) + holds(y == a) + holds(y == b));
    case Op::abs:
    case Op::modulus:
      return apply(Op::sign, a);
    case Op::sqrt:
      return 0.5 / y;
    case Op::exp:
      return y;
    case Op::expm1:
      return apply(Op::exp, a);
    case Op::log:
      return 1 / a;
    case Op::log_base:
      return (first ? 1 / a : -y / b) / log_of(b);
    case Op::log2:
      return (1 / std::log(2)) / a;
    case Op::log10:
      return (1 / std::log(10)) / a;
    case Op::log1p:
      return 1 / (1 + a);
    case Op::cos:
      return -apply(Op::sin, a);
    case Op::sin:
      return apply(Op::cos, a);
    case Op::tan:
      return 1 + y * y;
    case Op::acos:
      return -1 / root_of((1 - a) * (1 + a));
    case Op::asin:
      return 1 / root_of((1 - a) * (1 + a));
    case Op::atan:
      return 1 / (1 + a * a);
    case Op::atan2:
      return (first ? b : -a) / (a * a + b * b);
    case Op::cosh:
      return apply(Op::sinh, a);
    case Op::sinh:
      return apply(Op::cosh, a);
    case Op::tanh:
      return apply(Op::power, apply(Op::cosh, a), a.like(-2));
    case Op::acosh:
      return 1 / apply(Op::sinh, y);
    case Op::asinh:
      return 1 / apply(Op::cosh, y);
    case Op::atanh:
      return 1 / ((1 - a) * (1 + a));
    case Op::cospi:
      return -kPi * apply(Op::sinpi, a);
    case Op::sinpi:
      return kPi * apply(Op::cospi, a);
    case Op::tanpi:
      return kPi * (1 + y * y);
    case Op::gamma:
      return y * apply(Op::digamma, a);
    case Op::lgamma:
      return apply(Op::digamma, a);
    case Op::digamma:
      return apply(Op::trigamma, a);
    default:
      throw_no_derivative(std::string("`") + info(op).name + "`");
  }
}

void operation_adjoint(Op op, Backward& step) {
  for (std::size_t k = 0; k < step.in.size(); ++k) {
    if (!step.wants[k]) {
      continue;
    }
    if (op == Op::negate || (op == Op::subtract && k == 1)) {
      step.bars[k] = operate(Op::negate, step.bar);
    } else if (op == Op::add || op == Op::subtract || op == Op::real_part || op == Op::conjugate) {
      step.bars[k] = step.bar;
    } else {
      const Value a = convert(step.in.front(), step.out->type);
      const Value b = convert(step.in.back(), step.out->type);
      step.bars[k] = chained(step.bar, slope(op, k == 0, a, b, step.out), step.careful);
    }
  }
}

}  // namespace

NodePtr record_convert(const NodePtr& x, DType type) {
  return record_elementwise([type](const Nodes& in) { return convert(in[0], type); },
                            [](Backward& step) { step.bars[0] = step.bar; }, {x},
                            signature_of("convert", {static_cast<Length>(type)}));
}

NodePtr record_operate(Op op, const NodePtr& a, const NodePtr& b) {
  // A double's bits would carry its value past the tape.
  if (op >= Op::word_in && op <= Op::integer_bits) {
    leave(a);
  }
  std::function<void(Backward&)> adjoint;
  if (!is_flat(op) || is_complex(a->type)) {
    adjoint = [op](Backward& step) { operation_adjoint(op, step); };
  }
  return record_elementwise([op](const Nodes& in) { return operate(op, in.front(), in.back()); },
                            adjoint, info(op).operands == 2 ? Nodes{a, b} : Nodes{a},
                            signature_of("operate", {static_cast<Length>(op)}));
}

NodePtr record_select(const NodePtr& test, const NodePtr& yes, const NodePtr& no) {
  const auto adjoint = [](Backward& step) {
    const Value bar = step.bar;
    const Value mask = step.in[0];
    step.bars[1] = step.wants[1] ? choose(holds(mask), bar, bar.like(0)).node : nullptr;
    step.bars[2] = step.wants[2] ? choose(holds(~mask), bar, bar.like(0)).node : nullptr;
  };
  return record_elementwise([](const Nodes& in) { return select(in[0], in[1], in[2]); }, adjoint,
                            {convert(test, DType::logical), yes, no}, signature_of("select"));
}

}  // namespace cuarray::tape

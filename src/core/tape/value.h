// Nodes with arithmetic, so that a rule reads as its formula.
#pragma once

#include <utility>

#include "core/graph/graph.h"

namespace cuarray::tape {

struct Value {
  Value(NodePtr values) : node(std::move(values)) {}  // NOLINT(google-explicit-constructor)

  // A number of this one's length and precision.
  [[nodiscard]] Value like(double number) const {
    return constant(floating_type(node->type), number, node->length);
  }

  NodePtr node;
};

inline Value apply(Op op, const Value& x) { return operate(op, x.node); }
inline Value apply(Op op, const Value& a, const Value& b) { return operate(op, a.node, b.node); }

#define CUARRAY_OPERATOR(symbol, op)                                                         \
  inline Value operator symbol(const Value& a, const Value& b) { return apply(op, a, b); }   \
  inline Value operator symbol(const Value& a, double b) { return apply(op, a, a.like(b)); } \
  inline Value operator symbol(double a, const Value& b) { return apply(op, b.like(a), b); }
CUARRAY_OPERATOR(+, Op::add)
CUARRAY_OPERATOR(-, Op::subtract)
CUARRAY_OPERATOR(*, Op::multiply)
CUARRAY_OPERATOR(/, Op::divide)
CUARRAY_OPERATOR(==, Op::equal)
CUARRAY_OPERATOR(<, Op::less)
CUARRAY_OPERATOR(>, Op::greater)
CUARRAY_OPERATOR(&, Op::both)
CUARRAY_OPERATOR(|, Op::either)
#undef CUARRAY_OPERATOR

inline Value operator-(const Value& x) { return apply(Op::negate, x); }
// R's `!`, which in C++ would be taken for a test of a pointer.
inline Value operator~(const Value& x) { return apply(Op::invert, x); }
inline Value is_na(const Value& x) { return apply(Op::is_na, x); }
inline Value is_finite(const Value& x) { return apply(Op::is_finite, x); }
inline Value holds(const Value& mask) { return is_true(mask.node); }
inline Value log_of(const Value& x) { return apply(Op::log, x); }
inline Value root_of(const Value& x) { return apply(Op::sqrt, x); }

inline Value choose(const Value& test, const Value& yes, const Value& no) {
  return select(test.node, yes.node, no.node);
}

// x, but exactly zero where the mask is TRUE.
inline Value zero_where(const Value& mask, const Value& x) {
  return choose(holds(mask), x.like(0), x);
}

// One link of the chain rule. With care, an element that counts for nothing adds no NaN.
inline NodePtr chained(const Value& bar, const Value& slope, bool careful) {
  return (careful ? zero_where((bar == 0) & ~is_finite(slope), bar * slope) : bar * slope).node;
}

}  // namespace cuarray::tape

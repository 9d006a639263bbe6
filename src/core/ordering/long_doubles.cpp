#include "core/ordering/long_doubles.h"

#include <limits>

#include "core/algebra/dense.h"
#include "core/graph/graph.h"
#include "core/graph/reduce.h"
#include "core/ordering/ordering.h"
#include "core/tape/value.h"

namespace cuarray {
namespace {

using tape::Value;
using Wide = std::numeric_limits<long double>;

// So many equal doubles add up exactly in 64 bits.
constexpr Length kMostExactTerms = 2048;
// A long double is infinite from 2^kHighest, and zero from 2^kLowest.
constexpr double kHighest = Wide::max_exponent;
constexpr double kLowest = Wide::min_exponent - Wide::digits - 1;

Value exponents_of(const NodePtr& x) { return operate(Op::log2, moduli(x)); }

bool any_of(const Value& mask) {
  return reduce_all(mask.node, Reducer::Any, true).as<double>() != 0;
}

bool may_saturate(const NodePtr& x, const Reduction& shape) {
  constexpr double kLargestStep = 1074;
  if (x->length == 0 || static_cast<double>(shape.length) * kLargestStep < kHighest) {
    return false;
  }
  const Value steps = operate(Op::abs, exponents_of(x).node);
  const Reduction travel{Reducer::PlainSum, false, shape.inner, shape.length, shape.outer};
  return any_of(Value(reduce(zero_where(~is_finite(steps), steps).node, travel)) > kHighest - 1);
}

// R's running product stays infinite or zero once it has left the range of long doubles, and the
// engine's has no such limit. So the factor that takes it there is made infinite or zero.
NodePtr saturated_factors(const NodePtr& x, Length period, bool skip_missing) {
  const Value steps = exponents_of(x);
  const Value exponents =
      prefix_scan((skip_missing ? zero_where(is_na(steps), steps) : steps).node, Scan::sum, period);
  const Value beyond = holds(~(exponents < kHighest) | ~(exponents > kLowest));
  const Value passed = prefix_scan(convert(beyond.node, DType::float64), Scan::sum, period);
  const Value limit = choose(exponents > 0, exponents.like(scalar::infinity()), exponents.like(0));
  const Value factors = convert(x, double_precision(x->type));
  return choose(beyond & (passed == 1) & is_finite(steps), factors * limit, factors).node;
}

}  // namespace

void follow_long_doubles(NodePtr& x, Reduction& reduction) {
  const bool drifts =
      Wide::digits == 64 && x->type == DType::float64 && reduction.length > kMostExactTerms;
  if (reduction.reducer == Reducer::Sum && drifts) {
    reduction.reducer = Reducer::SerialSum;
  } else if (reduction.reducer == Reducer::SerialMean && !drifts) {
    reduction.reducer = Reducer::Mean;
  } else if (reduction.reducer == Reducer::Product && may_saturate(x, reduction)) {
    const Length inner = reduction.inner;
    const Length length = reduction.length;
    const NodePtr slices =
        view(x, 0, {{length, inner}, {inner, 1}, {reduction.outer, inner * length}});
    x = saturated_factors(slices, length, reduction.skip_missing);
    reduction = {Reducer::Product, reduction.skip_missing, 1, length, reduction.outputs()};
  }
}

NodePtr running_product(const NodePtr& x, Length period) {
  NodePtr products = prefix_scan(x, Scan::product, period);
  if (x->length == 0 || !any_of(~is_finite(exponents_of(products))) ||
      !may_saturate(x, {Reducer::Product, false, 1, period, x->length / period})) {
    return products;
  }
  return convert(prefix_scan(saturated_factors(x, period, false), Scan::product, period),
                 products->type);
}

}  // namespace cuarray

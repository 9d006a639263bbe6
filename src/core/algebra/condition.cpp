#include "core/algebra/condition.h"

#include <algorithm>
#include <cmath>

#include "core/graph/graph.h"
#include "core/graph/reduce.h"

namespace cuarray {
namespace {

constexpr int kMaxColumnsTried = 4;

NodePtr number(double value, Length length) { return constant(DType::float64, value, length); }

// The inverse of the product, times x.
NodePtr apply_inverse(const std::vector<Triangle>& factors, DType type, const NodePtr& x) {
  const WorkMatrix column(type, x->length, 1);
  column.fill(x);
  run_algebra(column, [&](AlgebraBackend& algebra) {
    for (const Triangle& factor : factors) {
      algebra.solve_triangular(factor, column.block());
    }
  });
  return column.working_values();
}

std::vector<Triangle> adjoint_of(const std::vector<Triangle>& factors) {
  std::vector<Triangle> reversed(factors.rbegin(), factors.rend());
  for (Triangle& factor : reversed) {
    factor.adjoint = !factor.adjoint;
  }
  return reversed;
}

// Numbers of modulus 1. Zero gives 1.
NodePtr complex_signs(const NodePtr& x) {
  const NodePtr sizes = moduli(x);
  return select(operate(Op::greater, sizes, number(0, x->length)), operate(Op::divide, x, sizes),
                number(1, x->length));
}

// 1, ..., 2 in equal steps, with alternating signs.
NodePtr alternating_ramp(Length length) {
  const NodePtr steps = operate(Op::subtract, sequence(length), number(1, length));
  const NodePtr rise = operate(Op::divide, steps, number(static_cast<double>(length - 1), length));
  return operate(Op::multiply, operate(Op::cospi, steps),
                 operate(Op::add, rise, number(1, length)));
}

}  // namespace

// Hager's gradient search with Higham's safeguards: ACM TOMS 14 (1988), algorithms 4.1 and 5.1.
double inverse_norm_estimate(std::vector<Triangle> factors, const MatrixRef& shape,
                             bool infinity_norm) {
  std::vector<Triangle> adjoint = adjoint_of(factors);
  if (infinity_norm) {
    factors.swap(adjoint);
  }
  const Length order = shape.rows;
  const auto size = static_cast<double>(order);
  NodePtr image = apply_inverse(factors, shape.type, number(1 / size, order));
  double estimate = sum_of_moduli(image);
  if (order == 1) {
    return estimate;
  }
  Length column = 0;
  for (int tried = 0; tried < kMaxColumnsTried && std::isfinite(estimate); ++tried) {
    const NodePtr slopes = moduli(apply_inverse(adjoint, shape.type, complex_signs(image)));
    const auto steepest = reduce_all(slopes, Reducer::WhichMaximum, false).as<double>();
    const auto slope_at = [&](Length position) {
      return element_at(slopes, position - 1).as<double>();
    };
    if (steepest == 0) {
      return scalar::infinity();  // Every slope overflowed to NaN.
    }
    if (column > 0 && slope_at(column) == slope_at(static_cast<Length>(steepest))) {
      break;
    }
    column = static_cast<Length>(steepest);
    image = apply_inverse(factors, shape.type,
                          operate(Op::equal, sequence(order), number(steepest, order)));
    const double previous = estimate;
    estimate = sum_of_moduli(image);
    if (estimate <= previous) {
      break;
    }
  }
  const double ramp = sum_of_moduli(apply_inverse(factors, shape.type, alternating_ramp(order)));
  return std::isfinite(estimate + ramp) ? std::max(estimate, ramp / (1.5 * size))
                                        : scalar::infinity();
}

NodePtr pseudo_random_probe(Length length) {
  const NodePtr positions = convert(sequence(length), DType::float64);
  return operate(Op::sin, operate(Op::multiply, positions, positions));
}

}  // namespace cuarray

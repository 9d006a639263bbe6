// Rules for linear systems, Cholesky factors and determinants.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/graph/bind.h"
#include "core/tape/matrices.h"
#include "core/tape/rules.h"

namespace cuarray::tape {
namespace {

bool is_solved(const Solution& solution, double tolerance) {
  return solution.x.values && !(solution.reciprocal_condition < tolerance);
}

// For an adjoint, to which a singular matrix gives NaN.
Dense solved(const Dense& a, const Dense& b) {
  const Dense x = solve(a, b, 0).x;
  return x.values ? x : Dense{Value(b.values).like(scalar::not_a_number()).node, b.rows, b.columns};
}

Dense substituted(const Dense& a, const Dense& b, bool upper, bool is_transposed) {
  return solve_triangular(a, b, a.rows, upper, is_transposed);
}

// The slices' right-hand sides side by side, for a matrix that does not vary.
template <class Solve>
NodePtr solved_together(const Mapped& step, Length order, Solve solve_all) {
  const NodePtr sides = step.by_slice(step.in[1]);
  const NodePtr x = solve_all(Nodes{step.in[0], sides}, sides->length / order);
  return x ? step.by_element(x) : nullptr;
}

// Murray's (2016) formula. Its first half is all triangular, so a large matrix goes in two panels
// of columns, which skip many of the zeros. More would be slower: a narrow solve idles the GPU.
void cholesky_adjoint(Length order, Backward& step) {
  constexpr Length kNarrowestPanel = 256;
  const Length width = std::max(ceil_div(order, 2), kNarrowestPanel);
  const Dense root{step.out, order, order};
  const Dense bar{triangle_of(step.bar, order, true).node, order, order};
  Nodes panels;
  for (Length first = 0; first < order; first += width) {
    const Length end = std::min(first + width, order);
    const Length columns = end - first;
    const Value product = multiply(plain(block_of(bar, 0, first, end, order - first)),
                                   turned(block_of(root, first, first, columns, order - first)));
    const Value offsets = diagonal_offsets(end, columns) + static_cast<double>(first);
    const Value inner = zero_where(offsets < 0, choose(offsets == 0, product / 2, product));
    const Dense half = solve_triangular(root, {inner.node, end, columns}, end, true, false);
    panels.push_back(end == order ? half.values
                                  : overlay(constant(half.values->type, 0, order * columns),
                                            half.values, {{order, 0, end}, {columns, 0, columns}}));
  }
  const Dense turned_half = transposed({stack(panels, 1), order, order});
  step.bars[0] = folded_into_triangle(substituted(root, turned_half, true, false), true);
}

}  // namespace

Solution record_solve(const Dense& a, const Dense& b, double tolerance) {
  Solution solution = unrecorded([&] { return solve(a, b, tolerance); });
  if (!solution.x.values) {
    // The caller's course now depends on that.
    leave(a.values);
    return solution;
  }
  const Length order = a.rows;
  const Length sides = b.columns;
  const auto solve_all = [order, tolerance](const Nodes& in, Length count) {
    const Solution found = solve({in[0], order, order}, {in[1], order, count}, tolerance);
    return is_solved(found, tolerance) ? found.x.values : nullptr;
  };
  Rule rule;
  rule.forward = [=](const Nodes& in) { return solve_all(in, sides); };
  rule.adjoint = [=](Backward& step) {
    const Dense bar = solved(transposed({step.in[0], order, order}), {step.bar, order, sides});
    step.bars[1] = bar.values;
    if (step.wants[0]) {
      step.bars[0] = operate(Op::negate, multiply(plain(bar), turned({step.out, order, sides})));
    }
  };
  rule.mapped = [=](const Mapped& step) {
    if (!step.varies[0]) {
      return solved_together(step, order, solve_all);
    }
    // The batch routine has R's default tolerance.
    if (tolerance > std::numeric_limits<double>::epsilon()) {
      return NodePtr{};
    }
    return checked(step, run_on_slices(step, BatchOp::Solve, {}, {{order, order}, {order, sides}},
                                       {{order, sides}})[0]);
  };
  rule.checks = true;
  solution.x.values = record(std::move(rule), {a.values, b.values}, std::move(solution.x.values));
  return solution;
}

Dense record_solve_triangular(const Dense& a, const Dense& b, bool upper, bool is_transposed) {
  const Length order = a.rows;
  const Length sides = b.columns;
  const auto solve_all = [=](const Nodes& in, Length count) {
    return substituted({in[0], order, order}, {in[1], order, count}, upper, is_transposed).values;
  };
  Rule rule;
  rule.forward = [=](const Nodes& in) { return solve_all(in, sides); };
  rule.adjoint = [=](Backward& step) {
    const Dense x{step.out, order, sides};
    const Dense bar =
        substituted({step.in[0], order, order}, {step.bar, order, sides}, upper, !is_transposed);
    step.bars[1] = bar.values;
    if (step.wants[0]) {
      const Value outer =
          is_transposed ? multiply(plain(x), turned(bar)) : multiply(plain(bar), turned(x));
      step.bars[0] = triangle_of(-outer, order, upper).node;
    }
  };
  rule.mapped = [=](const Mapped& step) {
    if (!step.varies[0]) {
      return solved_together(step, order, solve_all);
    }
    batch::Job job{};
    job.a_form = (upper ? batch::kUpper : batch::kLower) | (is_transposed ? batch::kTransposed : 0);
    return checked(step, run_on_slices(step, BatchOp::Triangular, job,
                                       {{order, order}, {order, sides}}, {{order, sides}})[0]);
  };
  return {record(std::move(rule), {a.values, b.values}), order, sides};
}

Cholesky record_cholesky(const Dense& a) {
  Cholesky found = unrecorded([&] { return cholesky(a); });
  if (found.failed_minor != 0 || !found.finite) {
    return found;
  }
  const Length order = a.rows;
  Rule rule;
  rule.forward = [order](const Nodes& in) {
    const Cholesky again = cholesky({in[0], order, order});
    return again.failed_minor == 0 && again.finite ? again.factor.values : nullptr;
  };
  rule.adjoint = [order](Backward& step) { cholesky_adjoint(order, step); };
  rule.mapped = [order](const Mapped& step) {
    return checked(
        step, run_on_slices(step, BatchOp::Cholesky, {}, {{order, order}}, {{order, order}})[0]);
  };
  rule.checks = true;
  found.factor.values = record(std::move(rule), {a.values}, std::move(found.factor.values));
  return found;
}

NodePtr record_determinant(const Dense& a, bool logarithm, Determinant found) {
  const Length order = a.rows;
  const int sign = found.sign;
  Rule rule;
  rule.forward = [=](const Nodes& in) {
    const Determinant again = determinant({in[0], order, order}, logarithm);
    return again.sign == sign && !std::isnan(again.modulus)
               ? constant(DType::float64, again.modulus, 1)
               : nullptr;
  };
  rule.adjoint = [=](Backward& step) {
    const Dense identity{convert((diagonal_offsets(order) == 0).node, step.in[0]->type), order,
                         order};
    const Value size = logarithm ? Value(step.bar) : Value(step.bar) * step.out;
    step.bars[0] =
        chained(recycle(size.node, order * order),
                solved(transposed({step.in[0], order, order}), identity).values, step.careful);
  };
  rule.mapped = [=](const Mapped& step) {
    const auto [signs, logs, unused] =
        run_on_slices(step, BatchOp::Determinant, {}, {{order, order}}, {{1, 1}, {1, 1}});
    if (!signs) {
      return NodePtr{};
    }
    step.require((Value(signs) == sign).node);
    return logarithm ? checked(step, logs) : operate(Op::exp, checked(step, logs));
  };
  rule.checks = true;
  return record(std::move(rule), {a.values}, constant(DType::float64, found.modulus, 1));
}

}  // namespace cuarray::tape

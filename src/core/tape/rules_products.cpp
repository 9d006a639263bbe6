// Rules for matrix products.
#include <algorithm>
#include <cmath>

#include "core/batch/batch.h"
#include "core/graph/reduce.h"
#include "core/sparse/sparse.h"
#include "core/tape/matrices.h"
#include "core/tape/rules.h"

namespace cuarray::tape {
namespace {

// Each slice's product is one fused reduction up to this many terms, or if it has a vector.
constexpr Length kMostFusedTerms = 512;
// In a slice kernel, a constant factor of so many terms for each thread stays in the cache.
constexpr Length kMostTermsInThread = 128;

ProductOperand with_values(ProductOperand shape, const Value& values) {
  shape.values = values.node;
  return shape;
}

ProductOperand flipped(ProductOperand factor) {
  factor.transposed = !factor.transposed;
  return factor;
}

// The product of an adjoint and a factor. With care, what is not finite in the factor counts only
// where the adjoint is not zero.
NodePtr product_with_bar(const ProductOperand& bar, const ProductOperand& factor, bool bar_first,
                         bool careful) {
  const auto product = [&](const Value& bars, const Value& values) -> Value {
    return bar_first ? multiply(with_values(bar, bars), with_values(factor, values))
                     : multiply(with_values(factor, values), with_values(bar, bars));
  };
  if (!careful) {
    return product(bar.values, factor.values).node;
  }
  const Value is_bad = ~is_finite(factor.values);
  const Value clean = product(bar.values, zero_where(is_bad, factor.values));
  const Value bad_terms = product(~holds(Value(bar.values) == 0), is_bad);
  return choose(bad_terms > 0, clean.like(scalar::not_a_number()), clean).node;
}

struct ProductShape {
  ProductOperand left;
  ProductOperand right;

  [[nodiscard]] Length rows() const { return left.transposed ? left.columns : left.rows; }
  [[nodiscard]] Length depth() const { return left.transposed ? left.rows : left.columns; }
  [[nodiscard]] Length columns() const { return right.transposed ? right.rows : right.columns; }
  // The strides of each factor along the extent that it keeps, and along the depth.
  [[nodiscard]] Axis left_kept() const { return {rows(), left.transposed ? left.rows : 1}; }
  [[nodiscard]] Axis left_deep() const { return {depth(), left.transposed ? 1 : left.rows}; }
  [[nodiscard]] Axis right_kept() const { return {columns(), right.transposed ? 1 : right.rows}; }
  [[nodiscard]] Axis right_deep() const { return {depth(), right.transposed ? right.rows : 1}; }
};

// Takes signs and numbers off the end of a lazy, recorded adjoint, and gives their product.
double take_scale(NodePtr& bar) {
  double scale = 1;
  while (is_recorded(bar) && bar->kind == Kind::apply && is_recorded(bar->inputs[0])) {
    const NodePtr& other = bar->inputs[1];
    const bool is_scaled = bar->op == Op::multiply && step_at(bar->step).sources.back() < 0 &&
                           other->kind == Kind::constant && other->type == DType::float64;
    const double number = is_scaled ? other->value.as<double>() : (bar->op == Op::negate ? -1 : 0);
    // One far from 1 might have kept the product in range.
    if (!(std::abs(std::log2(std::abs(number))) < 32)) {
      break;
    }
    scale *= number;
    bar = NodePtr(bar->inputs[0]);
  }
  return scale;
}

// In `a %*% u - b %*% v / 2` both products then read one adjoint, which is stored once.
void product_adjoint(const ProductShape& shape, Backward& step) {
  const ProductOperand left = with_values(shape.left, step.in[0]);
  const ProductOperand right = with_values(shape.right, step.in[1]);
  ProductOperand bar{step.bar, shape.rows(), shape.columns(), false};
  const double scale = take_scale(bar.values);
  const auto scaled = [scale](const Value& x) { return (scale == 1 ? x : x * scale).node; };
  if (step.wants[0]) {
    step.bars[0] =
        scaled(left.transposed ? product_with_bar(flipped(bar), right, false, step.careful)
                               : product_with_bar(bar, flipped(right), true, step.careful));
  }
  if (step.wants[1]) {
    step.bars[1] =
        scaled(right.transposed ? product_with_bar(flipped(bar), left, true, step.careful)
                                : product_with_bar(bar, flipped(left), false, step.careful));
  }
}

// Each element of each slice's product is a reduction of the terms.
NodePtr fused_product(const ProductShape& shape, const Mapped& step, DType type) {
  const auto terms = [&](std::size_t k, std::vector<Axis> axes) -> Value {
    const NodePtr factor = convert(step.in[k], type);
    if (step.varies[k]) {
      return step.viewed(factor, axes);
    }
    axes.insert(axes.begin(), {step.slices, 0});
    return view(factor, 0, axes);
  };
  const Value products = terms(0, {shape.left_kept(), {shape.columns(), 0}, shape.left_deep()}) *
                         terms(1, {{shape.rows(), 0}, shape.right_kept(), shape.right_deep()});
  const Reducer sum = step.team > 0 && !is_complex(type) ? Reducer::PlainSum : Reducer::Sum;
  const Reduction over_depth{sum, false, shape.rows() * shape.columns(), shape.depth(), 1};
  return shape.depth() == 1 ? products.node
                            : convert(step.reduced(products.node, over_depth), type);
}

NodePtr mapped_product(const ProductShape& shape, const Mapped& step) {
  const Length slices = step.slices;
  const Length rows = shape.rows();
  const Length depth = shape.depth();
  const Length columns = shape.columns();
  const Length terms = rows * depth * columns;
  const DType type = floating_type(promote(step.in[0]->type, step.in[1]->type));
  if (terms == 0) {
    return constant(type, 0, slices * rows * columns);
  }
  if (step.team > 0 && terms <= std::max(kMostFusedTerms, kMostTermsInThread * step.team)) {
    return fused_product(shape, step, type);
  }
  // With a constant factor, all slices make one large product.
  if (!step.varies[1]) {
    const NodePtr tall = step.viewed(step.in[0], {shape.left_kept(), shape.left_deep()});
    return multiply({tall, slices * rows, depth, false}, with_values(shape.right, step.in[1]));
  }
  if (!step.varies[0]) {
    const NodePtr tall = step.viewed(step.in[1], {shape.right_kept(), shape.right_deep()});
    const NodePtr turned_products = multiply({tall, slices * columns, depth, false},
                                             flipped(with_values(shape.left, step.in[0])));
    return step.viewed(turned_products, {{rows, columns}, {columns, 1}});
  }
  if (terms <= kMostFusedTerms || rows == 1 || columns == 1) {
    return fused_product(shape, step, type);
  }
  batch::Job job{};
  job.alpha_re = 1;
  job.a_form = shape.left.transposed ? batch::kTransposed : 0;
  job.b_form = shape.right.transposed ? batch::kTransposed : 0;
  return run_on_slices(
      step, BatchOp::Product, job,
      {{shape.left.rows, shape.left.columns}, {shape.right.rows, shape.right.columns}},
      {{rows, columns}})[0];
}

BatchOperand slices_of(Extents extents, Length slices) {
  BatchOperand operand;
  operand.used = true;
  operand.stride = extents.rows * extents.columns;
  operand.length = operand.stride * slices;
  const auto rows = static_cast<int>(extents.rows);
  const auto columns = static_cast<int>(extents.columns);
  operand.rows = operand.leading = {nullptr, rows, rows};
  operand.columns = {nullptr, columns, columns};
  return operand;
}

}  // namespace

std::array<NodePtr, 3> run_on_slices(const Mapped& step, BatchOp op, batch::Job job,
                                     const std::vector<Extents>& operands,
                                     const std::vector<Extents>& results) {
  // The batch routines factor larger matrices far more slowly than R's loop over the slices would.
  constexpr Length kLargestOrder = 256;
  if (op != BatchOp::Product && operands[0].rows > kLargestOrder) {
    return {};
  }
  std::array<BatchOperand, 3> in;
  std::array<BatchOperand, 3> out;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    in.at(k) = slices_of(operands[k], step.slices);
    in.at(k).values =
        k > 0 && step.in[k] == step.in[0] ? in[0].values : step.by_slice(step.spread(k));
  }
  for (std::size_t k = 0; k < results.size(); ++k) {
    out.at(k) = slices_of(results[k], step.slices);
  }
  job.count = step.slices;
  run_batch(op, job, in, out);
  std::array<NodePtr, 3> found;
  for (std::size_t k = 0; k < results.size(); ++k) {
    found.at(k) = step.by_element(out.at(k).values);
  }
  return found;
}

NodePtr record_multiply(const ProductOperand& left, const ProductOperand& right) {
  if (NodePtr weighted = record_resampled_product(left, right)) {
    return weighted;
  }
  const ProductShape shape{with_values(left, NodePtr{}), with_values(right, NodePtr{})};
  Rule rule;
  rule.forward = [shape](const Nodes& in) {
    return multiply(with_values(shape.left, in[0]), with_values(shape.right, in[1]));
  };
  rule.adjoint = [shape](Backward& step) { product_adjoint(shape, step); };
  rule.mapped = [shape](const Mapped& step) { return mapped_product(shape, step); };
  rule.stores_inputs = true;
  return record(std::move(rule), {left.values, right.values});
}

NodePtr record_sparse_product(const SparseMatrix& a, const SparseMatrix& transposed,
                              const NodePtr& in, Length vectors) {
  for (const SparseMatrix& matrix : {a, transposed}) {
    for (const NodePtr& part : {matrix.starts, matrix.columns, matrix.values}) {
      leave(part);
    }
  }
  if (!is_recorded(in)) {
    return sparse_times_dense(a, in, vectors);
  }
  Rule rule;
  rule.forward = [=](const Nodes& dense) { return sparse_times_dense(a, dense[0], vectors); };
  rule.adjoint = [=](Backward& step) {
    step.bars[0] = record_sparse_product(transposed, a, step.bar, vectors);
  };
  rule.mapped = [=](const Mapped& step) {
    return record_sparse_product(a, transposed, step.in[0], vectors * step.slices);
  };
  return record(std::move(rule), {in});
}

}  // namespace cuarray::tape

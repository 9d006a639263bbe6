// Rules for symmetric eigensystems and singular values. A step's result has the values, and then
// any vectors.
#include "core/graph/bind.h"
#include "core/tape/matrices.h"
#include "core/tape/rules.h"

namespace cuarray::tape {
namespace {

Dense part_of(const NodePtr& all, Length first, Length rows, Length columns) {
  return {view(all, first, {{rows * columns, 1}}), rows, columns};
}

Eigensystem eigen_parts(const NodePtr& all, Length order) {
  return {part_of(all, 0, order, 1).values,
          all->length > order ? part_of(all, order, order, order) : Dense{}};
}

SvdResult singular_parts(const NodePtr& all, Length rows, Length columns) {
  const bool has_vectors = all->length > columns;
  return {part_of(all, 0, columns, 1).values,
          has_vectors ? part_of(all, columns, rows, columns) : Dense{},
          has_vectors ? part_of(all, columns + rows * columns, columns, columns) : Dense{}};
}

// A value for each column of a matrix, or for each row of a square one.
Value by_column(const NodePtr& x, Length rows) { return view(x, 0, {{rows, 0}, {x->length, 1}}); }
Value by_row(const NodePtr& x) { return view(x, 0, {{x->length, 1}, {x->length, 0}}); }

// Divides by the gaps between values. Equal values do no harm unless their vectors are used.
Value over_gaps(const Value& x, const Value& gaps, Length order) {
  const Value is_idle = (diagonal_offsets(order) == 0) | holds((x == 0) & (gaps == 0));
  return zero_where(is_idle, x / choose(is_idle, gaps.like(1), gaps));
}

Value on_diagonal(const NodePtr& x) {
  return zero_where(~(diagonal_offsets(x->length) == 0), by_row(x));
}

void eigen_adjoint(Length order, Backward& step) {
  const Eigensystem bar = eigen_parts(step.bar, order);
  const Eigensystem found = bar.vectors.values ? eigen_parts(step.out, order)
                                               : hermitian_eigen({step.in[0], order, order}, true);
  const Dense& v = found.vectors;
  Value left = Value(v.values) * by_column(bar.values, order);
  if (bar.vectors.values) {
    const Value gaps = by_column(found.values, order) - by_row(found.values);
    const Value turning = over_gaps(multiply(turned(v), plain(bar.vectors)), gaps, order);
    left = left + multiply(plain(v), plain({turning.node, order, order}));
  }
  step.bars[0] = folded_into_triangle(
      {multiply(plain({left.node, order, order}), turned(v)), order, order}, false);
}

// Townsend's (2016) formula for a thin decomposition.
void singular_adjoint(Length rows, Length columns, Backward& step) {
  const SvdResult bar = singular_parts(step.bar, rows, columns);
  const SvdResult found =
      bar.left.values ? singular_parts(step.out, rows, columns)
                      : singular_value_decomposition({step.in[0], rows, columns}, true, false);
  const auto times_left = [&](const Value& square) -> Value {
    return multiply(plain(found.left), plain({square.node, columns, columns}));
  };
  Value inner = on_diagonal(bar.values);
  NodePtr outside;
  if (bar.left.values) {
    const Value across = by_column(found.values, columns);
    const Value down = by_row(found.values);
    const auto skew = [&](const NodePtr& x) {
      return over_gaps(Value(x) - transposed({x, columns, columns}).values,
                       (across - down) * (across + down), columns);
    };
    const NodePtr left_turn = multiply(turned(found.left), plain(bar.left));
    inner = inner + skew(left_turn) * across +
            down * skew(multiply(turned(found.right), plain(bar.right)));
    outside = chained(Value(bar.left.values) - times_left(left_turn),
                      1 / by_column(found.values, rows), step.careful);
  }
  const Value left = outside ? times_left(inner) + outside : times_left(inner);
  step.bars[0] = multiply(plain({left.node, rows, columns}), turned(found.right));
}

// Each slice's values, and then any vectors, of these extents.
NodePtr mapped_spectrum(const Mapped& step, BatchOp op, Extents matrix, bool with_vectors) {
  std::vector<Extents> parts{{matrix.columns, 1}, matrix, {matrix.columns, matrix.columns}};
  parts.resize(!with_vectors ? 1 : op == BatchOp::Eigen ? 2 : 3);
  const std::array<NodePtr, 3> found = run_on_slices(step, op, {}, {matrix}, parts);
  return checked(step, found[0]) && with_vectors
             ? stack(Nodes(found.begin(), found.begin() + static_cast<int>(parts.size())), 1)
             : found[0];
}

}  // namespace

Eigensystem record_eigen(const Dense& a, bool with_vectors) {
  const Length order = a.rows;
  Rule rule;
  rule.forward = [=](const Nodes& in) {
    const Eigensystem found = hermitian_eigen({in[0], order, order}, with_vectors);
    return with_vectors ? stack({found.values, found.vectors.values}, 1) : found.values;
  };
  rule.adjoint = [order](Backward& step) { eigen_adjoint(order, step); };
  rule.mapped = [=](const Mapped& step) {
    return mapped_spectrum(step, BatchOp::Eigen, {order, order}, with_vectors);
  };
  return eigen_parts(record(std::move(rule), {a.values}), order);
}

SvdResult record_svd(const Dense& a, bool with_vectors) {
  const Length rows = a.rows;
  const Length columns = a.columns;
  Rule rule;
  rule.forward = [=](const Nodes& in) {
    const SvdResult found =
        singular_value_decomposition({in[0], rows, columns}, with_vectors, false);
    return with_vectors ? stack({found.values, found.left.values, found.right.values}, 1)
                        : found.values;
  };
  rule.adjoint = [=](Backward& step) { singular_adjoint(rows, columns, step); };
  rule.mapped = [=](const Mapped& step) {
    return mapped_spectrum(step, BatchOp::Singular, {rows, columns}, with_vectors);
  };
  return singular_parts(record(std::move(rule), {a.values}), rows, columns);
}

}  // namespace cuarray::tape

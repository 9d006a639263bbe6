// What the rules for products, systems and spectra share.
#pragma once

#include <array>

#include "core/algebra/dense.h"
#include "core/algebra/product.h"
#include "core/batch/backend.h"
#include "core/tape/step.h"
#include "core/tape/value.h"

namespace cuarray::tape {

inline ProductOperand plain(const Dense& a) { return {a.values, a.rows, a.columns, false}; }
inline ProductOperand turned(const Dense& a) { return {a.values, a.rows, a.columns, true}; }

// Each element's column number less its row number.
inline Value diagonal_offsets(Length rows, Length columns) {
  return Value(view(sequence(columns), 0, {{rows, 0}, {columns, 1}})) -
         view(sequence(rows), 0, {{rows, 1}, {columns, 0}});
}
inline Value diagonal_offsets(Length order) { return diagonal_offsets(order, order); }

inline Value triangle_of(const Value& x, Length order, bool upper) {
  return zero_where(upper ? diagonal_offsets(order) < 0 : diagonal_offsets(order) > 0, x);
}

// The adjoint of a symmetric matrix, as that of the one triangle which a routine reads.
inline NodePtr folded_into_triangle(const Dense& bar, bool upper) {
  const Value both = Value(bar.values) + transposed(bar).values;
  return triangle_of(choose(diagonal_offsets(bar.rows) == 0, bar.values, both), bar.rows, upper)
      .node;
}

// A slice that a batch routine refuses is recorded by itself, where R's own rules judge it.
inline NodePtr checked(const Mapped& step, const NodePtr& values) {
  if (values) {
    step.require(is_finite(values).node);
  }
  return values;
}

struct Extents {
  Length rows;
  Length columns;
};

// A batch operation on each slice's one or two matrices, with up to three results. A slice that
// fails has NA in those. They are null for matrices that are too large.
std::array<NodePtr, 3> run_on_slices(const Mapped& step, BatchOp op, batch::Job job,
                                     const std::vector<Extents>& operands,
                                     const std::vector<Extents>& results);

}  // namespace cuarray::tape

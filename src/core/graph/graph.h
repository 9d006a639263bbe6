// Records operations as nodes. Nothing is computed unless a graph outgrows its bounds.
#pragma once

#include <vector>

#include "core/graph/node.h"

namespace cuarray {

// Throws a memory fault for a length that no R vector can have.
Length checked_length(double length);
void require_same_length(const NodePtr& a, const NodePtr& b);

NodePtr constant(DType type, Scalar value, Length length);
NodePtr constant(DType type, double value, Length length);
// 1, ..., length, as position_type(length).
NodePtr sequence(Length length);

NodePtr convert(const NodePtr& x, DType type);
// R's versions differ on the imaginary part of an integer NA that is made complex.
void set_integer_na_fills_complex(bool fills);

// These take operands of one length, and bring them to one type.
NodePtr operate(Op op, const NodePtr& a, const NodePtr& b);
inline NodePtr operate(Op op, const NodePtr& x) { return operate(op, x, x); }
NodePtr select(const NodePtr& test, const NodePtr& yes, const NodePtr& no);
// An operation of two operands, folded over several that are each recycled to `length`.
NodePtr fold(Op op, const std::vector<NodePtr>& operands, Length length);
// A mask with FALSE for NA.
NodePtr is_true(const NodePtr& mask);

// `length` elements of x: from `offset`, along the axes, the first of them fastest.
NodePtr view(const NodePtr& x, Length offset, const std::vector<Axis>& axes, Length length);
NodePtr view(const NodePtr& x, Length offset, const std::vector<Axis>& axes);
// x repeated or cut to `length`. An empty x gives NA.
NodePtr recycle(const NodePtr& x, Length length);
NodePtr gather(const NodePtr& x, const NodePtr& positions);
NodePtr overlay(const NodePtr& x, const NodePtr& block, std::vector<Span> spans);

}  // namespace cuarray

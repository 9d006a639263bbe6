// Reductions, each fused with the graph that feeds it. They work in double precision.
#pragma once

#include "core/fusion/kernel.h"
#include "core/graph/node.h"

namespace cuarray {

DType reduction_type(Reducer reducer, DType input);

// One value for each output, as reduction_type().
NodePtr reduce(const NodePtr& x, Reduction reduction);

// Reduces all of x and waits for the value, which has the same type.
Scalar reduce_all(const NodePtr& x, Reducer reducer, bool skip_missing);

// One element of x, as double_precision(x->type).
Scalar element_at(const NodePtr& x, Length offset);

// The 1-based positions at which a mask is TRUE or NA, in order.
NodePtr nonzero_positions(const NodePtr& mask);

}  // namespace cuarray

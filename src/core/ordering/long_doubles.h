// Where R's running long doubles give more than a last digit's difference from exact arithmetic.
#pragma once

#include "core/fusion/kernel.h"
#include "core/graph/node.h"

namespace cuarray {

// Makes a reduction of x give what R's sum(), colMeans() or prod() would. It may change both.
void follow_long_doubles(NodePtr& x, Reduction& reduction);

// cumprod(), afresh after every `period` elements.
NodePtr running_product(const NodePtr& x, Length period);

}  // namespace cuarray

// The values of given ranks, by selection.
#pragma once

#include <vector>

#include "core/graph/node.h"

namespace cuarray {

// `ranks` ascend, from 1 up to `present`, the number of x's values that are not missing.
std::vector<double> order_statistics(const NodePtr& x, const std::vector<double>& ranks,
                                     Length present);

}  // namespace cuarray

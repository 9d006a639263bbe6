// Joins arrays: c(), cbind() and rbind().
#pragma once

#include <vector>

#include "core/graph/node.h"

namespace cuarray {

// Treats each piece as a matrix of `columns` columns, and stacks them. With one column that puts
// them end to end. Each piece is computed straight into its place.
NodePtr stack(const std::vector<NodePtr>& pieces, Length columns);

}  // namespace cuarray

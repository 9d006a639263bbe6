// Turns a graph into the code of one kernel.
#pragma once

#include "core/fusion/kernel.h"
#include "core/graph/node.h"

namespace cuarray {

// A kernel that stores every value of `values`, whose graph holds no patch. The caller sets `out`.
Kernel plan(const Node& values);

// A kernel that scatters `values` to the 1-based `positions` of an array of `length` elements.
Kernel plan_scatter(const Node& values, const Node& positions, Length length);

// A kernel that runs `program` on `count` elements of each input. It sets the program's registers.
Kernel plan_program(const std::vector<NodePtr>& inputs, Length count, Program& program);

}  // namespace cuarray

// Turns a graph into the code of one kernel.
#pragma once

#include "core/kernel.h"
#include "core/node.h"

namespace cuarray {

// A kernel that stores every value of `values`, whose graph holds no patch. The caller sets `out`.
Kernel plan(const Node& values);

// A kernel that scatters `values` to the 1-based `positions` of an array of `length` elements.
Kernel plan_scatter(const Node& values, const Node& positions, Length length);

}  // namespace cuarray

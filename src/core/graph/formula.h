// Formulas are the rows of inst/kernels/distributions/table.h and random/table.h: scalar functions
// too long for the table of operations, which a kernel compiles only if it uses one. They work on
// doubles.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/graph/node.h"

namespace cuarray {

// An operand in the type that a formula reads.
NodePtr widened(const NodePtr& x);

const std::vector<const char*>& distribution_names();
const std::vector<const char*>& draw_names();
// Whether a draw loops until it accepts a value.
bool draw_loops(Formula formula);

// The operands have one length. They are made doubles, and so is the result.
NodePtr distribution(std::string_view name, const NodePtr& x, const NodePtr& a, const NodePtr& b,
                     int flags);
// The draws are the first in the key's stream, or those at some 1-based `positions` in it.
NodePtr draw(std::string_view name, const NodePtr& a, const NodePtr& b, std::uint64_t key,
             const NodePtr& positions = nullptr);

}  // namespace cuarray

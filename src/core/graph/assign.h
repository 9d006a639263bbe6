// Replaces elements of an array. Whoever holds the old node still sees the old values.
#pragma once

#include "core/graph/indexing.h"

namespace cuarray {

// `values` has x's type and one element for each pick. The last of repeated picks wins.
NodePtr assign(const NodePtr& x, Selection selection, const NodePtr& values);

// The 1-based positions of the picks, with NA for each one that comes again later.
NodePtr distinct_positions(Selection selection);

// Whether a write of `count` elements should go into x's own memory, and not into a copy.
bool is_worth_patching(const Node& x, Length count);
// Gives a node with x's memory, which may then be written at the positions. They must not read x,
// which becomes "that node, with these values put back".
NodePtr take_over_storage(const NodePtr& x, const NodePtr& positions);

}  // namespace cuarray

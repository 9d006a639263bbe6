// Which elements of an array a set of subscripts picks, once R's rules have been applied to each.
#pragma once

#include <vector>

#include "core/graph/node.h"

namespace cuarray {

// The picks along one dimension: `positions` if there are any, and otherwise a regular run.
struct Subscript {
  Length extent = 0;
  Length count = 0;
  Length start = 0;
  Length step = 1;
  // 1-based, and NA where nothing is picked. Only a lone subscript may pass its extent.
  NodePtr positions;
  bool may_repeat = false;
};

using Selection = std::vector<Subscript>;

Length selected_count(const Selection& selection);

// The picked elements of x, the first dimension fastest.
NodePtr extract(const NodePtr& x, const Selection& selection);

// The 1-based position of each picked element in the whole array.
NodePtr selected_positions(const Selection& selection);

}  // namespace cuarray

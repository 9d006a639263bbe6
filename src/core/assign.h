// Replaces elements of an array. Whoever holds the old node still sees the old values.
#pragma once

#include "core/selection.h"

namespace cuarray {

// `values` has x's type and one element for each pick. The last of repeated picks wins.
NodePtr assign(const NodePtr& x, Selection selection, const NodePtr& values);

}  // namespace cuarray

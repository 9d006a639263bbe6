// Reads the subscripts of a call, and recognises those that are regular runs.
#pragma once

#include <optional>
#include <vector>

#include "core/graph/indexing.h"
#include "r/bridge.h"

namespace cuarray::r {

// A list of the values in a frame's `...`, with R's marker in place of those that are missing.
SEXP subscripts_in(SEXP frame, int count);

// The selection, if x has a subscript for each dimension or a lone one, and all are runs in range.
std::optional<Selection> regular_selection(SEXP x, SEXP subscripts);

// A pick is a run, c(count, from, by), or else list(count, positions, may_repeat, ...).
Selection selection_of(SEXP picks, const std::vector<double>& extents);

}  // namespace cuarray::r

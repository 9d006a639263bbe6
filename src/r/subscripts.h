// Reads the subscripts of a call, and recognises those that are regular runs.
#pragma once

#include <optional>

#include "core/selection.h"
#include "r/bridge.h"

namespace cuarray::r {

// A list of the values in a frame's `...`, with R's marker in place of those that are missing.
SEXP subscripts_in(SEXP frame, int count);

// The selection, if x has a subscript for each dimension or a lone one, and all are runs in range.
std::optional<Selection> regular_selection(SEXP x, SEXP subscripts);

}  // namespace cuarray::r

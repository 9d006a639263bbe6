// Reads the subscripts of a call, and recognises those that are regular runs.
#pragma once

#include <optional>
#include <vector>

#include "core/graph/indexing.h"
#include "r/bridge.h"

namespace cuarray::r {

// A list of the values in a frame's `...`, with R's marker in place of those that are missing.
SEXP subscripts_in(SEXP frame, int count);

// What plain subscripts pick, where they need no thought about warnings or errors.
class PlainSelection {
 public:
  // x must have a subscript for each dimension or a lone one, and all must be in range.
  static std::optional<PlainSelection> of(SEXP x, SEXP subscripts);

  // Without any listed positions.
  [[nodiscard]] const Selection& picks() const { return picks_; }
  // Of the k-th pick along a dimension.
  [[nodiscard]] Length offset(std::size_t dimension, Length k) const;
  [[nodiscard]] Selection uploaded() const;

 private:
  Selection picks_;
  // The positions along each dimension that is not a run. It is empty if all are.
  std::vector<std::vector<int>> listed_;
};

// A pick is a run, c(count, from, by), or else list(count, positions, may_repeat, ...).
Selection selection_of(SEXP picks, const std::vector<double>& extents);

}  // namespace cuarray::r

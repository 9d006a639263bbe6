# LINPACK aliases a column by an estimate of its remainder, which it shrinks at each reflection and
# works out afresh only after a step that leaves less than this part of its square.
linpack_refresh <- 1e-6

# Whether that estimate could lie on the other side of `tol` from the true remainder. R's choice of
# columns then follows from its own rounding, as for a raw cubic in calendar years. `factors`, its
# `diagonal` and the columns' `norms` have those `kept` first, and those `dropped` last.
is_aliasing_in_doubt <- function(factors, diagonal, norms, kept, dropped, tol) {
  # The errors of a sum grow as the root of its length, or as the length if values repeat.
  noise <- max(3 * sqrt(nrow(factors)), nrow(factors) / 10) * .Machine$double.eps
  units <- norms + (norms == 0)
  rank <- length(kept)
  slight <- which((diagonal[seq_len(rank)] / units[seq_len(rank)])^2 < tol^2 + noise)
  suspects <- c(slight, ncol(factors) - length(dropped) + seq_along(dropped))
  if (length(suspects) == 0L || tol <= 0) {
    return(FALSE)
  }
  columns <- triangular_factor(factors)[, suspects, drop = FALSE]
  squares <- (t(matrix(column_keys(columns), nrow(columns))) / units[suspects])^2
  steps <- c(slight - 1L, findInterval(dropped, kept))
  # Column k + 1 has the squares that remain after k reflections.
  remaining <- cbind(squares, 0)
  for (k in rev(seq_len(ncol(squares)))) {
    remaining[, k] <- remaining[, k] + remaining[, k + 1L]
  }
  now <- before <- remaining[, 1L]
  error <- noise * now
  for (k in seq_len(max(steps))) {
    active <- k <= steps
    before[active] <- now[active]
    now[active] <- remaining[active, k + 1L]
    refreshed <- active & now + error < linpack_refresh * before
    error[refreshed] <- noise * now[refreshed]
  }
  # An estimate as low as `tol` may be one that R would have refreshed.
  any(abs(now - tol^2) < error & (suspects > rank | tol^2 > linpack_refresh * before))
}

# p.adjust(), in base R's arithmetic.

#' @importFrom stats p.adjust.methods
array_p_adjust <- function(p, method = p.adjust.methods, n = length(p)) {
  method <- with_error_class("argument", match.arg(method))
  if (!is_sortable(p)) {
    return(checked_on_host("p.adjust", p, method, n))
  }
  result <- cast_like(p, p, list(names = bare_labels(names(p))))
  known <- if (anyNA(result)) true_positions(!is.na(result))
  p <- cast(if (is.null(known)) p else gather(p, known), "double", NULL)
  if (!isTRUE(n >= length(p))) {
    stop_cuarray("argument", "'n' must be at least the ", length(p), " p-values that are not NA")
  }
  if (n <= 1 || method == "none" || length(p) == 0L) {
    return(result)
  }
  adjusted <- cast_like(adjusted_values(p, method, as_host(n)), result)
  if (is.null(known)) {
    return(reshaped(adjusted, list(names = names(result))))
  }
  result[known] <- adjusted
  result
}

adjusted_values <- function(p, method, n) {
  if (method == "bonferroni") {
    return(pmin(n * p, 1))
  }
  positions <- order_by(list(p))
  sorted <- gather(p, positions)
  rank <- iota(length(p))
  step_up <- function(values) reverse(cummin(reverse(values)))
  adjusted <- switch(
    if (method == "hommel" && n == 2) "hochberg" else method,
    holm = cummax((n + 1 - rank) * sorted),
    hochberg = step_up((n + 1 - rank) * sorted),
    hommel = subvector(hommel_values(c(sorted, recycle(1, n - length(p)))), 0, length(p)),
    BY = step_up(sum(1 / iota(n)) * n / rank * sorted),
    step_up(n / rank * sorted)
  )
  scatter(pmin(adjusted, 1), positions)
}

# For each size of set, Simes's test of the largest p-values with each other one. The terms are
# never stored, and are taken some sizes at a time.
hommel_values <- function(sorted) {
  n <- length(sorted)
  adjusted <- sorted <- gpu_eval(sorted)
  width <- max(2^32 %/% n, 1)
  for (first in seq(2, n, by = width)) {
    extents <- as_dim(c(n, min(width, n - first + 1)))
    rank <- margin_index(extents, 1L)
    size <- margin_index(extents, 2L) + (first - 1)
    terms <- size * broadcast(sorted, extents, 1L)
    place <- rank - (n - size)
    simes <- gpu_eval(reduce_columns(where(place >= 2, terms / place, Inf), "min"))
    bounds <- broadcast(simes, extents, 2L)
    own <- pmin(size * gather(sorted, pmin(rank, n - size + 1)), bounds)
    adjusted <- gpu_eval(pmax(adjusted, reduce_slices(own, "max", "rows")$values))
  }
  adjusted
}

# Sums, extremes and norms of sparse matrices.

sparse_summary <- function(..., na.rm = FALSE) {
  # One zero stands for all those that are not stored.
  parts <- lapply(list(...), function(x) {
    if (!is_sparse(x)) {
      return(list(x))
    }
    values <- own_layout(x)$values
    list(values, if (length(values) < length(x)) vector(typeof(values), 1L))
  })
  summarise_all(.Generic, unlist(parts, FALSE), check_flag(na.rm, "na.rm"))
}

sparse_mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!isTRUE(trim == 0)) {
    return(mean(densified(x), trim, na.rm))
  }
  values <- own_layout(x)$values
  na.rm <- check_flag(na.rm, "na.rm")
  count <- length(x) - if (na.rm) sum(is.na(values)) else 0
  average <- reduce_whole(values, "sum", na.rm) / count
  if (is.finite(average)) {
    return(average)
  }
  reduce_whole(shrunken(values), "sum", na.rm) / count / sum_shrinkage
}

# R adds in a wider range than that of doubles. A sum that is not finite is therefore redone on
# values that have been scaled down by a power of two.
sum_shrinkage <- 2^-64

shrunken <- function(values) in_double_precision(values) * sum_shrinkage

sparse_margin <- function(x, na.rm = FALSE, dims = 1, ...) {
  by_column <- startsWith(.Generic, "col")
  if (!isTRUE(dims == 1)) {
    stop_cuarray("argument", "invalid 'dims': ", describe_value(dims))
  }
  layout <- layout_by(x, by_column)
  values <- layout$values
  na.rm <- check_flag(na.rm, "na.rm")
  counts <- if (margin_reducers[[.Generic]] == "mean") {
    layout$width - if (na.rm) line_sums(layout, is.na(values)) else 0
  }
  present <- if (na.rm) masked(values, !is.na(values)) else values
  per_line <- function(values) {
    if (is.null(counts)) line_sums(layout, values) else line_sums(layout, values) / counts
  }
  sums <- per_line(present)
  if (!all(is.finite(sums))) {
    sums <- chosen(is.finite(sums), sums, per_line(shrunken(present)) * (1 / sum_shrinkage))
  }
  cast(sums, algebra_type(values), list(names = x@Dimnames[[1L + by_column]]))
}

sparse_norm <- function(x, type = "O", ...) {
  with_class("argument", base::norm(matrix(1), type))
  kind <- toupper(type[[1L]])
  values <- own_layout(x)$values
  largest_sum <- function(layout) {
    reduce_whole(line_sums(layout, abs(in_double_precision(layout$values))), "max")
  }
  if (length(values) == 0L) {
    return(0)
  }
  switch(
    EXPR = kind,
    "2" = if (all(is.finite(values))) gpu_svds(x, 1L)$d[[1L]] else euclidean(values),
    M = reduce_whole(abs(in_double_precision(values)), "max"),
    E = ,
    F = euclidean(values),
    largest_sum(layout_by(x, kind != "I"))
  )
}

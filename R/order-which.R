# The positions of TRUE values, and of each row's largest.

# The method has base R's names for its arguments.
# nolint start: object_name_linter.
array_which <- function(x, arr.ind = FALSE, useNames = TRUE) {
  if (!is.logical(x)) {
    stop_cuarray("argument", "argument to 'which' is not logical: it has type ", typeof(x))
  }
  if (!is_operand(x)) {
    return(checked_on_host("which", x, arr.ind, useNames))
  }
  positions <- true_positions(x & !is.na(x))
  if (check_flag(arr.ind, "arr.ind") && is.array(x)) {
    return(array_indices(positions, x, check_flag(useNames, "useNames")))
  }
  labels <- picked_labels(listed_pick(positions, FALSE, FALSE), names(x))
  reshaped(positions, list(names = bare_labels(labels)))
}
# nolint end

array_indices <- function(positions, x, labelled) {
  extents <- dim(x)
  strides <- as.vector(strides_of(extents), typeof(positions))
  columns <- lapply(seq_along(extents), function(k) {
    cast((positions - 1L) %/% strides[[k]] %% extents[[k]] + 1L, "integer", NULL)
  })
  labels <- if (labelled) {
    single <- array(
      TRUE,
      rep(1L, length(extents)),
      if (!is.null(dimnames(x))) {
        `names<-`(vector("list", length(extents)), names(dimnames(x)))
      }
    )
    rows <- picked_labels(listed_pick(columns[[1L]], TRUE, FALSE), dimnames(x)[[1L]])
    list(rows, colnames(base::which(single, arr.ind = TRUE)))
  }
  shape <- list(dim = as_dim(c(length(positions), length(extents))), dimnames = labels)
  reshaped(call_with(c, columns), shape)
}

#' The column of each row's largest value
#'
#' [base::max.col()], run on the device if `m` is there. It masks base R's function, as
#' [cuarray-methods] describes.
#'
#' @param m A numeric matrix.
#' @param ties.method As for base R's function.
#' @return An integer vector, on the device if `m` is.
#' @examples
#' max.col(as_gpu(rbind(c(1, 3, 2), c(5, 4, 0))), "first")
#' @name max.col
#' @usage max.col(m, ties.method = c("random", "first", "last"), ...)
#' @param ... Must be empty.
NULL

array_max_col <- function(m, ties.method = "random") {
  ties <- with_error_class("argument", match.arg(ties.method, c("random", "first", "last")))
  if (!is_real_operand(m) || length(m) == 0L) {
    return(checked_on_host("max.col", m, ties))
  }
  m <- reshaped(m, list(dim = dim(as_column_matrix(m))))
  by_row <- function(x, name) .Call(C_reduce_middle, x, name, FALSE, c(dim(m), 1), NULL)
  m <- cast(m, "double")
  top <- by_row(m, "max")
  column <- switch(
    ties,
    first = by_row(m, "which.max"),
    last = ncol(m) + 1 - by_row(m[, rev(seq_len(ncol(m))), drop = FALSE], "which.max"),
    random = random_largest_columns(m, top, by_row)
  )
  cast(.Call(C_select_where, is.na(top), NA, column, NULL), "integer", NULL)
}

# R goes along each row, and draws a number whenever an entry is within its tolerance of the largest
# so far. Only rows where that may happen are followed in that way.
random_largest_columns <- function(m, top, by_row) {
  column <- by_row(m, "which.max")
  tolerance <- 1e-5 * by_row(.Call(C_select_where, is.finite(m), abs(m), 0, NULL), "max")
  if (ncol(m) > 1L) {
    highest <- t(cumulate("cummax", t(m), ncol(m), list(dim = rev(dim(m)))))
    later <- m[, -1L, drop = FALSE]
    before <- highest[, -ncol(m), drop = FALSE]
    near <- later == before | abs(later - before) <= 3 * tolerance
    tied <- which(rowSums(near, na.rm = TRUE) > 0 & !is.na(top))
    if (length(tied) > 0L) {
      rows <- gpu_eval(m[tied, , drop = FALSE])
      tolerance <- gather(tolerance, tied)
      counts <- follow_ties(rows, tolerance)$drawn
      draws <- as_gpu(stats::runif(sum(counts)))
      column[tied] <- follow_ties(rows, tolerance, draws, cumsum(counts) - counts)$column
    }
  }
  column
}

# The chosen column of each row, and the place of its last draw. `drawn` is that before its first.
follow_ties <- function(m, tolerance, draws = 1, drawn = recycle(0, nrow(m))) {
  entries <- function(k) subvector(m, (k - 1) * nrow(m), nrow(m))
  largest <- entries(1)
  column <- ties <- recycle(1, nrow(m))
  for (k in seq_len(ncol(m))[-1L]) {
    rises <- entries(k) > largest + tolerance
    is_tied <- !rises & entries(k) >= largest - tolerance
    ties <- eval_async(where(rises, 1, ties + is_tied))
    drawn <- eval_async(drawn + is_tied)
    wins <- is_tied & ties * gather(draws, drawn) < 1
    column <- eval_async(where(rises | (wins & !is.na(wins)), k, column))
    largest <- eval_async(where(rises, entries(k), largest))
  }
  list(column = column, drawn = drawn)
}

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
  reshaped(positions, list(names = picked_labels(listed_pick(positions, FALSE, FALSE), names(x))))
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
#' @usage max.col(m, ties.method = c("random", "first", "last"))
NULL

largest_columns <- function(m, ties.method = "random") {
  ties <- with_class("argument", match.arg(ties.method, c("random", "first", "last")))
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
    random = {
      size <- by_row(.Call(C_choose, is.finite(m), abs(m), 0, NULL), "max")
      any_true_column(m >= top - 1e-5 * size, by_row)
    }
  )
  cast(.Call(C_choose, is.na(top), NA, column, NULL), "integer", NULL)
}

# For each row, one of the columns that are TRUE. Only rows with a choice draw a random number.
any_true_column <- function(near, by_row) {
  column <- by_row(near, "which.max")
  counts <- by_row(near, "sum")
  tied <- which(counts > 1)
  if (length(tied) > 0L) {
    choice <- ceiling(stats::runif(length(tied)) * counts[tied])
    extents <- c(ncol(near), length(tied))
    passed <- cumulate("cumsum", t(near[tied, , drop = FALSE]), ncol(near), list(dim = extents))
    column[tied] <- colSums(passed < spread(choice, extents, 2L)) + 1
  }
  column
}

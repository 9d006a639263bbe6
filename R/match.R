#' @include classes.R
NULL

# Looking values up: which(), match(), tabulate(), findInterval() and max.col().

#' @exportMethod which
setMethod("which", "gpuOperand", function(x, arr.ind = FALSE, useNames = TRUE) {
  # nolint
  x <- unbuffered(x)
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
})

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

# Floats are compared as the doubles that host code sees.
comparable <- function(x, other) {
  alike <- typeof(x) == typeof(other) && .Call(C_type_of, x) == .Call(C_type_of, other)
  if (alike) {
    reshaped(x)
  } else {
    cast(x, if (is.double(x) || is.double(other)) "double" else "integer", NULL)
  }
}

# The first position of each of x in the table, or NA.
first_matches <- function(x, table) {
  sought <- comparable(x, table)
  table <- comparable(table, x)
  positions <- order_by(list(table), missing = "apart")
  sorted <- gathered(table, positions)
  place <- .Call(C_search_table, sought, sorted, FALSE) + 1L
  .Call(C_choose, are_same(sought, gathered(sorted, place)), gathered(positions, place), NA, NULL)
}

#' @exportMethod match %in%
set_pair_method("match", function(x, table, nomatch = NA_integer_, incomparables = NULL) {
  x <- unbuffered(x)
  table <- unbuffered(table)
  plain <- is_real_operand(x) &&
    is_sortable(table) &&
    is_real_operand(nomatch) &&
    length(nomatch) == 1L &&
    (is.null(incomparables) || isFALSE(incomparables))
  if (!plain) {
    return(checked_on_host("match", x, table, nomatch, incomparables))
  }
  found <- first_matches(x, table)
  .Call(C_choose, is.na(found), as.integer(nomatch), found, NULL)
})

set_pair_method("%in%", function(x, table) {
  x <- unbuffered(x)
  table <- unbuffered(table)
  if (is_real_operand(x) && is_sortable(table)) {
    !is.na(first_matches(x, table))
  } else {
    checked_on_host("%in%", x, table)
  }
})

#' @exportMethod tabulate
setMethod("tabulate", "gpuOperand", function(bin, nbins) {
  bin <- unbuffered(bin)
  if (!is.numeric(bin)) {
    stop_cuarray("argument", "'bin' must be numeric or a factor, not of type ", typeof(bin))
  }
  if (!is_sortable(bin)) {
    return(call_with(checked_on_host, c(list("tabulate", bin), if (!missing(nbins)) list(nbins))))
  }
  bin <- cast(bin, "integer", NULL)
  bins <- if (missing(nbins)) max(bin, 1L, na.rm = TRUE) else check_sizes(nbins, "nbins", 1L)
  if (bins > .Machine$integer.max) {
    stop_cuarray("argument", "attempt to make a table with >= 2^31 elements")
  }
  .Call(C_count_bins, bin, bins)
})

find_intervals <- function(x, vec, closed, inside, left_open) {
  x <- unbuffered(x)
  vec <- unbuffered(vec)
  flags <- is_plain_flag(closed) && is_plain_flag(inside) && is_plain_flag(left_open)
  if (!is_real_operand(x) || !is_sortable(vec) || !flags) {
    return(checked_on_host("findInterval", x, vec, closed, inside, left_open))
  }
  sought <- comparable(x, vec)
  breaks <- comparable(vec, x)
  count <- length(breaks)
  falls <- breaks < gathered(breaks, counting(count) - 1L)
  if (any(is.na(breaks) | falls, na.rm = TRUE)) {
    stop_cuarray("argument", "'vec' must be sorted non-decreasingly and not contain NAs")
  }
  interval <- .Call(C_search_table, sought, breaks, !left_open)
  if (inside && count > 0L) {
    interval <- interval + (interval == 0L) - (interval == count)
  } else if (closed && count > 0L) {
    interval <- if (left_open) {
      interval + (sought == breaks[1L])
    } else {
      interval - (sought == breaks[count])
    }
  }
  .Call(C_choose, is.na(sought), NA, interval, NULL)
}

# R's versions differ in this function's arguments. The newer ones only skip checks.
#' @exportMethod findInterval
set_pair_method(
  "findInterval",
  `body<-`(
    base::findInterval, envir = topenv(),
    value = quote(find_intervals(x, vec, rightmost.closed, all.inside, left.open))
  )
)

#' @exportMethod max.col
setMethod("max.col", "gpuOperand", function(m, ties.method) {
  m <- unbuffered(m)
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
})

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

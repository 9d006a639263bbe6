# Repeated values, and repeated rows or columns of a matrix.

# At most two vectors whose elements agree exactly where the rows of x do. Each round numbers the
# distinct pairs from the matrix's two halves, which leaves half as many columns.
row_keys <- function(x) {
  repeat {
    half <- seq_len(ceiling(ncol(x) / 2))
    keys <- list(reshaped(x[, half]), reshaped(x[, ncol(x) - length(half) + half]))
    if (ncol(x) <= 2L) {
      return(keys[seq_len(ncol(x))])
    }
    positions <- order_by(keys, missing = "apart")
    numbers <- scatter(cumulate("cumsum", run_starts(keys, positions)), positions)
    x <- reshaped(numbers, list(dim = c(nrow(x), length(half))))
  }
}

# The arguments of unique() and its kin, or NULL for a call that is left to the host. That includes
# unnamed ones, whose meaning depends on whether x is an array.
duplicate_settings <- function(x, incomparables, ...) {
  settings <- utils::modifyList(list(fromLast = FALSE, MARGIN = 1L), list(...))
  dims <- length(dim(x))
  known <- sum(...names() %in% c("fromLast", "MARGIN", "nmax")) == ...length()
  shaped <- dims == 0L ||
    (dims <= 2L && length(x) > 0L && is_count(settings$MARGIN) && settings$MARGIN <= dims)
  if (
    known && shaped && is_sortable(x) && isFALSE(incomparables) && is_plain_flag(settings$fromLast)
  ) {
    settings
  }
}

# Whether each element, or each row or column of a matrix, has been seen before.
is_duplicate <- function(x, settings) {
  keys <- if (is.matrix(x)) {
    unlabelled <- reshaped(x, list(dim = dim(x)))
    row_keys(if (settings$MARGIN == 1L) unlabelled else t(unlabelled))
  } else {
    list(reshaped(x))
  }
  positions <- order_by(keys, missing = "apart")
  opens <- run_starts(keys, positions)
  scatter(!(if (settings$fromLast) run_ends(opens) else opens), positions)
}

array_duplicated <- function(x, incomparables = FALSE, ...) {
  settings <- duplicate_settings(x, incomparables, ...)
  if (is.null(settings)) {
    return(checked_on_host("duplicated", x, incomparables, ...))
  }
  seen <- is_duplicate(x, settings)
  # Where each slice is one element, the result has x's whole shape.
  shape <- if (length(seen) == length(x)) seq_along(dim(x)) else settings$MARGIN
  reshaped(seen, list(dim = dim(x)[shape], dimnames = dimnames(x)[shape]))
}

array_any_duplicated <- function(x, incomparables = FALSE, ...) {
  settings <- duplicate_settings(x, incomparables, ...)
  if (is.null(settings)) {
    return(checked_on_host("anyDuplicated", x, incomparables, ...))
  }
  seen <- is_duplicate(x, settings)
  if (!any(seen)) {
    0L
  } else if (settings$fromLast) {
    max(iota(length(seen)) * seen)
  } else {
    which.max(seen)
  }
}

array_unique <- function(x, incomparables = FALSE, ...) {
  settings <- duplicate_settings(x, incomparables, ...)
  if (is.null(settings)) {
    return(checked_on_host("unique", x, incomparables, ...))
  }
  fresh <- !is_duplicate(x, settings)
  if (!is.array(x)) {
    gather(x, true_positions(fresh))
  } else if (!is.matrix(x)) {
    x[fresh, drop = FALSE]
  } else if (settings$MARGIN == 1L) {
    x[fresh, , drop = FALSE]
  } else {
    x[, fresh, drop = FALSE]
  }
}

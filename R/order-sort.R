# sort() and order(), and the runs of equal values that other functions find by sorting.

# Positions in a sort are integers.
is_sortable <- function(x) is_real_operand(x) && length(x) <= .Machine$integer.max

# A stable order by the first of the keys, then the second and so on. `missing` is "last", "first"
# or "apart", which tells NaN from NA.
order_by <- function(keys, decreasing = FALSE, missing = "last") {
  decreasing <- rep_len(decreasing, length(keys))
  positions <- NULL
  for (k in rev(seq_along(keys))) {
    positions <- .Call(C_order_values, keys[[k]], positions, decreasing[[k]], missing, 0L)
  }
  positions
}

# The order within each stretch of `period` elements, as positions in the whole, with NA last.
order_within <- function(x, period) .Call(C_order_stretches, x, period)

# Equality as match() sees it: NA equals NA, and NaN equals NaN.
same_values <- function(a, b) {
  absent <- is.na(a) | is.na(b)
  .Call(C_select_where, absent, is.na(a) & is.na(b) & is.nan(a) == is.nan(b), a == b, NULL)
}

# Whether each element of `keys`, taken in the order `positions`, differs from the one before.
run_starts <- function(keys, positions) {
  place <- iota(length(positions))
  opens <- place == 1L
  for (key in keys) {
    values <- gpu_eval(gather(key, positions))
    opens <- opens | !same_values(values, gather(values, place - 1L))
  }
  gpu_eval(opens)
}

# Whether each element is the last of its run.
run_ends <- function(opens) {
  next_opens <- gather(opens, iota(length(opens)) + 1L)
  is.na(next_opens) | next_opens
}

#' Ordering permutation
#'
#' [base::order()], run on the device if any key is there. It masks base R's function, as
#' [cuarray-methods] describes.
#'
#' @param ... Keys of one length, on the host or the device. Later ones break ties, and remaining
#'   ties keep their order.
#' @param na.last Whether missing values come last or first. `NA` leaves them out.
#' @param decreasing Whether the order is from the largest down: one value, or one for each key.
#' @param method Checked, but of no effect on the device.
#' @return What the base function gives, on the device if any key is.
#' @examples
#' cars <- as_gpu(mtcars)
#' head(cars[order(cars[, "cyl"], -cars[, "mpg"]), ])
#' @name order
#' @usage order(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix"))
NULL

array_order <- function(..., na.last = TRUE, decreasing = FALSE, method = "auto") {
  order_on_device(lapply(unname(list(...)), read_operand), na.last, decreasing, method)
}

order_on_device <- function(keys, na.last, decreasing, method) {
  method <- with_error_class("argument", match.arg(method, c("auto", "shell", "radix")))
  # Factors and dates sort as their numbers do.
  keys <- lapply(keys, function(key) {
    if (inherits(key, c("factor", "Date", "POSIXct"))) as.vector(xtfrm(key)) else key
  })
  directions <- is.logical(decreasing) &&
    !is.object(decreasing) &&
    !anyNA(decreasing) &&
    (length(decreasing) == 1L || (length(decreasing) == length(keys) && method != "shell"))
  if (!all(vapply(keys, is_sortable, NA)) || !is_plain_logical(na.last) || !directions) {
    settings <- list(na.last = na.last, decreasing = decreasing, method = method)
    return(call_with(checked_on_host, c("order", keys, settings)))
  }
  if (any(lengths(keys) != length(keys[[1L]]))) {
    stop_cuarray("shape", "argument lengths differ: ", toString(lengths(keys)))
  }
  keys <- lapply(keys, reshaped)
  positions <- order_by(keys, decreasing, if (isFALSE(na.last)) "first" else "last")
  if (!is.na(na.last)) {
    return(positions)
  }
  incomplete <- Reduce(`|`, lapply(keys, is.na))
  gather(positions, true_positions(!gather(incomplete, positions)))
}

array_sort <- function(x, decreasing = FALSE, na.last = NA, ..., partial = NULL, method = NULL) {
  ordinary <- is_sortable(x) && is_plain_flag(decreasing) && is_plain_logical(na.last)
  if (!ordinary || ...length() > 0L) {
    given <- Filter(Negate(is.null), list(partial = partial, method = method))
    return(call_with(
      checked_on_host, c(list("sort", x, decreasing, na.last = na.last, ...), given)
    ))
  }
  # A full sort is also a partial one, which has no names.
  if (!is.null(partial)) {
    x <- reshaped(x)
  }
  if (!is.null(names(x)) || length(dim(x)) == 1L) {
    return(subset_at(x, order_on_device(list(x), na.last, decreasing, "auto")))
  }
  x <- reshaped(x)
  # 0 and -0 tie, and keep their order.
  values <- .Call(C_sort_values, if (decreasing && is.double(x)) reverse(x) else x)
  if (decreasing) {
    values <- reverse(values)
  }
  if (is.na(na.last) || length(values) == length(x)) {
    return(values)
  }
  absent <- gather(x, true_positions(is.na(x)))
  if (na.last) c(values, absent) else c(absent, values)
}

array_xtfrm <- function(x) {
  if (!is_real_operand(x)) {
    checked_on_host("xtfrm", x)
  } else if (is.logical(x)) {
    reshaped(rank(x, "keep", "min"))
  } else {
    x
  }
}

# Looking values up: match(), tabulate() and findInterval().

# Floats are compared as the doubles that host code sees.
as_comparable <- function(x, other) {
  alike <- typeof(x) == typeof(other) && type_of(x) == type_of(other)
  if (alike) {
    reshaped(x)
  } else {
    cast(x, if (is.double(x) || is.double(other)) "double" else "integer", NULL)
  }
}

# The first position of each of x in the table, or NA.
first_matches <- function(x, table) {
  sought <- as_comparable(x, table)
  table <- as_comparable(table, x)
  positions <- order_by(list(table), missing = "apart")
  sorted <- gather(table, positions)
  place <- .Call(C_search_table, sought, sorted, FALSE) + 1L
  .Call(
    C_select_where, same_values(sought, gather(sorted, place)), gather(positions, place), NA, NULL
  )
}

#' Value matching
#'
#' [base::match()] and `%in%`, run on the device if `x` or `table` is there. They mask base R's
#' functions, as [cuarray-methods] describes.
#'
#' @param x The values to look for.
#' @param table The values to look among.
#' @param nomatch The result for a value that is not found.
#' @param incomparables Values that never match. If any are given, the call runs on the host.
#' @return What the base function gives, on the device if `x` or `table` is.
#' @examples
#' cylinders <- as_gpu(mtcars$cyl)
#' match(cylinders, c(4, 6, 8))
#' sum(cylinders %in% c(4, 6))
#' @name match
#' @aliases %in%
#' @usage
#' match(x, table, nomatch = NA_integer_, incomparables = NULL)
#'
#' x \%in\% table
NULL

array_in <- function(x, table) !is.na(array_match(x, table))

array_match <- function(x, table, nomatch = NA_integer_, incomparables = NULL) {
  plain <- is_real_operand(x) &&
    is_sortable(table) &&
    is_real_operand(nomatch) &&
    length(nomatch) == 1L &&
    (is.null(incomparables) || isFALSE(incomparables))
  if (!plain) {
    return(checked_on_host("match", x, table, nomatch, incomparables))
  }
  found <- first_matches(x, table)
  .Call(C_select_where, is.na(found), as.integer(nomatch), found, NULL)
}

array_tabulate <- function(bin, nbins) {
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
}

# Newer versions of R have further arguments, which only skip checks.
array_find_interval <- function(
  x,
  vec,
  rightmost.closed = FALSE,
  all.inside = FALSE,
  left.open = FALSE,
  ...
) {
  flags <- all(vapply(list(rightmost.closed, all.inside, left.open), is_plain_flag, NA))
  if (!is_real_operand(x) || !is_sortable(vec) || !flags) {
    return(checked_on_host("findInterval", x, vec, rightmost.closed, all.inside, left.open))
  }
  sought <- as_comparable(x, vec)
  breaks <- as_comparable(vec, x)
  count <- length(breaks)
  falls <- breaks < gather(breaks, iota(count) - 1L)
  if (any(is.na(breaks) | falls, na.rm = TRUE)) {
    stop_cuarray("argument", "'vec' must be sorted non-decreasingly and not contain NAs")
  }
  interval <- .Call(C_search_table, sought, breaks, !left.open)
  if (all.inside && count > 0L) {
    interval <- interval + (interval == 0L) - (interval == count)
  } else if (rightmost.closed && count > 0L) {
    interval <- if (left.open) {
      interval + (sought == breaks[1L, drop = FALSE])
    } else {
      interval - (sought == breaks[count, drop = FALSE])
    }
  }
  .Call(C_select_where, is.na(sought), NA, interval, NULL)
}

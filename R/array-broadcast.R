# The function that `caller` means by FUN. `matched` is match.fun()'s slower answer. Base R's pmin()
# and pmax() would take an array apart, so ours stand in for them.
device_function <- function(FUN, caller, matched) {
  is_name <- is.character(FUN) && length(FUN) == 1L && nzchar(FUN)
  f <- if (is_name) get0(FUN, caller, mode = "function") else if (is.function(FUN)) FUN
  f <- f %or% with_error_class("argument", matched)
  if (is.primitive(f)) {
    f
  } else if (identical(f, base::pmin)) {
    pmin
  } else if (identical(f, base::pmax)) {
    pmax
  } else {
    f
  }
}

array_sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- device_function(FUN, parent.frame(), match.fun(FUN))
  swept <- .Call(C_quick_swept, x, MARGIN, STATS)
  if (!is.null(swept)) {
    return(FUN(x, swept, ...))
  }
  if (!is_operand(x) || !is_operand(STATS)) {
    return(checked_on_host("sweep", x, MARGIN, STATS, FUN, check.margin, ...))
  }
  # Base R checks the margins. It would broadcast STATS only if this function asked for it.
  with_error_class("shape", base::sweep(x, MARGIN, STATS, function(...) NULL, check.margin))
  margins <- margin_numbers(MARGIN, dim(x), dimnames(x))
  if (is.null(margins)) {
    stop_cuarray(
      "shape", "'MARGIN' ", describe_value(MARGIN), " does not match 'x' of ", describe_shape(x)
    )
  }
  FUN(x, broadcast(scalar_like(STATS, x), unname(dim(x)), margins), ...)
}

array_outer <- function(X, Y, FUN = "*", ...) {
  multiplies <- identical(FUN, "*")
  f <- device_function(FUN, parent.frame(), match.fun(FUN))
  sides <- if (!multiplies) .Call(C_quick_outer, X, Y, FALSE)
  if (!is.null(sides)) {
    result <- f(sides[[1L]], sides[[2L]], ...)
    return(.Call(C_quick_outer_shape, result, X, Y) %or% with_outer_shape(result, X, Y))
  }
  if (!is_operand(X) || !is_operand(Y)) {
    return(checked_on_host("outer", X, Y, if (multiplies) FUN else f, ...))
  }
  if (multiplies && ...length() > 0L) {
    stop_cuarray("argument", "using ... with FUN = \"*\" is an error")
  }
  # Extents that no array can have are refused before f is called.
  as_dim(c(dim(X) %or% length(X), dim(Y) %or% length(Y)))
  sizes <- c(length(X), length(Y))
  rows <- broadcast(scalar_like(X, Y), sizes, 1L, NULL)
  columns <- broadcast(scalar_like(Y, X), sizes, 2L, NULL)
  # R's default is a matrix product, which gives doubles.
  result <- if (multiplies) {
    integral <- is.integer(scalar_prototype(X)[0L] * scalar_prototype(Y)[0L])
    rows * (if (integral) columns * 1 else columns)
  } else {
    f(rows, columns, ...)
  }
  with_outer_shape(result, X, Y)
}

with_outer_shape <- function(result, X, Y) {
  extents <- as_dim(c(dim(X) %or% length(X), dim(Y) %or% length(Y)))
  labels_of <- function(x) {
    if (is.array(x)) {
      dimnames(x)
    } else if (!is.null(names(x))) {
      list(names(x))
    }
  }
  blank <- function(x) vector("list", max(length(dim(x)), 1L))
  with_error_class("shape", dim(result) <- extents)
  if (!is.null(labels_of(X)) || !is.null(labels_of(Y))) {
    dimnames(result) <- c(labels_of(X) %or% blank(X), labels_of(Y) %or% blank(Y))
  }
  result
}

array_outer_product <- function(X, Y) array_outer(X, Y)

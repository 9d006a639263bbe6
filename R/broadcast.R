# Base R's pmin() and pmax() would take an array apart, so ours stand in for them.
device_function <- function(f) {
  if (identical(f, base::pmin)) {
    pmin
  } else if (identical(f, base::pmax)) {
    pmax
  } else {
    f
  }
}

array_sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- device_function(with_class("argument", match.fun(FUN)))
  if (!is_operand(x) || !is_operand(STATS)) {
    return(checked_on_host("sweep", x, MARGIN, STATS, FUN, check.margin, ...))
  }
  # Base R checks the margins. It would spread STATS only if this function asked for it.
  with_class("shape", base::sweep(x, MARGIN, STATS, function(...) NULL, check.margin))
  margins <- margin_numbers(MARGIN, dim(x), dimnames(x))
  if (is.null(margins)) {
    stop_cuarray(
      "shape", "'MARGIN' ", describe_value(MARGIN), " does not match 'x' of ", describe_shape(x)
    )
  }
  FUN(x, spread(beside(STATS, x), unname(dim(x)), margins), ...)
}

array_outer <- function(X, Y, FUN = "*", ...) {
  multiplies <- identical(FUN, "*")
  f <- device_function(with_class("argument", match.fun(FUN)))
  if (!is_operand(X) || !is_operand(Y)) {
    return(checked_on_host("outer", X, Y, if (multiplies) FUN else f, ...))
  }
  if (multiplies && ...length() > 0L) {
    stop_cuarray("argument", "using ... with FUN = \"*\" is an error")
  }
  extents <- as_dim(c(dim(X) %or% length(X), dim(Y) %or% length(Y)))
  sizes <- c(length(X), length(Y))
  rows <- spread(beside(X, Y), sizes, 1L, NULL)
  columns <- spread(beside(Y, X), sizes, 2L, NULL)
  # R's default is a matrix product, which gives doubles.
  result <- if (multiplies) {
    rows * (if (!is.integer(specimen(X)[0L] * specimen(Y)[0L])) columns else columns * 1)
  } else {
    f(rows, columns, ...)
  }
  labels_of <- function(x) {
    if (is.array(x)) {
      dimnames(x)
    } else if (!is.null(names(x))) {
      list(names(x))
    }
  }
  blank <- function(x) vector("list", max(length(dim(x)), 1L))
  with_class("shape", dim(result) <- extents)
  if (!is.null(labels_of(X)) || !is.null(labels_of(Y))) {
    dimnames(result) <- c(labels_of(X) %or% blank(X), labels_of(Y) %or% blank(Y))
  }
  result
}

array_outer_product <- function(X, Y) array_outer(X, Y)

array_scale <- function(x, center = TRUE, scale = TRUE) {
  if (!is_operand(x) || is.complex(x)) {
    return(checked_on_host("scale", x, center, scale))
  }
  x <- as_column_matrix(x)
  center <- column_statistic(center, "center", x, colMeans(x, na.rm = TRUE))
  if (!is.null(center)) {
    x <- x - spread(center, dim(x), 2L)
  }
  scale <- column_statistic(scale, "scale", x, {
    norms <- reduce_columns(x, "norm", TRUE)
    norms / cast(sqrt(pmax(colSums(!is.na(x)) - 1, 1)), gpu_type(norms))
  })
  if (!is.null(scale)) {
    x <- x / spread(scale, dim(x), 2L)
  }
  used <- Filter(Negate(is.null), list("scaled:center" = center, "scaled:scale" = scale))
  reshaped(x, c(plain_attributes(x), used))
}

# What a `center` or `scale` argument asks for: `computed` if it is TRUE, NULL if it is FALSE.
column_statistic <- function(given, name, x, computed) {
  given <- read_operand(given)
  if (is.logical(given)) {
    return(if (check_flag(given, name)) computed)
  }
  if (!is_operand(given)) {
    given <- with_class("argument", as.numeric(given))
  }
  if (length(given) != ncol(x)) {
    stop_cuarray(
      "shape", "length of '", name, "' must equal the number of columns of 'x': ", length(given),
      " and ", ncol(x)
    )
  }
  given
}

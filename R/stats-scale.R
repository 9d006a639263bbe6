# scale(), for arrays and blocks.

device_scale <- function(x, center = TRUE, scale = TRUE) {
  require_real_blocks(x)
  if (!is_real_operand(x) && !is_blocks(x)) {
    return(checked_on_host("scale", x, center, scale))
  }
  x <- as_column_matrix(x)
  center <- column_statistic(center, "center", x, colMeans(x, na.rm = TRUE))
  if (!is.null(center)) {
    x <- sweep(x, 2L, center, check.margin = FALSE)
  }
  scale <- column_statistic(scale, "scale", x, {
    sums <- reduce_slices(map_blocks("double_squares", x), "sum", "columns", TRUE, counted = TRUE)
    cast_like(sqrt(sums$values / pmax(sums$counts - 1, 1)), x, column_labels(x))
  })
  if (!is.null(scale)) {
    x <- sweep(x, 2L, scale, "/", check.margin = FALSE)
  }
  used <- Filter(Negate(is.null), list("scaled:center" = center, "scaled:scale" = scale))
  for (name in names(used)) {
    attr(x, name) <- used[[name]]
  }
  x
}

# These overflow and vanish where R's do, which a norm would not.
double_squares <- function(x) as_double_precision(x)^2

# What a `center` or `scale` argument asks for: `computed` if it is TRUE, NULL if it is FALSE.
column_statistic <- function(given, name, x, computed) {
  given <- read_operand(given)
  if (is.logical(given)) {
    return(if (check_flag(given, name)) computed)
  }
  if (!is_operand(given)) {
    given <- with_error_class("argument", as.numeric(given))
  }
  columns <- ncol(prototype_of(x))
  if (length(given) != columns) {
    stop_cuarray(
      "shape", "length of '", name, "' must equal the number of columns of 'x': ", length(given),
      " and ", columns
    )
  }
  given
}

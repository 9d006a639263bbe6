#' @include classes.R
NULL

# The shape of x %*% y, crossprod(x, y) or tcrossprod(x, y) when an operand is not a matrix. R's
# rules for that vary with its version, and depend only on which extents are 0, 1 or equal. So base
# R is asked about tiny operands that agree in those respects.
vector_product_shape <- function(name, x, y) {
  x_extents <- if (is.matrix(x)) dim(x) else length(x)
  y_extents <- if (is.matrix(y)) dim(y) else length(y)
  known <- unique(c(0, 1, x_extents, y_extents))
  tiny <- function(extents) {
    extents <- match(extents, known) - 1L
    if (length(extents) == 2L) matrix(0, extents[[1L]], extents[[2L]]) else numeric(extents)
  }
  product <- withCallingHandlers(
    get(name, baseenv())(tiny(x_extents), tiny(y_extents)),
    error = function(error) refuse_product(x, y)
  )
  known[dim(product) + 1L]
}

refuse_product <- function(x, y) {
  stop_cuarray("shape", "non-conformable arguments: ", describe_shape(x), " and ", describe_shape(y))
}

# The dimnames, as a list of one, that an operand gives to one dimension of the product.
product_labels <- function(x, dimension, extent, depth) {
  if (is.matrix(x)) {
    dimnames(x)[dimension]
  } else if (length(dim(x)) == 1L && depth == 1 && extent == length(x)) {
    dimnames(x)
  }
}

matrix_product <- function(name, x, y) {
  x <- unbuffered(x)
  y <- unbuffered(y)
  if (!is_operand(x) || !is_operand(y)) {
    if (!is.object(specimen(x)) && !is.object(specimen(y))) {
      stop_cuarray("argument", "requires numeric/complex matrix/vector arguments")
    }
    return(on_host(name, x, y))
  }
  # The dimension of each operand that the result keeps.
  x_kept <- if (name == "crossprod") 2L else 1L
  y_kept <- if (name == "tcrossprod") 1L else 2L
  if (is.matrix(x) && is.matrix(y)) {
    if (dim(x)[[3L - x_kept]] != dim(y)[[3L - y_kept]]) {
      refuse_product(x, y)
    }
    extents <- c(dim(x)[[x_kept]], dim(y)[[y_kept]])
  } else {
    extents <- as_dim(vector_product_shape(name, x, y))
  }
  depth <- if (all(extents > 0L)) length(x) / extents[[1L]] else 0
  labels <- list(product_labels(x, x_kept, extents[[1L]], depth), product_labels(y, y_kept, extents[[2L]], depth))
  dimnames <- if (!is.null(dimnames(x)) || !is.null(dimnames(y))) c(labels[[1L]] %or% list(NULL), labels[[2L]] %or% list(NULL))
  x_form <- if (x_kept == 1L) c(extents[[1L]], depth, 0) else c(depth, extents[[1L]], 1)
  y_form <- if (y_kept == 2L) c(depth, extents[[2L]], 0) else c(extents[[2L]], depth, 1)
  .Call(C_product, x, x_form, y, y_form, list(dim = extents, dimnames = dimnames))
}

#' @exportMethod %*% crossprod tcrossprod
set_pair_method("%*%", function(x, y) matrix_product("%*%", x, y))
set_pair_method("crossprod", function(x, y = NULL, ...) matrix_product("crossprod", x, y %or% x))
set_pair_method("tcrossprod", function(x, y = NULL, ...) matrix_product("tcrossprod", x, y %or% x))

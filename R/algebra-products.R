# The dim and dimnames of a product. R's rules for vectors and labels vary with its version, and
# depend only on which extents are 0, 1 or equal. So base R is asked about tiny operands that agree
# in those respects, whose labels say where the real ones are.
product_shape_by_base <- function(name, x, y) {
  extents_of <- function(v) if (is.matrix(v)) dim(v) else length(v)
  labels_of <- function(v) if (length(dim(v)) <= 2L) dimnames(v)
  known <- unique(c(0, 1, extents_of(x), extents_of(y)))
  tiny <- function(v, first_label) {
    extents <- match(extents_of(v), known) - 1L
    labels <- labels_of(v)
    for (k in which(lengths(labels) > 0L)) {
      labels[[k]] <- rep(as.character(first_label + k), extents[[k]])
    }
    if (is.matrix(v) || !is.null(labels)) array(0, extents, labels) else numeric(extents)
  }
  product <- withCallingHandlers(
    get(name, baseenv())(tiny(x, 0L), tiny(y, length(labels_of(x)))),
    error = function(error) {
      stop_cuarray(
        "shape", "non-conformable arguments: ", describe_shape(x), " and ", describe_shape(y)
      )
    }
  )
  labels <- dimnames(product)
  for (k in which(lengths(labels) > 0L)) {
    labels[[k]] <- c(labels_of(x), labels_of(y))[[as.integer(labels[[k]][[1L]])]]
  }
  list(dim = as_dim(known[dim(product) + 1L]), dimnames = labels)
}

matrix_product <- function(name, x, y) {
  if (!is_operand(x) || !is_operand(y)) {
    if (!is.object(scalar_prototype(x)) && !is.object(scalar_prototype(y))) {
      stop_cuarray("argument", "requires numeric/complex matrix/vector arguments")
    }
    return(checked_on_host(name, x, y))
  }
  # The dimension of each operand that the result keeps.
  x_kept <- if (name == "crossprod") 2L else 1L
  y_kept <- if (name == "tcrossprod") 1L else 2L
  bare <- function(v) is.matrix(v) && is.null(dimnames(v))
  shape <- if (bare(x) && bare(y) && dim(x)[[3L - x_kept]] == dim(y)[[3L - y_kept]]) {
    list(dim = c(dim(x)[[x_kept]], dim(y)[[y_kept]]))
  } else {
    product_shape_by_base(name, x, y)
  }
  extents <- shape$dim
  depth <- if (all(extents > 0L)) length(x) / extents[[1L]] else 0
  x_form <- if (x_kept == 1L) c(extents[[1L]], depth, 0) else c(depth, extents[[1L]], 1)
  y_form <- if (y_kept == 2L) c(depth, extents[[2L]], 0) else c(extents[[2L]], depth, 1)
  preserving_na(list(x, y), function(x, y) .Call(C_product, x, x_form, y, y_form, shape))
}

array_product <- function(x, y) matrix_product("%*%", x, y)

array_crossprod <- function(x, y = NULL, ...) matrix_product(.Generic, x, y %or% x)

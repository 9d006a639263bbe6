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
  # Matrix's own methods would take a recorded array off the tape.
  if ((is_recorded(x) && isS4(y)) || (is_recorded(y) && isS4(x))) {
    sides <- lapply(list(x, y), function(side) {
      if (inherits(side, "denseMatrix")) as.matrix(side) else side
    })
    if (any(vapply(sides, isS4, NA))) {
      return(sparse_product(sides[[1L]], sides[[2L]], name == "crossprod", name == "tcrossprod"))
    }
    return(matrix_product(name, sides[[1L]], sides[[2L]]))
  }
  if (!is_operand(x) || !is_operand(y)) {
    if (!is.object(scalar_prototype(x)) && !is.object(scalar_prototype(y))) {
      stop_cuarray("argument", "requires numeric/complex matrix/vector arguments")
    }
    return(checked_on_host(name, x, y))
  }
  preserving_na(list(x, y), function(x, y) {
    .Call(C_quick_product, name, x, y, TRUE) %or% unusual_product(name, x, y)
  })
}

unusual_product <- function(name, x, y) {
  shape <- product_shape_by_base(name, x, y)
  extents <- shape$dim
  depth <- if (all(extents > 0L)) length(x) / extents[[1L]] else 0
  x_form <- if (name == "crossprod") c(depth, extents[[1L]], 1) else c(extents[[1L]], depth, 0)
  y_form <- if (name == "tcrossprod") c(extents[[2L]], depth, 1) else c(depth, extents[[2L]], 0)
  .Call(C_product, x, x_form, y, y_form, shape)
}

array_product <- function(x, y) matrix_product("%*%", x, y)

array_crossprod <- function(x, y = NULL, ...) matrix_product(.Generic, x, y %or% x)

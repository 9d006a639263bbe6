# What the methods for dense algebra share.

# Each element's row or column number, in a matrix of these extents.
margin_index <- function(extents, margin) {
  .Call(C_margin_index, extents[[1L]], extents[[2L]], margin == 1L, list(dim = extents))
}

identity_matrix <- function(rows, columns, type) {
  extents <- as_dim(c(rows, columns))
  cast(margin_index(extents, 1L) == margin_index(extents, 2L), type)
}

triangular_part <- function(x, upper = TRUE) {
  offsets <- margin_index(dim(x), 2L) - margin_index(dim(x), 1L)
  zero_unless(x, if (upper) offsets >= 0L else offsets <= 0L)
}

conjugate <- function(x) if (is.complex(x)) Conj(x) else x

# The Euclidean norm of all the values, which neither overflows nor underflows.
euclidean_norm <- function(values) {
  reduce_all(if (is.complex(values)) Mod(as_double_precision(values)) else values, "norm")
}

# The position of the first zero among the first `count` elements of the diagonal, or 0.
first_zero_on_diagonal <- function(x, count) {
  zero <- .Call(C_strided_view, x, 0, count, NROW(x) + 1, NULL) == 0
  if (any(zero, na.rm = TRUE)) which.max(zero) else 0L
}

# backsolve() on matrices, where the diagonal is known to have no zero.
solve_upper <- function(r, right, order = ncol(r), adjoint = FALSE) {
  .Call(C_solve_dense_triangular, r, right, order, TRUE, adjoint, list(dim = c(order, ncol(right))))
}

# Smaller matrices gain nothing from being replaced by their cross-product.
is_very_tall <- function(x) nrow(x) >= max(2000, 8 * ncol(x))

# A cross-product loses about this factor of accuracy: a column's squared length, over that of its
# part which the other columns do not explain.
largest_inflation <- 1e4

# The Cholesky factor `root` of a cross-product of doubles, and its `inverse`. It is NULL where the
# matrix itself has to be factored. `squares` are the squared lengths of that one's columns.
safe_cholesky <- function(products, squares = diag(products), inflation = largest_inflation) {
  root <- if (all(is.finite(products) & squares > 1e-250)) {
    tryCatch(chol(products), cuarray_numerical_error = function(error) NULL)
  }
  if (is.null(root)) {
    return(NULL)
  }
  inverse <- solve_upper(root, identity_matrix(ncol(root), ncol(root), "double"))
  if (isTRUE(max(rowSums(inverse^2) * squares) <= inflation)) {
    list(root = root, inverse = inverse)
  }
}

# Base R's result, put back on the device. What R makes of values that are not finite depends on
# its version and its LAPACK, so they come here too.
algebra_on_host <- function(name, type, ...) {
  result <- with_error_class("numerical", on_host(name, ...))
  if (is_operand(result)) upload_in_precision(result, type) else result
}

upload_in_precision <- function(x, type) {
  as_gpu(x, if (is_single(type)) floating_type(TRUE, is.complex(x)))
}

# A plain array with an empty one's type and shape, for base R to judge.
empty_prototype <- function(x) `attributes<-`(vector(typeof(x)), plain_attributes(x))

array_chol <- function(x, pivot = FALSE, ...) {
  if (!is_operand(x)) {
    return(checked_on_host("chol", x, pivot, ...))
  }
  if (is.complex(x)) {
    stop_cuarray("argument", "complex matrices not permitted at present")
  }
  x <- as_column_matrix(x)
  if (nrow(x) != ncol(x) || length(x) == 0L) {
    stop_cuarray("shape", "'a' must be a square matrix with dims > 0, not ", describe_shape(x))
  }
  if (check_flag(pivot, "pivot")) {
    return(algebra_on_host("chol", type_of(x), x, TRUE, ...))
  }
  found <- .Call(C_cholesky_parts, x)
  if (found$failed_minor == 0 && found$finite) {
    return(reshaped(found$factor, plain_attributes(x)))
  }
  if (!all(is.finite(triangular_part(x)))) {
    return(algebra_on_host("chol", type_of(x), x))
  }
  # An overflow, which only an indefinite matrix causes, may go unreported.
  minor <- found$failed_minor
  minor <- if (minor > 0) minor else which.min(is.finite(diag(found$factor)))
  stop_cuarray(
    "numerical", "the leading minor of order ", describe_count(minor), " is not positive definite"
  )
}

array_chol2inv <- function(x, size = NCOL(x), ...) {
  if (!is_real_operand(x) || !(is.matrix(x) || length(x) == 1L)) {
    return(checked_on_host("chol2inv", x, size))
  }
  size <- with_error_class("argument", as.integer(size)[1L])
  if (!isTRUE(size >= 1L)) {
    stop_cuarray("argument", "'size' argument must be a positive integer")
  }
  if (size > min(NROW(x), NCOL(x))) {
    stop_cuarray("shape", "'size' cannot exceed ncol(x) or nrow(x): 'x' is ", describe_shape(x))
  }
  zero <- first_zero_on_diagonal(x, size)
  if (zero > 0L) {
    stop_cuarray(
      "numerical", "element (", zero, ", ", zero, ") is zero, so the inverse cannot be computed"
    )
  }
  inverse <- tcrossprod(solve_upper(x, identity_matrix(size, size, algebra_type(x)), size))
  if (anyNA(inverse)) algebra_on_host("chol2inv", type_of(x), x, size) else inverse
}

# `k` is NULL for all columns.
solve_triangular <- function(r, x, k, upper, transpose) {
  if (!is_real_operand(r) || !is_real_operand(x)) {
    return(checked_on_host("backsolve", r, x, k %or% NCOL(r), upper, transpose))
  }
  r <- as_column_matrix(r)
  k <- check_triangle_order(k, r, x)
  upper <- check_flag(upper, "upper.tri")
  transpose <- check_flag(transpose, "transpose")
  zero <- first_zero_on_diagonal(r, k)
  if (zero > 0L) {
    stop_cuarray("numerical", "singular matrix in 'backsolve'. First zero in diagonal [", zero, "]")
  }
  shape <- list(dim = if (is.matrix(x)) unname(c(k, ncol(x))))
  preserving_na(list(r, x), function(r, x) {
    .Call(C_solve_dense_triangular, r, x, k, upper, transpose, shape)
  })
}

check_triangle_order <- function(k, r, x) {
  k <- with_error_class("argument", as.integer(k %or% ncol(r))[1L])
  if (!isTRUE(k >= 1L && k <= min(dim(r), if (is.matrix(x)) nrow(x) else length(x)))) {
    stop_cuarray(
      "shape", "invalid 'k' argument: ", k, " for ", describe_shape(r), " and ", describe_shape(x)
    )
  }
  k
}

array_backsolve <- function(r, x, k, upper.tri = TRUE, transpose = FALSE, ...) {
  solve_triangular(r, x, if (!missing(k)) k, upper.tri, transpose)
}
array_forwardsolve <- function(l, x, k, upper.tri = FALSE, transpose = FALSE) {
  solve_triangular(l, x, if (!missing(k)) k, upper.tri, transpose)
}

#' Decompositions of batches of matrices
#'
#' Each function decomposes every matrix (*slice*) of a batch in one call: see [gpu_batch()].
#'
#' | Function | Result for each slice |
#' | --- | --- |
#' | `batch_chol()` | `chol(a)`, from the upper triangle. A complex one is taken to be Hermitian. |
#' | `batch_lu()` | `lu` and `pivot`, as LAPACK's `getrf` gives them. |
#' | `batch_det()` | `det(a)`, or with `logarithm`, the `modulus` and `sign` of `determinant(a)`. |
#' | `batch_qr()` | `q` and `r`, as from `qr.Q()` and `qr.R()`, but never with pivoting. |
#' | `batch_eigen()` | `values` and `vectors` of `eigen(a, TRUE)`, from the lower triangle. |
#' | `batch_svd()` | `d`, `u` and `v` of `svd(a)`. |
#'
#' `lu` holds U in its upper triangle and L below; at step `i`, row `i` was exchanged with row
#' `pivot[i]`. A slice with a pivot of exactly zero fails in `batch_lu()`, and has determinant 0.
#' Eigenvectors and singular vectors agree with base R's up to sign or complex phase.
#'
#' @param a A batch: an array `[m, n, count]`, or a [gpuBatch] or a list of matrices.
#' @param logarithm Whether to give the logarithm of the modulus, and the sign.
#' @param only.values Whether to leave out the vectors.
#' @param on_error `"stop"`, or `"na"` for NA in the slices that fail; see [batch_status()].
#' @return The result in the table, as a list if it has named parts. If `a` is an array, matrices
#'   come as a three-dimensional `gpuArray`, and vectors as the columns of a matrix. For a
#'   `gpuBatch` or a list, both come as `gpuBatch` objects. Determinants are always a `gpuArray`.
#' @examples
#' spreads <- sapply(split(iris[1:4], iris$Species), cov, simplify = "array")
#' batch_det(spreads)
#' batch_eigen(spreads)$values
#' @export
batch_chol <- function(a, on_error = "stop") {
  quick <- if (missing(on_error)) .Call(C_quick_batch, "Cholesky", a, NULL)
  if (!is.null(quick)) {
    return(quick)
  }
  a <- square_table(a)
  one <- if (!is.complex(a$values)) function(a) list(chol(a))
  shape <- c(own_shape(a), list(row_side = a$labels[[1L]], column_side = a$labels[[2L]]))
  run_batch("Cholesky", a, NULL, list(shape), on_error, one = one)[[1L]]
}

own_shape <- function(a) a[c("rows", "columns", "range")]

#' @rdname batch_chol
#' @export
batch_lu <- function(a, on_error = "stop") {
  a <- table_of(a, "a")
  shapes <- list(lu = own_shape(a), pivot = list(rows = pmin(a$rows, a$columns)))
  run_batch("Lu", a, NULL, shapes, on_error)
}

#' @rdname batch_chol
#' @export
batch_det <- function(a, logarithm = FALSE, on_error = "stop") {
  logarithm <- check_flag(logarithm, "logarithm")
  a <- square_table(a)
  one <- if (algebra_type(a$values) == "double") {
    function(a) lapply(determinant(a)[2:1], cast, "double", NULL)
  }
  parts <- run_batch(
    "Determinant", a, NULL, list(sign = list(), modulus = list()), on_error, one = one
  )
  type <- gpu_type(parts$sign)
  if (logarithm) {
    list(
      modulus = parts$modulus,
      sign = if (is.complex(parts$sign)) parts$sign else cast(parts$sign, "integer")
    )
  } else {
    cast(parts$sign * exp(parts$modulus), type)
  }
}

#' @rdname batch_chol
#' @export
batch_qr <- function(a, on_error = "stop") {
  a <- table_of(a, "a")
  order <- pmin(a$rows, a$columns)
  shapes <- list(
    q = list(rows = a$rows, columns = order),
    r = list(
      rows = order, columns = a$columns, row_side = leading_names(a), column_side = a$labels[[2L]]
    )
  )
  unpivoted <- function(a) {
    decomposition <- qr(a, tol = 0)
    list(qr.Q(decomposition), qr.R(decomposition))
  }
  run_batch("Qr", a, NULL, shapes, on_error, one = if (!is.complex(a$values)) unpivoted)
}

# R's triangular factor keeps the names of as many rows as it has.
leading_names <- function(a) {
  side <- a$labels[[1L]]
  if (!any(lengths(side) > 0L) || a$range[[2L]] <= a$range[[3L]]) {
    return(side)
  }
  Map(
    function(names, count) names[seq_len(min(length(names), count))], side,
    positions_on_host(a$columns)
  )
}

#' @rdname batch_chol
#' @export
batch_eigen <- function(a, only.values = FALSE, on_error = "stop") {
  quick <- if (nargs() == 1L) .Call(C_quick_batch, "Eigen", a, NULL)
  if (!is.null(quick)) {
    return(quick)
  }
  a <- square_table(a)
  parts <- if (check_flag(only.values, "only.values")) 1L else 1:2
  values <- list(rows = a$rows, range = c(a$range[1:2], 1, 1))
  shapes <- list(values = values, vectors = own_shape(a))
  one <- function(a) unclass(eigen(a, TRUE, only.values))[parts]
  run_batch("Eigen", a, NULL, shapes[parts], on_error, one = one)
}

#' @rdname batch_chol
#' @export
batch_svd <- function(a, only.values = FALSE, on_error = "stop") {
  a <- table_of(a, "a")
  parts <- if (check_flag(only.values, "only.values")) 1L else 1:3
  order <- pmin(a$rows, a$columns)
  shapes <- list(
    d = list(rows = order), u = list(rows = a$rows, columns = order),
    v = list(rows = a$columns, columns = order)
  )
  one <- function(a) if (length(parts) == 1L) svd(a, 0, 0) else svd(a)
  run_batch("Singular", a, NULL, shapes[parts], on_error, one = one)
}

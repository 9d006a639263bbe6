#' A few singular values or eigenvalues of a large matrix
#'
#' `gpu_svds()` finds the `k` largest singular values with their vectors, and `gpu_eigs()` finds `k`
#' eigenvalues of a symmetric or Hermitian matrix. Both use only products with `A`, so centring and
#' scaling never make a sparse matrix dense.
#'
#' The method is thick-restart Lanczos, with a basis of `2 * k + 20` vectors. To find repeated
#' values, it searches again from a new direction after converging, until nothing more is found. The
#' starting vectors are fixed, and R's random number generator is left alone.
#'
#' @param A A [gpuSparse], a Matrix, or a plain or device matrix, with finite values.
#'   `gpu_svds()` also takes [gpu_blocks()].
#' @param k How many values.
#' @param center,scale As for [base::scale()]: `TRUE`, `FALSE`, or a value for each column.
#' @param which The eigenvalues of largest magnitude (`"LM"`), the largest (`"LA"`), or the smallest
#'   (`"SA"`).
#' @param tol The largest residual norm allowed, relative to the value, down to rounding error.
#' @param maxit The most restarts. Needing more is an error.
#' @return A list of [gpuArray]s, as [base::svd()] and [base::eigen()] give: `d`, `u` and `v`, or
#'   `values` and `vectors`. Values are in decreasing order, and vectors are found up to sign.
#' @examples
#' counts <- gpu_sparse(matrix(rpois(6000, 0.2), 200))
#' pca <- gpu_svds(log1p(counts), 2, center = TRUE)
#' pca$d / sqrt(nrow(counts) - 1)
#'
#' gpu_eigs(crossprod(counts), 3)$values
#' @export
gpu_svds <- function(A, k, center = FALSE, scale = FALSE, tol = 1e-8, maxit = 1000) {
  if (is_blocks(A)) {
    return(blocks_svds(A, k, center, scale, tol, maxit))
  }
  A <- solver_matrix(A)
  check_value_count(k, A)
  finite_norm(stored_values(A), "A")
  type <- algebra_type(stored_values(A))
  maps <- standardised_maps(A, type, center, scale)
  # The search runs in the smaller space, which it may then fill.
  wide <- ncol(A) > nrow(A)
  found <- lanczos(
    if (wide) rev(maps) else maps, sort(dim(A)), type, k, identity, tol, maxit,
    length(stored_values(A))
  )
  list(d = found$values, u = found$bases[[2L - wide]], v = found$bases[[1L + wide]])
}

#' @rdname gpu_svds
#' @export
gpu_eigs <- function(A, k, which = c("LM", "LA", "SA"), tol = 1e-8, maxit = 1000) {
  A <- solver_matrix(A)
  which <- with_error_class("argument", match.arg(which))
  check_value_count(k, A)
  finite_norm(stored_values(A), "A")
  type <- algebra_type(stored_values(A))
  if (!isSymmetric(`dimnames<-`(A, NULL), tol = 100 * machine_epsilon(type))) {
    stop_cuarray("argument", "'A' (", describe_shape(A), ") must be symmetric: see gpu_svds()")
  }
  forward <- matrix_maps(A, type, FALSE)$forward
  merit <- switch(which, LM = abs, LA = identity, SA = `-`)
  found <- lanczos(
    list(function(x) apply_map(forward, x)), nrow(A), type, k, merit, tol, maxit,
    length(stored_values(A))
  )
  list(values = found$values, vectors = found$bases[[1L]])
}

check_value_count <- function(k, A) {
  if (!is_count(k) || k > min(dim(A))) {
    stop_cuarray(
      "argument", "'k' must be a whole number from 1 to ", min(dim(A)), ", not ", describe_value(k)
    )
  }
}

# The products with scale(A, center, scale) and with its conjugate transpose.
standardised_maps <- function(A, type, center, scale) {
  maps <- matrix_maps(A, type, TRUE)
  per_column <- function(given, name, computed) {
    values <- column_statistic(given, name, A, computed)
    if (!is.null(values)) {
      finite_norm(values, name)
      gpu_eval(cast(values, check_type(type, values), NULL))
    }
  }
  center <- per_column(center, "center", {
    cast_like(reduce_slices(A, "mean", "columns")$values, A, column_labels(A))
  })
  scale <- per_column(scale, "scale", column_spreads(A, center %or% recycle(0, ncol(A))))
  if (!is.null(scale) && any(scale == 0)) {
    stop_cuarray(
      "argument", "cannot rescale a constant/zero column to unit variance: column ",
      which.max(scale == 0)
    )
  }
  forward <- function(x) {
    x <- if (is.null(scale)) x else x / scale
    product <- apply_map(maps$forward, x)
    if (is.null(center)) product else product - sum(center * x)
  }
  adjoint <- function(x) {
    product <- apply_map(maps$adjoint, x, TRUE)
    product <- if (is.null(center)) product else product - conjugate(center) * sum(x)
    if (is.null(scale)) product else product / conjugate(scale)
  }
  list(forward, adjoint)
}

# What scale() divides by. A spread that is only the rounding of the centre is zero.
column_spreads <- function(A, center) {
  center <- as_double_precision(center)
  spreads <- sqrt(centred_squares(A, "columns", center) / max(nrow(A) - 1, 1))
  zero_unless(spreads, spreads > 16 * machine_epsilon(gpu_type(A)) * abs(center))
}

# Eigenvalues of a cross-product are good to about 1e-16 of the largest. With this ratio between the
# smallest and the largest, standard deviations keep 11 digits.
least_variance_ratio <- 1e-5

# The method has base R's names for its arguments.
# nolint start: object_name_linter.
#' @importFrom stats prcomp
array_prcomp <- function(
  x,
  retx = TRUE,
  center = TRUE,
  scale. = FALSE,
  tol = NULL,
  rank. = NULL,
  ...
) {
  chkDots(...)
  if (!is_real_operand(x) || length(x) == 0L) {
    return(checked_on_host("prcomp", x, retx, center, scale., tol, rank.))
  }
  principal_components(x, retx, center, scale., tol, rank., function(x, count) {
    axes_by_cross_product(x, count, isTRUE(center)) %or% svd(x, nu = 0, nv = count)
  })
}
# nolint end

# `axes` gives all singular values of the scaled data, and `count` right vectors.
principal_components <- function(x, retx, center, scale, tol, rank, axes) {
  if (!is.null(rank) && !isTRUE(is.numeric(rank) & rank >= 1)) {
    stop_cuarray("argument", "'rank.' must be a positive number, not ", describe_value(rank))
  }
  scaled <- base::scale(x, center, scale)
  divisors <- attr(scaled, "scaled:scale")
  if (!is.null(divisors) && isTRUE(any(divisors == 0))) {
    stop_cuarray("argument", "cannot rescale a constant/zero column to unit variance")
  }
  x <- if (is_blocks(scaled)) scaled else reshaped(scaled, shape_attributes(scaled))
  count <- as.integer(min(dim(x), rank))
  parts <- axes(x, count)
  deviations <- parts$d / sqrt(max(1, nrow(x) - 1))
  if (!is.null(tol)) {
    count <- min(count, sum(deviations > deviations[[1L]] * tol))
  }
  rotation <- parts$v[, seq_len(count), drop = FALSE]
  dimnames(rotation) <- list(colnames(x), sprintf("PC%d", seq_len(count)))
  result <- list(
    sdev = deviations, rotation = rotation, center = attr(scaled, "scaled:center") %or% FALSE,
    scale = divisors %or% FALSE
  )
  result$x <- if (check_flag(retx, "retx")) x %*% rotation
  structure(result, class = "prcomp")
}

# All singular values and the leading right vectors, from the smaller of x's two cross-products.
# It is NULL where that would lose accuracy.
axes_by_cross_product <- function(x, count, centred) {
  wide <- nrow(x) <= ncol(x)
  # Centring takes one dimension from the rows.
  rank <- min(nrow(x) - centred, ncol(x))
  if (gpu_type(x) == "float" || count > rank) {
    return(NULL)
  }
  product <- if (wide) tcrossprod(x) else crossprod(x)
  if (!all(is.finite(product))) {
    return(NULL)
  }
  parts <- eigen(product, symmetric = TRUE)
  if (parts$values[[rank]] <= max(least_variance_ratio * parts$values[[1L]], 1e-250)) {
    return(NULL)
  }
  singular <- sqrt(parts$values[seq_len(rank)])
  vectors <- parts$vectors[, seq_len(count), drop = FALSE]
  if (wide) {
    scales <- broadcast(singular[seq_len(count), drop = FALSE], dim(vectors), 2L)
    vectors <- crossprod(x, vectors / scales)
  }
  # The dimension that centring took keeps what rounding left, as in R, so one can divide by it.
  left <- if (rank < min(dim(x))) sqrt(sum(colSums(x)^2) / nrow(x))
  list(d = c(singular, left), v = vectors)
}

array_mahalanobis <- function(x, center, cov, inverted = FALSE, ...) {
  x <- frame_as_matrix(x)
  if (!all_operands(list(x, center, cov))) {
    return(checked_on_host("mahalanobis", x, center, cov, inverted, ...))
  }
  x <- if (is.null(dim(x))) {
    reshaped(x, list(dim = c(1L, length(x))))
  } else {
    as_column_matrix(as_gpu(x))
  }
  if (!isFALSE(center)) {
    x <- sweep(x, 2L, center)
  }
  if (!check_flag(inverted, "inverted")) {
    cov <- with_error_class("numerical", solve(cov, ...))
  }
  reshaped(rowSums(x %*% cov * x), list(names = bare_labels(rownames(x))))
}

array_cov2cor <- function(V) {
  if (!is.numeric(V) || !is.matrix(V) || nrow(V) != ncol(V)) {
    stop_cuarray("argument", "'V' is not a square numeric matrix")
  }
  factors <- sqrt(1 / diag(V, names = FALSE))
  if (!all(is.finite(factors))) {
    # The warning, and whether a variance of 0 gives Inf or NaN, depend on R's version.
    if (is.nan(stats::cov2cor(rbind(0:1, 1))[[2L]])) {
      factors <- ifelse(is.finite(factors), factors, NaN)
    }
  }
  result <- factors * V * broadcast(factors, dim(V), 2L, NULL)
  diag(result) <- 1
  result
}

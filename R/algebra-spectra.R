# A bare matrix with the power of two by which it was divided, so that its squares stay in range.
scale_to_safe_range <- function(x) {
  x <- cast(x, algebra_type(x), list(dim = dim(x)))
  largest <- reduce_all(if (is.complex(x)) pmax(abs(Re(x)), abs(Im(x))) else abs(x), "max")
  if (!is.finite(largest)) {
    stop_cuarray("numerical", "infinite or missing values in 'x'")
  }
  if (largest == 0 || abs(log2(largest)) < if (is_single(type_of(x))) 30 else 300) {
    return(list(x = x, size = 1))
  }
  size <- 2^trunc(0.9 * log2(largest))
  list(x = x / size, size = size)
}

undo_scaling <- function(values, size) if (size == 1) values else values * size

array_svd <- function(x, nu = min(dim(x)), nv = min(dim(x)), ...) {
  x <- as_column_matrix(numeric_data(x, "x"))
  if (length(x) == 0L) {
    stop_cuarray("shape", "a dimension is zero: 'x' is ", describe_shape(x))
  }
  counts <- pmin(c(check_sizes(nu, "nu", 1L), check_sizes(nv, "nv", 1L)), dim(x))
  safe <- scale_to_safe_range(x)
  if (nrow(x) >= ncol(x)) {
    found <- tall_svd(safe$x, counts)
  } else {
    found <- tall_svd(conjugate(t(safe$x)), rev(counts))
    found <- list(d = found$d, u = found$v, v = found$u)
  }
  found$d <- undo_scaling(found$d, safe$size)
  found[c(TRUE, counts > 0)]
}

tall_svd <- function(x, counts) {
  if (nrow(x) >= 2 * ncol(x) && !is_recorded(x)) {
    return(svd_through_cholesky(x, counts) %or% svd_through_qr(x, counts))
  }
  found <- .Call(C_singular_parts, x, any(counts > 0), counts[[1L]] > ncol(x))
  if (any(counts > 0) && ncol(x) > 500L) {
    require_rebuilds(found, x)
  }
  leading <- function(vectors, count) if (count > 0) vectors[, seq_len(count), drop = FALSE]
  list(d = found$d, u = leading(found$u, counts[[1L]]), v = leading(found$v, counts[[2L]]))
}

# cuSOLVER is reported to give wrong vectors, and no error, for very large matrices.
require_rebuilds <- function(found, x) {
  probe <- random_probe(ncol(x), 1, type_of(x))
  shares <- found$d * conjugate(reshaped(crossprod(found$v, conjugate(probe))))
  misfit <- euclidean_norm(x %*% probe - found$u[, seq_len(ncol(x)), drop = FALSE] %*% shares)
  allowed <- sqrt(machine_epsilon(type_of(x))) * found$d[[1L]] * euclidean_norm(probe)
  if (!isTRUE(misfit <= allowed)) {
    stop_cuarray(
      "numerical", "the library's routine for the singular vectors broke down on this matrix"
    )
  }
}

# The triangular factor has the same values and right vectors, and small left ones. cuSOLVER's own
# workspace for a tall matrix can grow with the square of its rows.
svd_through_qr <- function(x, counts) {
  parts <- .Call(C_householder_parts, x)
  found <- tall_svd(gpu_eval(triangular_factor(parts$factors)), pmin(counts, ncol(x)))
  if (counts[[1L]] > 0) {
    left <- identity_matrix(nrow(x), counts[[1L]], type_of(x))
    left[seq_len(ncol(x)), seq_len(ncol(found$u))] <- found$u
    q <- structure(list(qr = parts$factors, qraux = parts$scales), useLAPACK = TRUE)
    found$u <- apply_reflectors(q, left, FALSE)
  }
  found
}

# Cholesky QR, done twice, is as accurate as Householder's for a well conditioned matrix, and needs
# only products. It is NULL for other matrices, and for small ones, where it is no faster.
svd_through_cholesky <- function(x, counts) {
  if (type_of(x) != "double" || !is_very_tall(x) || length(x) < 1e6 || counts[[1L]] > ncol(x)) {
    return(NULL)
  }
  first <- safe_cholesky(crossprod(x))
  basis <- if (!is.null(first)) x %*% first$inverse
  second <- if (!is.null(first)) safe_cholesky(crossprod(basis))
  if (is.null(second)) {
    return(NULL)
  }
  found <- tall_svd(second$root %*% first$root, counts)
  if (counts[[1L]] > 0) {
    found$u <- basis %*% (second$inverse %*% found$u)
  }
  found
}

array_eigen <- function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  x <- as_column_matrix(numeric_data(x, "x"))
  if (nrow(x) != ncol(x)) {
    stop_cuarray("shape", "non-square matrix in 'eigen': ", describe_shape(x))
  }
  if (length(x) == 0L) {
    stop_cuarray("shape", "0 x 0 matrix")
  }
  with_vectors <- !check_flag(only.values, "only.values")
  safe <- scale_to_safe_range(x)
  symmetric <- if (missing(symmetric)) {
    isSymmetric(reshaped(x, list(dim = dim(x))))
  } else {
    check_flag(symmetric, "symmetric")
  }
  values <- if (symmetric && is.complex(x)) with_real_diagonal(safe$x) else safe$x
  found <- .Call(C_eigen_parts, values, symmetric, with_vectors)
  if (!symmetric) {
    found <- by_descending_modulus(if (is.complex(x)) found else with_pairs_joined(found))
  }
  found$values <- undo_scaling(found$values, safe$size)
  if (with_vectors) structure(found, class = "eigen") else found
}

# LAPACK ignores the imaginary parts on a Hermitian diagonal, and cuSOLVER does not promise to.
with_real_diagonal <- function(x) {
  .Call(C_select_where, identity_matrix(nrow(x), nrow(x), "logical"), Re(x), x, list(dim = dim(x)))
}

# A real matrix's conjugate eigenvectors come as two columns: the real part and the imaginary.
with_pairs_joined <- function(found) {
  columns <- seq_len(length(found$values) / 2)
  real <- found$values[columns, drop = FALSE]
  imaginary <- found$values[length(columns) + columns, drop = FALSE]
  if (!any(abs(imaginary) > 10 * machine_epsilon(type_of(real)) * abs(real))) {
    return(list(values = real, vectors = found$vectors))
  }
  packed <- found$vectors
  vectors <- if (!is.null(packed)) {
    sides <- sign(column_keys(imaginary))
    signs <- broadcast(as.integer(sides), dim(packed), 2L)
    packed[, columns - (sides < 0)] + 1i * (signs * packed[, columns + (sides > 0)])
  }
  list(values = real + 1i * imaginary, vectors = vectors)
}

by_descending_modulus <- function(found) {
  ranking <- order(column_keys(abs(as_double_precision(found$values))), decreasing = TRUE)
  vectors <- if (!is.null(found$vectors)) found$vectors[, ranking, drop = FALSE]
  list(values = found$values[ranking, drop = FALSE], vectors = vectors)
}

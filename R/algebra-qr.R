# The QR decomposition, in base R's two layouts. The back ends factorise without pivoting, so the
# order of the columns is worked out from a first triangular factor, which has the same angles and
# lengths as the matrix and is often much smaller.

array_qr <- function(x, tol = 1e-07, LAPACK = FALSE, ...) {
  if (!is_operand(x)) {
    return(checked_on_host("qr", x, tol, LAPACK))
  }
  x <- as_column_matrix(x)
  type <- algebra_type(x)
  fully_pivoted <- is.complex(x) || check_flag(LAPACK, "LAPACK")
  if (length(x) == 0L) {
    return(qr_on_device(with_error_class("shape", base::qr(empty_prototype(x), tol, LAPACK)), type))
  }
  # Single precision could not tell an aliased column at R's tolerance.
  values <- reshaped(as_double_precision(x), list(dim = dim(x)))
  tol <- with_error_class("argument", as.double(tol)[1L])
  found <- pivoted_qr(values, tol, fully_pivoted)
  if (is.null(found)) {
    return(qr_on_device(checked_on_host("qr", x, tol, fully_pivoted), type))
  }
  attributes <- plain_attributes(x)
  if (!is.null(colnames(x))) {
    attributes$dimnames[[2L]] <- colnames(x)[found$pivot]
  }
  found$qr <- cast(found$qr, type, attributes)
  found$qraux <- cast(found$qraux, type, NULL)
  structure(found, useLAPACK = if (fully_pivoted && !is.complex(x)) TRUE, class = "qr")
}

# It is NULL where R must do the work.
pivoted_qr <- function(x, tol, fully_pivoted) {
  found <- if (!fully_pivoted && is_very_tall(x) && is.finite(tol)) tall_qr(x, tol)
  if (!is.null(found)) {
    return(found)
  }
  norms <- column_norms(x)
  if (fully_pivoted) {
    return(if (all(is.finite(norms))) lapack_qr(x, norms))
  }
  if (!all(is.finite(c(norms, tol)))) {
    stop_cuarray("numerical", "NA/NaN/Inf in 'x' or 'tol'")
  }
  linpack_qr(x, norms, tol)
}

qr_on_device <- function(decomposition, type) {
  decomposition$qr <- upload_in_precision(decomposition$qr, type)
  decomposition$qraux <- upload_in_precision(decomposition$qraux, type)
  decomposition
}

column_keys <- function(x) .Call(C_column_keys, x)

column_norms <- function(x) column_keys(reduce_columns(if (is.complex(x)) Mod(x) else x, "norm"))

# LAPACK's factors and scales. The vendor's sums of squares may overflow or vanish, so columns of
# extreme norm are scaled by a power of two, which changes no digit.
householder <- function(x, norms) {
  extreme <- norms > 0 & abs(log2(norms)) > 300
  if (!any(extreme)) {
    return(.Call(C_householder_parts, x))
  }
  sizes <- broadcast(2^(extreme * trunc(0.9 * log2(norms + !extreme))), dim(x), 2L)
  parts <- .Call(C_householder_parts, x / sizes)
  parts$factors <- ifelse(lower.tri(x), parts$factors, parts$factors * sizes)
  parts
}

triangular_factor <- function(factors) {
  triangular_part(factors[seq_len(min(dim(factors))), , drop = FALSE])
}

# Householder reflections see the rows below the top square only through their cross-product. So
# those rows, which are B C for an orthonormal B, can be replaced by the Cholesky factor C: the
# small matrix has the same R, and its reflectors give the real ones on multiplying by B. This is
# the small one's decomposition, with the `recipe` that x is multiplied by for those. It is NULL
# where more than `inflation` would be lost in accuracy, or x is not finite.
condensed_qr <- function(x, tol, inflation) {
  upper <- seq_len(ncol(x))
  top <- x[upper, , drop = FALSE]
  products <- crossprod(x)
  below <- safe_cholesky(products - crossprod(top), diag(products), inflation)
  small <- if (!is.null(below)) qr(rbind(top, below$root), tol)
  if (!is.null(small) && small$rank == ncol(x)) {
    c(small, list(recipe = below$inverse %*% small$qr[ncol(x) + upper, , drop = FALSE]))
  }
}

expanded_factors <- function(x, condensed) {
  upper <- seq_len(ncol(x))
  factors <- x %*% condensed$recipe
  factors[upper, ] <- condensed$qr[upper, , drop = FALSE]
  factors
}

# A fit refines its solution, but nothing would mend Q's orthogonality, so the bound is tight.
tall_qr <- function(x, tol) {
  condensed <- condensed_qr(x, tol, 30)
  if (!is.null(condensed)) {
    c(list(qr = expanded_factors(x, condensed)), condensed[c("rank", "qraux", "pivot")])
  }
}

# Columns keep their order, except that one whose remainder is negligible goes to the end. It is
# NULL where only R's own rounding can tell which those are.
linpack_qr <- function(x, norms, tol) {
  x <- x + 0 # LAPACK's reflectors heed the sign of a zero, and LINPACK's do not.
  parts <- householder(x, norms)
  kept <- independent_columns(parts$factors, tol * (norms + (norms == 0)))
  columns <- seq_len(ncol(x))
  # Once every row is used, the remaining columns are not looked at.
  unseen <- if (length(kept) == nrow(x)) columns[columns > max(kept)]
  dropped <- setdiff(columns, c(kept, unseen))
  pivot <- c(kept, unseen, dropped)
  if (is.unsorted(pivot)) {
    parts <- householder(x[, pivot, drop = FALSE], norms[pivot])
  }
  diagonal <- column_keys(diag(parts$factors))
  if (is_aliasing_in_doubt(parts$factors, diagonal, norms[pivot], kept, dropped, tol)) {
    return(NULL)
  }
  layout <- linpack_layout(parts$factors, parts$scales, diagonal)
  list(qr = layout$factors, rank = length(kept), qraux = layout$leads, pivot = pivot)
}

# The columns whose distance from the span of the earlier such columns reaches their limit.
independent_columns <- function(factors, limits) {
  kept <- integer()
  candidates <- seq_along(limits)
  repeat {
    distances <- column_keys(abs(diag(factors)))
    short <- match(TRUE, distances < limits[candidates[seq_along(distances)]])
    if (is.na(short)) {
      return(c(kept, candidates[seq_along(distances)]))
    }
    kept <- c(kept, candidates[seq_len(short - 1L)])
    candidates <- candidates[-seq_len(short)]
    if (length(candidates) == 0L) {
      return(kept)
    }
    rest <- triangular_factor(factors)[short:length(distances), -seq_len(short), drop = FALSE]
    norms <- column_norms(rest)
    viable <- which(norms >= limits[candidates])
    if (length(viable) == 0L) {
      return(kept)
    }
    candidates <- candidates[viable]
    factors <- householder(rest[, viable, drop = FALSE], norms[viable])$factors
  }
}

# LINPACK stores a reflector times its scale, with the leading element apart. It also reflects a
# column that is already zero below the diagonal, and never reflects the last row.
linpack_layout <- function(factors, scales, diagonal) {
  extents <- dim(factors)
  scales <- column_keys(scales)
  last <- seq_along(scales) == extents[[1L]]
  flipped <- ifelse(last, scales != 0, scales == 0 & diagonal != 0)
  leads <- as_gpu(c(ifelse(flipped, 2, scales), numeric(extents[[2L]] - length(scales))))
  upper <- factors
  if (any(flipped)) {
    upper <- factors * c(1 - 2 * flipped, numeric(extents[[1L]] - length(scales)))
  }
  if (any(last)) {
    unreflected <- extents[[1L]]:extents[[2L]]
    leads[unreflected] <- abs(factors[extents[[1L]], unreflected])
  }
  below <- factors * broadcast(leads, extents, 2L)
  list(factors = .Call(C_select_where, lower.tri(factors), below, upper, NULL), leads = leads)
}

# Each step takes the column with the longest remainder.
lapack_qr <- function(x, norms) {
  rest <- triangular_factor(householder(x, norms)$factors)
  pivot <- seq_len(ncol(x))
  remainders <- norms
  for (step in seq_len(min(nrow(x), ncol(x) - 1L))) {
    longest <- step - 1L + which.max(remainders[pivot[step:ncol(x)]])
    pivot[c(step, longest)] <- pivot[c(longest, step)]
    size <- remainders[[pivot[[step]]]]
    if (size == 0) {
      break
    }
    direction <- rest[, pivot[[step]]] / size
    shares <- crossprod(conjugate(direction), rest)
    rest <- gpu_eval(rest - direction * broadcast(shares, dim(rest), 2L))
    remainders <- column_norms(rest)
  }
  parts <- householder(x[, pivot, drop = FALSE], norms[pivot])
  list(qr = parts$factors, rank = min(dim(x)), qraux = parts$scales, pivot = pivot)
}

# norm() and rcond().

# The absolute values as doubles.
magnitudes <- function(x) {
  values <- abs(as_double_precision(stored_values(x)))
  if (is_sparse(x)) with_entry_values(x, values) else values
}

device_norm <- function(x, type = "O", ...) {
  require_real_blocks(x)
  if (is.atomic(x) && !is_operand(x)) {
    return(checked_on_host("norm", x, type))
  }
  if (is.atomic(x) && length(x) == 0L) {
    return(with_error_class("argument", base::norm(empty_prototype(x), type)))
  }
  # Base R checks the type, and in older versions warns that it drops imaginary parts.
  unit <- if (is.complex(x)) 1i else if (is.logical(x)) TRUE else 1
  unit <- if (is.matrix(x) || is_sparse(x)) matrix(unit) else unit
  drops_imaginary <- with_error_class("argument", base::norm(unit, type)) == 0
  kind <- toupper(type[[1L]])
  if (kind == "2") {
    return(spectral_norm(x))
  }
  x <- map_blocks("magnitudes", if (drops_imaginary) Re(x) else x)
  switch(
    EXPR = kind,
    M = max(x, 0),
    E = ,
    F = reduce_slices(x, "norm", "all")$values[[1L]],
    max(if (kind == "I") rowSums(x) else colSums(x), 0)
  )
}

spectral_norm <- function(x) {
  if (is.atomic(x)) {
    return(if (anyNA(x)) NA_real_ else svd(x, 0L, 0L)$d[[1L]])
  }
  values <- if (is_sparse(x)) stored_values(x)
  trivial <- is_sparse(x) && (length(values) == 0L || !all(is.finite(values)))
  if (trivial) euclidean_norm(values) else gpu_svds(x, 1L)$d[[1L]]
}

array_rcond <- function(x, norm = "O", triangular = FALSE, uplo = "U", ...) {
  ask_base <- function(x) checked_on_host("rcond", x, norm, triangular, uplo = uplo)
  # Base R recurses without end on these.
  if (is.matrix(x) && length(x) == 0L && nrow(x) != ncol(x)) {
    stop_cuarray("shape", "a dimension is zero: 'x' is ", describe_shape(x))
  }
  if (!is_operand(x) || !is.matrix(x) || length(x) == 0L) {
    return(ask_base(if (is_operand(x) && length(x) == 0L) empty_prototype(x) else x))
  }
  norm <- with_error_class("argument", match.arg(norm, c("O", "I", "1")))
  if (nrow(x) != ncol(x)) {
    return(array_rcond(qr.R(qr(if (nrow(x) < ncol(x)) t(x) else x)), norm))
  }
  triangular <- check_flag(triangular, "triangular")
  # Which triangle is read depends on R's version.
  upper <- !triangular || ask_base(matrix(c(1, 0, 1, 1), 2L)) < 1
  read <- if (triangular) triangular_part(x, upper) else x
  estimate <- .Call(C_condition_estimate, read, norm == "I", triangular, upper)
  if (is.na(estimate)) ask_base(x) else estimate
}

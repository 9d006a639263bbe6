array_norm <- function(x, type = "O", ...) {
  if (!is_operand(x)) {
    return(checked_on_host("norm", x, type))
  }
  if (length(x) == 0L) {
    return(with_class("argument", base::norm(plain_empty(x), type)))
  }
  # Base R checks the type, and in older versions warns that it drops imaginary parts.
  unit <- as.vector(if (is.complex(x)) 1i else 1L, typeof(x))
  whole <- with_class("argument", base::norm(if (is.matrix(x)) matrix(unit) else unit, type))
  kind <- toupper(type[[1L]])
  if (kind == "2") {
    return(if (anyNA(x)) NA_real_ else svd(x, 0L, 0L)$d[[1L]])
  }
  x <- in_double_precision(if (whole == 0) Re(x) else x)
  switch(
    EXPR = kind,
    M = reduce_whole(abs(x), "max"),
    E = ,
    F = reduce_whole(abs(x), "norm"),
    .Call(C_line_norm, x, kind == "I")
  )
}

reciprocal_condition <- function(x, norm = "O", triangular = FALSE, uplo = "U", ...) {
  ask_base <- function(x) checked_on_host("rcond", x, norm, triangular, uplo = uplo)
  # Base R recurses without end on these.
  if (is.matrix(x) && length(x) == 0L && nrow(x) != ncol(x)) {
    stop_cuarray("shape", "a dimension is zero: 'x' is ", describe_shape(x))
  }
  if (!is_operand(x) || !is.matrix(x) || length(x) == 0L) {
    return(ask_base(if (is_operand(x) && length(x) == 0L) plain_empty(x) else x))
  }
  norm <- with_class("argument", match.arg(norm, c("O", "I", "1")))
  if (nrow(x) != ncol(x)) {
    return(reciprocal_condition(qr.R(qr(if (nrow(x) < ncol(x)) t(x) else x)), norm))
  }
  triangular <- check_flag(triangular, "triangular")
  # Which triangle is read depends on R's version.
  upper <- !triangular || ask_base(matrix(c(1, 0, 1, 1), 2L)) < 1
  read <- if (triangular) triangle_of(x, upper) else x
  estimate <- .Call(C_condition_estimate, read, norm == "I", triangular, upper)
  if (is.na(estimate)) ask_base(x) else estimate
}

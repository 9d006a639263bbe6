array_solve <- function(a, b, tol, ...) {
  if (inherits(a, "qr") && !isS4(a)) {
    return(qr_solution(a, b))
  }
  inverts <- missing(b)
  b <- if (!inverts) b
  if (!is_operand(a) || !(inverts || is_operand(b))) {
    return(call_with(
      checked_on_host, c(list("solve", a), if (!inverts) list(b), if (!missing(tol)) list(tol))
    ))
  }
  a <- as_column_matrix(a)
  type <- algebra_type(a, b %or% a)
  if (inverts) {
    b <- identity_matrix(nrow(a), nrow(a), type)
    colnames(b) <- rownames(a)
  }
  tol <- with_error_class("argument", if (missing(tol)) machine_epsilon(type) else as.double(tol))
  solve_system(a, b, tol[1L], type)
}

solve_system <- function(a, b, tol, type) {
  check_system(a, b)
  checks <- isTRUE(tol > 0) && (!(is.complex(a) || is.complex(b)) || base_checks_complex_systems())
  found <- .Call(C_solve_dense, a, b, if (checks) tol else 0)
  if (!found$finite) {
    return(algebra_on_host("solve", type, a, b, tol))
  }
  if (found$zero_pivot > 0) {
    stop_cuarray(
      "numerical", "system is exactly singular: ", sprintf("U[%1$d,%1$d] = 0", found$zero_pivot)
    )
  }
  if (checks && found$rcond < tol) {
    stop_cuarray(
      "numerical", "system is computationally singular: reciprocal condition number = ",
      sprintf("%g", found$rcond)
    )
  }
  unknowns <- dimnames(a)[[2L]]
  shape <- labelled_solution(nrow(a), unknowns, b)
  reshaped(found$x, if (is.complex(found$x)) with_complex_labels(shape, a, b) else shape)
}

# Some versions of R drop some labels of a complex solution, which a system of order 1 shows.
with_complex_labels <- function(shape, a, b) {
  tiny <- function(x) {
    if (is.matrix(x)) matrix(1i, dimnames = lapply(dimnames(x), utils::head, 1L)) else 1i
  }
  model <- base::solve(tiny(a), tiny(b))
  shape[c(if (is.null(names(model))) "names", if (is.null(dimnames(model))) "dimnames")] <- NULL
  shape
}

# The attributes of a solution, whose columns are b's.
labelled_solution <- function(count, unknowns, b) {
  if (is.matrix(b)) {
    labels <- labels_or_null(list(unknowns, dimnames(b)[[2L]]))
    list(dim = unname(c(count, ncol(b))), dimnames = labels)
  } else {
    list(names = unknowns)
  }
}

check_system <- function(a, b) {
  extents <- dim(a)
  sides <- if (is.matrix(b)) dim(b) else c(length(b), 1L)
  problem <- if (extents[[1L]] == 0L) {
    "'a' is 0-diml"
  } else if (extents[[1L]] != extents[[2L]]) {
    paste0("'a' (", describe_shape(a), ") must be square")
  } else if (sides[[2L]] == 0L) {
    "no right-hand side in 'b'"
  } else if (sides[[1L]] != extents[[1L]]) {
    paste0(
      "'b' (", paste(sides, collapse = " x "), ") must be compatible with 'a' (", describe_shape(a),
      ")"
    )
  }
  if (!is.null(problem)) {
    stop_cuarray("shape", problem)
  }
}

# Older versions of R ignore `tol` for them.
base_checks_complex_systems <- function() {
  is.null(tryCatch(base::solve(base::diag(c(1i, 1e-20))), error = function(error) NULL))
}

array_determinant <- function(x, logarithm = TRUE, ...) {
  if (!is_operand(x) || !is.matrix(x)) {
    return(checked_on_host("determinant", x, logarithm))
  }
  if (nrow(x) != ncol(x)) {
    stop_cuarray("shape", "'x' must be a square matrix, not ", describe_shape(x))
  }
  if (is.complex(x)) {
    stop_cuarray("argument", "'determinant' not currently defined for complex matrices")
  }
  if (length(x) == 0L) {
    return(with_error_class("argument", base::determinant(empty_prototype(x), logarithm)))
  }
  logarithm <- check_flag(logarithm, "logarithm")
  found <- .Call(C_determinant_parts, x, logarithm)
  if (is.na(found$modulus)) {
    return(checked_on_host("determinant", x, logarithm))
  }
  modulus <- structure(found$modulus, logarithm = logarithm)
  structure(list(modulus = modulus, sign = as.integer(found$sign)), class = "det")
}

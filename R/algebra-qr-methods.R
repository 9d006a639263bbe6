# The functions that read a QR decomposition, which is a list of class "qr" wherever its arrays are.

has_lapack_layout <- function(qr) is.complex(qr$qr) || isTRUE(attr(qr, "useLAPACK"))

# This many reflectors are applied at once.
panel_width <- 128L

# A panel's product is I - V inverse(S) V*, where S is the upper triangle of V* V with the
# reflectors' divisors on its diagonal (Joffrain and others, ACM TOMS 32, 2006).
reflector_panel <- function(qr, columns) {
  stored <- reshaped(qr$qr, list(dim = dim(qr$qr)))[, columns, drop = FALSE]
  scales <- reshaped(qr$qraux)[columns, drop = FALSE]
  lapack <- has_lapack_layout(qr)
  depth <- margin_index(dim(stored), 1L) - margin_index(dim(stored), 2L) - (columns[[1L]] - 1L)
  leads <- if (lapack) 1 else broadcast(scales, dim(stored), 2L)
  vectors <- .Call(C_select_where, depth == 0L, leads, stored, list(dim = dim(stored)))
  # A scale of zero stands for the identity.
  vectors <- gpu_eval(zero_unless(vectors, depth >= 0L & broadcast(scales != 0, dim(stored), 2L)))
  mirrored <- conjugate(vectors)
  coupling <- crossprod(mirrored, vectors)
  divisors <- if (lapack) unitary_divisors(scales, coupling) else scales + (scales == 0)
  on_diagonal <- identity_matrix(length(columns), length(columns), "logical")
  coupling <- .Call(C_select_where, on_diagonal, divisors, coupling, list(dim = dim(coupling)))
  list(vectors = vectors, mirrored = mirrored, coupling = coupling)
}

# The reciprocal of a scale has half its vector's squared length as its real part. Taking that from
# the vector keeps Q unitary where the squares of a negligible column underflowed in the library.
unitary_divisors <- function(scales, coupling) {
  halves <- Re(diag(coupling)) / 2 + (scales == 0)
  if (is.complex(scales)) halves + 1i * Im(1 / (scales + (scales == 0))) else halves
}

reflect_by_panel <- function(panel, y, adjoint) {
  shares <- crossprod(panel$mirrored, y)
  y - panel$vectors %*% solve_upper(panel$coupling, shares, adjoint = adjoint)
}

# Q y, or Q* y, from the first `count` reflectors. The result is a bare matrix.
apply_reflectors <- function(qr, y, adjoint, count = qr$rank) {
  rows <- nrow(qr$qr)
  y <- cast(y, algebra_type(qr$qr, y), list(dim = c(rows, if (is.matrix(y)) ncol(y) else 1L)))
  used <- seq_len(if (has_lapack_layout(qr)) min(dim(qr$qr)) else max(min(count, rows - 1L), 0L))
  panels <- if (length(y) > 0L) unname(split(used, (used - 1L) %/% panel_width))
  qr$qr <- as_gpu(qr$qr)
  for (columns in if (adjoint) panels else rev(panels)) {
    y <- reflect_by_panel(reflector_panel(qr, columns), y, adjoint)
  }
  y
}

# Runs `work` on a right-hand side that suits the decomposition.
with_right_side <- function(name, qr, y, work, ...) {
  if (!is_operand(y) || length(dim(y)) > 2L || (is.complex(y) && !is.complex(qr$qr))) {
    return(checked_on_host(name, qr, y, ...))
  }
  if (NROW(y) != nrow(qr$qr)) {
    stop_cuarray(
      "shape", "'qr' and 'y' must have the same number of rows: ", nrow(qr$qr), " and ", NROW(y)
    )
  }
  work(y)
}

require_finite_side <- function(y) {
  if (!all(is.finite(y))) {
    stop_cuarray("numerical", "NA/NaN/Inf in 'y'")
  }
}

qr_multiply_q <- function(name, qr, y) {
  with_right_side(name, qr, y, function(y) {
    if (is.complex(qr$qr) && !is.complex(y)) {
      stop_cuarray("argument", "'y' must be a complex matrix")
    }
    if (has_lapack_layout(qr)) {
      y <- as_column_matrix(y)
    } else {
      require_finite_side(y)
    }
    reshaped(apply_reflectors(qr, y, name == "qr.qty"), plain_attributes(y))
  })
}

# The part of y inside the span of the first k columns, or outside it.
qr_project <- function(name, qr, y, k, ...) {
  if (has_lapack_layout(qr)) {
    stop_cuarray("argument", "'", name, "' is not supported for a complex or LAPACK 'qr'")
  }
  with_right_side(name, qr, y, ..., work = function(y) {
    if (k > qr$rank) {
      stop_cuarray("argument", "'k' is too large: ", k, " for a rank of ", qr$rank)
    }
    # With no columns, R gives y for both parts.
    if (k == 0 && name == "qr.resid") {
      return(y)
    }
    require_finite_side(y)
    effects <- apply_reflectors(qr, y, TRUE, k)
    if (k > 0) {
      inside <- margin_index(dim(effects), 1L) <= k
      effects <- zero_unless(effects, if (name == "qr.fitted") inside else !inside)
    }
    reshaped(apply_reflectors(qr, effects, FALSE, k), plain_attributes(y))
  })
}

qr_coefficients <- function(qr, y) {
  with_right_side("qr.coef", qr, y, function(y) {
    effects <- apply_reflectors(qr, y, TRUE)
    count <- qr$rank
    if (count > 0L) {
      if (first_zero_on_diagonal(qr$qr, count) > 0L) {
        stop_cuarray("numerical", "exact singularity in 'qr.coef'")
      }
      effects <- solve_upper(qr$qr, effects, count)
    }
    columns <- seq_len(ncol(qr$qr))
    labels <- colnames(qr$qr)[match(columns, qr$pivot)]
    reshaped(
      effects[match(columns, qr$pivot[seq_len(count)]), , drop = FALSE],
      labelled_solution(length(columns), labels, y)
    )
  })
}

qr_solution <- function(qr, b) {
  extents <- dim(qr$qr)
  if (qr$rank != min(extents)) {
    stop_cuarray("numerical", "singular matrix 'a' in solve: its rank is ", qr$rank)
  }
  if (missing(b)) {
    if (extents[[1L]] != extents[[2L]]) {
      stop_cuarray("shape", "only square matrices can be inverted, not ", describe_shape(qr$qr))
    }
    b <- identity_matrix(extents[[1L]], extents[[1L]], type_of(qr$qr))
  }
  solution <- qr_coefficients(qr, b)
  zero_unless(solution, !is.na(solution))
}

array_qr_q <- function(qr, complete = FALSE, Dvec) { # nolint: object_name_linter.
  rows <- nrow(require_qr(qr)$qr)
  columns <- if (check_flag(complete, "complete")) rows else min(dim(qr$qr))
  start <- identity_matrix(rows, columns, type_of(qr$qr))
  if (!missing(Dvec)) {
    diagonal <- if (complete) c(Dvec, rep(1, rows - length(Dvec))) else Dvec
    if (is_single(type_of(start))) {
      diagonal <- upload_in_precision(diagonal, "float")
    }
    start <- zero_unless(
      broadcast(diagonal[seq_len(columns), drop = FALSE], dim(start), 2L), start != 0
    )
  }
  qr_multiply_q("qr.qy", qr, start)
}

array_qr_r <- function(qr, complete = FALSE, ...) {
  if (length(require_qr(qr)$qr) == 0L) {
    qr$qr <- empty_prototype(qr$qr)
    return(as_gpu(with_error_class("shape", base::qr.R(qr, complete))))
  }
  if (check_flag(complete, "complete")) triangular_part(qr$qr) else triangular_factor(qr$qr)
}

array_qr_x <- function(qr, complete = FALSE, ncol = NULL) {
  extents <- dim(require_qr(qr)$qr)
  count <- ncol %or% (if (check_flag(complete, "complete")) extents[[1L]] else min(extents))
  count <- check_sizes(count, "ncol", 1L)
  pivoted <- is.unsorted(qr$pivot)
  if (pivoted && count < extents[[2L]]) {
    stop_cuarray("argument", "need larger value of 'ncol' as pivoting occurred")
  }
  start <- triangular_part(qr$qr)
  if (count > extents[[2L]]) {
    extra <- identity_matrix(extents[[1L]], count, type_of(start))[, (extents[[2L]] + 1L):count]
    start <- reshaped(c(start, extra), list(dim = as_dim(c(extents[[1L]], count))))
  }
  columns <- c(order(qr$pivot), seq_len(count)[-seq_len(extents[[2L]])])[seq_len(count)]
  qr_multiply_q("qr.qy", qr, start[, if (pivoted) columns else seq_len(count), drop = FALSE])
}

array_qr_q_times <- function(qr, y) qr_multiply_q(.Generic, require_qr(qr), y)

array_qr_coef <- function(qr, y) qr_coefficients(require_qr(qr), y)

array_qr_fitted <- function(qr, y, k = qr$rank) {
  qr_project("qr.fitted", require_qr(qr), y, check_sizes(k, "k", 1L), k)
}

array_qr_resid <- function(qr, y) qr_project("qr.resid", require_qr(qr), y, qr$rank)

# A tall system of doubles needs no reflectors. This is NULL for any other.
tall_solution <- function(a, b, tol) {
  is_double <- function(x) is_operand(x) && length(x) > 0L && type_of(x) == "double"
  usable <- is_double(a) && is_double(b) && is.matrix(a) && length(dim(b)) %in% c(0L, 2L)
  found <- if (usable && is_very_tall(a) && NROW(b) == nrow(a)) {
    condensed_least_squares(bare_matrix(a), bare_matrix(b), tol)
  }
  if (!is.null(found)) reshaped(found$coefficients, labelled_solution(ncol(a), colnames(a), b))
}

array_qr_solve <- function(a, b, tol = 1e-07) {
  solution <- if (!missing(b)) tall_solution(a, b, tol)
  if (!is.null(solution)) {
    return(solution)
  }
  if (!inherits(a, "qr")) {
    a <- with_error_class("argument", qr(if (is_operand(a)) as_gpu(a) else a, tol = tol))
  }
  if (inherits(a, "qr")) qr_solution(a, b) else checked_on_host("qr.solve", a, b)
}

require_qr <- function(qr) {
  if (!inherits(qr, "qr")) {
    stop_cuarray("argument", "argument is not a QR decomposition: it is ", describe_value(qr))
  }
  qr
}

# Whether a fit can be made on the device: there is something to fit, and all is real.
can_fit <- function(x, ...) {
  is.matrix(x) &&
    length(x) > 0L &&
    all(vapply(list(x, ...), function(v) is.null(v) || has_columns(v), NA))
}

require_same_rows <- function(x, ...) {
  for (other in Filter(Negate(is.null), list(...))) {
    if (NROW(other) != nrow(x)) {
      stop_cuarray(
        "shape", "incompatible dimensions: ", describe_shape(x), " and ", describe_shape(other)
      )
    }
  }
}

require_full_rank <- function(solved, singular.ok) {
  if (!check_flag(singular.ok, "singular.ok") && solved$rank < length(solved$pivot)) {
    stop_cuarray("numerical", "singular fit encountered")
  }
}

# A fit's coefficients, NA where they are aliased.
reported_coefficients <- function(solved, coefficients = solved$coefficients) {
  if (solved$rank < length(solved$pivot)) {
    coefficients[solved$pivot[seq_along(solved$pivot) > solved$rank], ] <- NA_real_
  }
  coefficients
}

effect_names <- function(solved, column_names, count) {
  kept <- column_names[solved$pivot[seq_len(solved$rank)]]
  .Call(C_padded_names, as.character(kept), count - solved$rank + length(kept))
}

fit_decomposition <- function(solved, details, attributes, tol) {
  if (!is.null(attributes$dimnames[[2L]])) {
    attributes$dimnames[[2L]] <- attributes$dimnames[[2L]][solved$pivot]
  }
  attributes$dim <- dim(details$qr)
  parts <- list(
    qr = reshaped(details$qr, attributes), qraux = details$qraux, pivot = solved$pivot, tol = tol,
    rank = solved$rank
  )
  structure(parts, class = "qr")
}

# What lm.fit() and lm.wfit() share. `weights` and `offset` may be NULL.
linear_fit <- function(x, y, weights, offset, tol, singular.ok) {
  require_same_rows(x, y, weights)
  if (NCOL(y) == 1L && is.matrix(y)) {
    y <- drop(y)
  }
  x <- as_gpu(x)
  y <- as_gpu(y) - (offset %or% 0)
  problem <- weighted_problem(x, y, weights)
  solved <- least_squares(problem$x, problem$y, tol)
  require_full_rank(solved, singular.ok)
  details <- solved$details()
  cases <- unweighted_cases(x, bare_matrix(y), problem, solved$coefficients, details$residuals)
  every_row <- is.null(problem$rows)
  by_case <- plain_attributes(y)
  if (every_row && !is.array(y)) {
    by_case$names <- names(y) %or% names(weights)
  }
  by_response <- function(values, labels, others = NULL) {
    shape <- if (is.matrix(y)) {
      list(dim = dim(values), dimnames = list(labels, colnames(y)))
    } else {
      list(names = bare_labels(labels))
    }
    reshaped(values, c(shape, others))
  }
  labels <- colnames(x) %or% paste0("x", seq_len(ncol(x)))
  list(
    coefficients = by_response(reported_coefficients(solved), labels),
    residuals = reshaped(cases$residuals, by_case),
    effects = by_response(
      details$effects, effect_names(solved, labels, nrow(problem$x)),
      if (every_row) other_attributes(y)
    ),
    rank = solved$rank,
    fitted.values = reshaped(cases$fitted, by_case) + (offset %or% 0),
    assign = attr(x, "assign"),
    qr = fit_decomposition(solved, details, problem$attributes, tol),
    df.residual = nrow(problem$x) - solved$rank
  )
}

# Residuals and fitted values on y's own scale. A row of no weight is predicted, whatever its y.
unweighted_cases <- function(x, y, problem, coefficients, residuals) {
  residuals <- residuals / (problem$roots %or% 1)
  if (is.null(problem$rows)) {
    return(list(residuals = residuals, fitted = y - residuals))
  }
  fitted <- bare_matrix(x) %*% coefficients
  all_residuals <- y - fitted
  all_residuals[problem$rows, ] <- residuals
  fitted[problem$rows, ] <- y[problem$rows, , drop = FALSE] - residuals
  list(residuals = all_residuals, fitted = fitted)
}

# The rows that have weight, scaled by its root, and the attributes that x has then. `rows` is NULL
# if that is all of them.
weighted_problem <- function(x, y, weights) {
  y <- bare_matrix(y)
  if (is.null(weights)) {
    return(list(x = bare_matrix(x), y = y, attributes = plain_attributes(x)))
  }
  roots <- sqrt(cast(weights, "double", NULL))
  rows <- NULL
  if (any(roots == 0)) {
    rows <- roots > 0
    x <- x[rows, , drop = FALSE]
    y <- y[rows, , drop = FALSE]
    roots <- roots[rows, drop = FALSE]
  }
  list(
    x = bare_matrix(x) * roots, y = y * roots, attributes = plain_attributes(x), rows = rows,
    roots = roots
  )
}

check_fit_options <- function(method, tol, ...) {
  if (!identical(method, "qr")) {
    warning("method = '", method, "' is not supported. Using 'qr'", call. = FALSE)
  }
  if (!is.numeric(tol) || length(tol) != 1L || is.na(tol)) {
    refuse_argument(tol, "tol")
  }
  chkDots(..., which.call = -2)
}

array_lm_fit <- function(
  x,
  y,
  offset = NULL,
  method = "qr",
  tol = 1e-07,
  singular.ok = TRUE,
  ...
) {
  if (is.null(y) || !can_fit(x, y, offset)) {
    return(checked_on_host("lm.fit", x, y, offset, method, tol, singular.ok, ...))
  }
  check_fit_options(method, tol, ...)
  linear_fit(x, y, NULL, offset, tol, singular.ok)
}

array_lm_wfit <- function(
  x,
  y,
  w,
  offset = NULL,
  method = "qr",
  tol = 1e-07,
  singular.ok = TRUE,
  ...
) {
  if (is.null(y) || is.null(w) || !can_fit(x, y, w, offset) || isTRUE(all(w == 0))) {
    return(checked_on_host("lm.wfit", x, y, w, offset, method, tol, singular.ok, ...))
  }
  if (!isTRUE(all(w >= 0))) {
    stop_cuarray("argument", "missing or negative weights not allowed")
  }
  check_fit_options(method, tol, ...)
  weighted_fit_parts(linear_fit(x, y, w, offset, tol, singular.ok), w)
}

weighted_fit_parts <- function(fit, w) {
  c(
    fit[c("coefficients", "residuals", "fitted.values", "effects")], list(weights = w),
    fit[c("rank", "assign", "qr", "df.residual")]
  )
}

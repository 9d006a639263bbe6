# The least-squares problem under lm.fit(), lm.wfit() and glm.fit().

# x and y are double matrices with no labels. The result has `coefficients`, in x's order and zero
# where aliased; `rank`; `pivot`, on the host; and a function `details` that gives the `residuals`,
# the `effects`, and the `qr` and `qraux` of x's decomposition.
least_squares <- function(x, y, tol) {
  condensed <- if (is_very_tall(x)) condensed_least_squares(x, y, tol)
  condensed %or% householder_least_squares(x, y, tol)
}

# It is NULL where condensed_qr() is, or y is not finite.
condensed_least_squares <- function(x, y, tol) {
  upper <- seq_len(ncol(x))
  moments <- crossprod(x, y)
  small <- condensed_qr(x, tol, largest_inflation)
  if (is.null(small) || !all(is.finite(moments))) {
    return(NULL)
  }
  coefficients <- solve_normal_equations(small, moments)
  coefficients <- coefficients + solve_normal_equations(small, crossprod(x, y - x %*% coefficients))
  details <- function() {
    # R does the rest while the device works on this, so nothing below waits for a value.
    factors <- expanded_factors(x, small)
    square <- small$qr[upper, , drop = FALSE]
    # The effects are y less a combination of the reflectors, which their top rows determine.
    leading <- triangular_part(square) %*% coefficients
    diag(square) <- small$qraux
    shares <- solve_upper(t(square), y[upper, , drop = FALSE] - leading, ncol(x), TRUE)
    both <- x %*% cbind(coefficients, small$recipe %*% shares)
    responses <- seq_len(ncol(y))
    effects <- y - both[, ncol(y) + responses, drop = FALSE]
    effects[upper, ] <- leading
    residuals <- y - both[, responses, drop = FALSE]
    list(residuals = residuals, effects = effects, qr = factors, qraux = small$qraux)
  }
  list(coefficients = coefficients, rank = ncol(x), pivot = upper, details = details)
}

# Solves the normal equations for the columns that a decomposition has kept.
solve_normal_equations <- function(decomposition, right) {
  rank <- decomposition$rank
  solve_upper(decomposition$qr, solve_upper(decomposition$qr, right, rank, TRUE), rank)
}

householder_least_squares <- function(x, y, tol) {
  require_finite(x, "x")
  require_finite(y, "y")
  decomposition <- qr(x, tol)
  rank <- decomposition$rank
  pivot <- if (rank < ncol(x)) positions_on_host(decomposition$pivot) else seq_len(rank)
  kept <- pivot[seq_len(rank)]
  effects <- if (rank > 0L) qr.qty(decomposition, y) else y
  coefficients <- gpu_array(0, c(ncol(x), ncol(y)))
  refined <- NULL
  if (rank > 0L) {
    solution <- backsolve(decomposition$qr, effects, rank)
    if (ncol(y) == 1L && rank < nrow(x)) {
      refined <- refine_solution(x[, kept, drop = FALSE], y, solution, decomposition)
    }
    coefficients[kept, ] <- refined$solution %or% solution
  }
  details <- function() {
    list(
      residuals = refined$residuals %or% (if (rank > 0L) qr.resid(decomposition, y) else y),
      effects = effects, qr = decomposition$qr, qraux = decomposition$qraux
    )
  }
  list(coefficients = coefficients, rank = rank, pivot = pivot, details = details)
}

# One step of refinement with exact products, which makes the accuracy independent of how the back
# end happens to round. It is NULL if that overflows.
refine_solution <- function(x, y, solution, decomposition) {
  exact <- exact_gradient(x, y, solution)
  correction <- solve_normal_equations(decomposition, as_column_matrix(exact$gradient))
  if (all(is.finite(correction))) {
    list(solution = solution + correction, residuals = exact$residuals - x %*% correction)
  }
}

exact_gradient <- function(x, y, solution) {
  both <- cbind(x, y)
  residuals <- exact_sums(both, broadcast(c(-solution, 1), dim(both), 2L), rowSums)
  list(residuals = residuals, gradient = exact_sums(x, broadcast(residuals, dim(x), 1L), colSums))
}

# Sums of a * b, with the rounding error of each product put back (Dekker, 1971).
exact_sums <- function(a, b, sums) {
  high_half <- function(v) {
    magnified <- v * (2^27 + 1)
    magnified - (magnified - v)
  }
  a_high <- high_half(a)
  b_high <- high_half(b)
  a_low <- a - a_high
  b_low <- b - b_high
  sums(a * b) + sums(a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low)
}

# Least squares on blocks, by a tall QR. Each block is replaced by its triangular factor, and two
# stacked factors by theirs. What is left has the same lengths and angles as the whole matrix, so
# the code for arrays can finish the job.

# The factor of some matrices side by side. Their names are for the error if any is not finite.
qr_triangle <- function(sides) {
  x <- bare_matrix(call_with(cbind, unname(lapply(sides, bare_matrix))))
  if (nrow(x) == 0L) {
    return(NULL)
  }
  norms <- column_norms(x)
  for (name in rep(names(sides), vapply(sides, NCOL, 0L))[!is.finite(norms)]) {
    stop_cuarray("argument", "NA/NaN/Inf in '", name, "'")
  }
  eval_async(triangular_factor(householder(x, norms)$factors))
}

merge_triangles <- function(a, b) qr_triangle(list(x = rbind(a, b)))

triangle_part <- function(...) list(qr_triangle(list(...)))

tall_skinny_qr <- function(...) fold_blocks("triangle_part", "merge_triangles", ...)[[1L]]

# The small problem in a factor of x and y. Its later rows hold only what x cannot explain.
condensed_problem <- function(triangle, columns) {
  rows <- seq_len(min(nrow(triangle), columns))
  list(
    x = triangle[rows, seq_len(columns), drop = FALSE],
    y = triangle[rows, -seq_len(columns), drop = FALSE]
  )
}

# Lines the data of a fit up. An offset may be one number.
fit_blocks <- function(given) {
  single <- names(given) == "offset" &
    vapply(given, function(v) !is_blocks(v) && length(v) == 1L, NA)
  given[!single] <- align_all_blocks(given[!single])
  call_with(require_real_blocks, given)
  if (is.null(given$y) || block_columns(given$x) == 0L || block_columns(given$y) == 0L) {
    stop_cuarray("shape", "a fit to blocks needs at least one column in each of 'x' and 'y'")
  }
  given
}

block_problem <- function(x, y, weights, offset) {
  if (!is.null(weights) && !isTRUE(all(weights >= 0))) {
    stop_cuarray("argument", "missing or negative weights not allowed")
  }
  weighted_problem(x, bare_matrix(y) - reshaped(offset %or% 0), weights)
}

regression_part <- function(x, y, weights, offset) {
  problem <- block_problem(x, y, weights, offset)
  list(triangle = qr_triangle(problem[c("x", "y")]), rows = as.double(nrow(problem$x)))
}

blocks_linear_fit <- function(x, y, weights, offset, tol, singular.ok) {
  given <- fit_blocks(list(x = x, y = y, w = weights, offset = offset))
  x <- given$x
  y <- drop(given$y)
  if (!is_block_matrix(x)) {
    stop_cuarray("argument", "'x' must be a matrix")
  }
  found <- fold_blocks("regression_part", c("merge_triangles", "+"), x, y, given$w, given$offset)
  if (found$rows == 0) {
    stop_cuarray("argument", "0 (non-NA) cases")
  }
  small <- condensed_problem(found$triangle, block_columns(x))
  colnames(small$x) <- x@plan$like$names
  colnames(small$y) <- y@plan$like$names
  fit <- linear_fit(
    small$x, if (is_block_matrix(y)) small$y else reshaped(small$y), NULL, NULL, tol, singular.ok
  )
  solution <- bare_matrix(where(is.na(fit$coefficients), 0, fit$coefficients))
  if (!is_block_matrix(y) && fit$rank > 0L && fit$rank < found$rows && is_ill_conditioned(fit$qr)) {
    solution <- refined_on_blocks(x, y, given, solution, fit$qr)
    fit$coefficients <- where(is.na(fit$coefficients), NA, solution)
  }
  fit$fitted.values <- map_blocks("fitted_block", x, y, given$offset, gpu_eval(solution))
  fit$residuals <- y - fit$fitted.values
  fit["assign"] <- list(attr(x, "assign"))
  fit$df.residual <- integer_if_fits(found$rows - fit$rank)
  fit
}

fitted_block <- function(x, y, offset, solution) {
  reshaped(bare_matrix(x) %*% solution + reshaped(offset %or% 0), plain_attributes(y))
}

is_ill_conditioned <- function(decomposition) {
  kept <- seq_len(decomposition$rank)
  factor <- triangular_part(bare_matrix(decomposition$qr)[kept, kept, drop = FALSE])
  factor <- factor / broadcast(reduce_columns(factor, "norm"), dim(factor), 2L)
  inverse <- solve_upper(factor, identity_matrix(length(kept), length(kept), "double"))
  !isTRUE(max(rowSums(inverse^2)) <= largest_inflation)
}

# refine_solution(), at the cost of a second pass.
refined_on_blocks <- function(x, y, given, solution, decomposition) {
  kept <- decomposition$pivot[seq_len(decomposition$rank)]
  gradient <- fold_blocks("gradient_part", "+", x, y, given$w, given$offset, solution)[[1L]]
  correction <- solve_normal_equations(decomposition, as_column_matrix(gradient[kept]))
  if (all(is.finite(correction))) {
    solution[kept, ] <- solution[kept, , drop = FALSE] + correction
  }
  solution
}

gradient_part <- function(x, y, weights, offset, solution) {
  problem <- block_problem(x, y, weights, offset)
  list(if (nrow(problem$x) > 0L) exact_gradient(problem$x, problem$y, solution)$gradient)
}

blocks_lm_fit <- function(x, y, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE,
                          ...) {
  check_fit_options(method, tol, ...)
  blocks_linear_fit(x, y, NULL, offset, tol, singular.ok)
}

blocks_lm_wfit <- function(
  x,
  y,
  w,
  offset = NULL,
  method = "qr",
  tol = 1e-07,
  singular.ok = TRUE,
  ...
) {
  check_fit_options(method, tol, ...)
  weighted_fit_parts(blocks_linear_fit(x, y, w, offset, tol, singular.ok), w)
}

#' Linear systems for batches of matrices
#'
#' Each function solves a system for every matrix (*slice*) of a batch: see [gpu_batch()].
#'
#' | Function | Result for each slice |
#' | --- | --- |
#' | `batch_solve()` | `solve(a, b)`, or `solve(a)` |
#' | `batch_backsolve()`, `batch_forwardsolve()` | `backsolve(a, b)`, `forwardsolve(a, b)` |
#' | `batch_chol_solve()` | `solve(crossprod(Conj(a), a), b)`, for a factor from [batch_chol()] |
#' | `batch_lstsq()` | `qr.solve(a, b, tol)`, the least-squares solution |
#' | `batch_band_solve()` | `solve(m, b)`, for the banded matrix `m` whose bands are in `a` |
#'
#' A slice is singular for `batch_solve()` if its reciprocal condition number is below the
#' precision of its type, and for `batch_band_solve()` if a pivot is that far below its largest
#' element. A triangular one is singular if it has a zero on its diagonal.
#'
#' @param a,b Batches: arrays `[m, n, count]`, or [gpuBatch] objects or lists of matrices. A single
#'   matrix is used for every slice, and a vector is one column.
#' @param upper.tri Whether the upper triangle of `a` is read, or the lower.
#' @param transpose Whether to solve with the transpose of `a`.
#' @param tol As for [qr()], but `1e-5` by default for floats. A slice without full rank fails.
#' @param below,above How many bands are below and above the diagonal. As in LAPACK, `a` has a row
#'   for each band, and `a[above + 1 + i - j, j]` is `m[i, j]`.
#' @param on_error `"stop"`, or `"na"` for NA in the slices that fail; see [batch_status()].
#' @return A `gpuBatch` if an operand is one or is a list, or else a three-dimensional `gpuArray`.
#' @examples
#' a <- array(c(2, 1, 1, 3, 1, 0, 2, 4), c(2, 2, 2))
#' batch_solve(a, c(1, 1))
#'
#' # A tridiagonal system, with 2 on the diagonal and -1 on either side.
#' batch_band_solve(rbind(-1, rep(2, 5), -1), rep(1, 5), below = 1, above = 1)
#' @export
batch_solve <- function(a, b = NULL, on_error = "stop") {
  quick <- if (missing(on_error)) .Call(C_quick_batch, "Solve", a, b)
  if (!is.null(quick)) {
    return(quick)
  }
  a <- square_table(a)
  one <- function(...) list(solve(...))
  if (!is.null(b)) {
    return(solve_batch("Solve", a, table_of(b, "b"), on_error, one = one))
  }
  shape <- c(
    own_shape(a), list(row_side = unname(a$labels[[2L]]), column_side = unname(a$labels[[1L]]))
  )
  run_batch("Solve", a, NULL, list(shape), on_error, one = one)[[1L]]
}

solve_batch <- function(
  name,
  a,
  b,
  on_error,
  options = no_batch_options,
  one = NULL,
  labelled = TRUE,
  equations = a$rows
) {
  common_count(a, b)
  require_equal_sizes(equations, b$rows, "'b' must have a row for each equation")
  shape <- list(
    rows = a$columns, columns = b$columns, range = c(a$range[3:4], b$range[3:4]),
    row_side = if (labelled) unname(a$labels[[2L]]),
    column_side = if (labelled) unname(b$labels[[2L]])
  )
  run_batch(name, a, b, list(shape), on_error, options, one)[[1L]]
}

#' @rdname batch_solve
#' @export
batch_backsolve <- function(a, b, upper.tri = TRUE, transpose = FALSE, on_error = "stop") {
  form <- form_flags(upper.tri, transposed = check_flag(transpose, "transpose"))
  solve_batch(
    "Triangular", square_table(a), table_of(b, "b"), on_error, batch_options(form), labelled = FALSE
  )
}

#' @rdname batch_solve
#' @export
batch_forwardsolve <- function(a, b, upper.tri = FALSE, transpose = FALSE, on_error = "stop") {
  batch_backsolve(a, b, upper.tri, transpose, on_error)
}

#' @rdname batch_solve
#' @export
batch_chol_solve <- function(a, b, on_error = "stop") {
  solve_batch("CholeskySolve", square_table(a), table_of(b, "b"), on_error)
}

#' @rdname batch_solve
#' @export
batch_lstsq <- function(a, b, tol = 1e-07, on_error = "stop") {
  a <- table_of(a, "a")
  b <- table_of(b, "b")
  tol <- rank_tolerance(tol, a, b, missing(tol))
  options <- batch_options(tol = tol)
  real <- !is.complex(a$values) && !is.complex(b$values)
  one <- if (real) function(a, b) list(qr.solve(a, b, tol))
  solve_batch("LeastSquares", a, b, on_error, options, one)
}

# Rounding in single precision is as large as the default for doubles.
rank_tolerance <- function(tol, a, b, by_default) {
  if (!is.numeric(tol) || !isTRUE(tol >= 0)) {
    refuse_argument(tol, "tol")
  }
  single <- is_single(type_of(a$values)) || is_single(algebra_type(a$values, b$values))
  if (by_default && single) 1e-05 else as_host(tol)
}

#' @rdname batch_solve
#' @export
batch_band_solve <- function(a, b, below, above, on_error = "stop") {
  a <- table_of(a, "a")
  bands <- c(check_sizes(below, "below", 1L), check_sizes(above, "above", 1L))
  require_equal_sizes(a$rows, sum(bands) + 1, "'a' must have below + above + 1 rows")
  solve_batch(
    "Banded", a, table_of(b, "b"), on_error, batch_options(bands = bands), equations = a$columns
  )
}

#' Iterative solvers
#'
#' These solve `A %*% x = b` on the device using only products with `A`, which suits matrices that
#' are too large or sparse to factor. Choose one from the table, and check `converged` in the
#' result.
#'
#' | Function | For |
#' | --- | --- |
#' | `gpu_cg()` | Symmetric or Hermitian positive definite matrices |
#' | `gpu_minres()` | Symmetric or Hermitian matrices, definite or not |
#' | `gpu_bicgstab()`, `gpu_gmres()` | Any square matrix |
#' | `gpu_lsqr()`, `gpu_lsmr()` | Least squares, with a matrix of any shape |
#'
#' @section Convergence:
#' Write `r` for the residual `b - A %*% x`, and `|r|` for its Euclidean norm. When a method's own
#' estimate says that it is done, `r` is computed afresh, and `converged` is judged on that. If it
#' is too large, the method restarts from `x` for as long as that helps.
#'
#' * A square system has converged when `|r| <= tol * |b|`.
#' * Least squares have converged when `|r| <= max(atol, btol) * |b|`, or when
#'   `|t(S) %*% r| <= atol * |r|` to within the rounding of `r`. `S` is `A` with its columns scaled
#'   to norm 1 (by estimate, if `A` is a function), which makes this stricter than Paige and
#'   Saunders's test. Damping counts as extra rows `damp * I` in `A`, and zeros in `b`. Columns that
#'   are dependent to within `atol` count as dependent, as in `lm()`.
#'
#' Any other ending, such as reaching `maxit`, gives `converged = FALSE` and a
#' `cuarray_convergence_warning`. If `A` and `b` are both floats, use a `tol` of `1e-5` or more. If
#' a singular system has no solution, `gpu_minres()` and `gpu_gmres()` return the iterate at which
#' the residual all but stopped falling; use `gpu_lsmr()` for the least-squares solution.
#'
#' @section Preconditioners:
#' A preconditioner cuts the number of iterations. `"jacobi"` divides by the diagonal, and costs
#' almost nothing: use it if columns differ much in scale. `"ic0"` and `"ilu0"` are the incomplete
#' Cholesky and LU factors with no fill-in. They save more iterations, but each is slow on a GPU.
#' `"ic0"` reads the lower triangle, and enlarges the diagonal if a pivot is not positive. Your own
#' function must take a vector `r` and give an approximation to `solve(A, r)` that is linear in `r`.
#'
#' For `gpu_cg()` and `gpu_minres()` the preconditioner must be positive definite. For least squares
#' it approximates `crossprod(A)`, so `"ilu0"` is the same as `"ic0"`; if many solutions fit equally
#' well, the one found is then not that of minimum norm.
#'
#' @param A A [gpuSparse], a Matrix, or a plain or device matrix. Or a function that takes a
#'   [gpuArray] `x` and gives `A %*% x`. For least squares the function takes `(x, transpose)`, and
#'   multiplies by the conjugate transpose if `transpose` is `TRUE`. Least squares also take
#'   [gpu_blocks()].
#' @param b The right-hand side: one vector of finite values.
#' @param tol,atol,btol Tolerances; see below.
#' @param maxit The most iterations. The default is 20 for each unknown, and at least 1000.
#' @param x0 Where to start. The default is zero.
#' @param preconditioner `"none"`, `"jacobi"`, `"ic0"`, `"ilu0"` or a function.
#' @param restart The iterations between restarts of GMRES. Each takes memory for one vector.
#' @param damp Minimises `|b - A %*% x|^2 + damp^2 * |x|^2`, as ridge regression does.
#' @param conlim Stops if the estimate of the condition number passes this. 0 sets no limit.
#' @param progress `TRUE` for a message every two seconds, `FALSE` for none, or the seconds between
#'   messages. A solve can always be interrupted.
#' @return A list of class `gpu_solution`, with `print` and `plot` methods:
#' \item{`x`}{The solution, as a [gpuArray] with the column names of `A`.}
#' \item{`converged`}{`TRUE` or `FALSE`.}
#' \item{`iterations`}{How many were done.}
#' \item{`reason`}{Why they ended, in words.}
#' \item{`residuals`}{`|r| / |b|` at the start and after each iteration. The last is computed from
#' `x`, and the others are the method's estimates.}
#' \item{`method`}{The method's name.}
#' @examples
#' n <- 50
#' a <- gpu_sparse(i = c(1:n, 2:n, 1:(n - 1)), j = c(1:n, 1:(n - 1), 2:n),
#'                 x = rep(c(3, -1), c(n, 2 * n - 2)))
#' fit <- gpu_cg(a, rep(1, n), preconditioner = "jacobi")
#' fit
#' plot(fit)
#'
#' gpu_lsqr(cbind(1, cars$speed), cars$dist)$x
#' @export
gpu_cg <- function(
  A,
  b,
  tol = 1e-8,
  maxit = NULL,
  x0 = NULL,
  preconditioner = "none",
  progress = interactive()
) {
  solve_iteratively("cg", A, b, maxit, x0, preconditioner, progress, square_rule(tol))
}

#' @rdname gpu_cg
#' @export
gpu_minres <- function(
  A,
  b,
  tol = 1e-8,
  maxit = NULL,
  x0 = NULL,
  preconditioner = "none",
  progress = interactive()
) {
  solve_iteratively("minres", A, b, maxit, x0, preconditioner, progress, square_rule(tol))
}

#' @rdname gpu_cg
#' @export
gpu_bicgstab <- function(
  A,
  b,
  tol = 1e-8,
  maxit = NULL,
  x0 = NULL,
  preconditioner = "none",
  progress = interactive()
) {
  solve_iteratively("bicgstab", A, b, maxit, x0, preconditioner, progress, square_rule(tol))
}

#' @rdname gpu_cg
#' @export
gpu_gmres <- function(
  A,
  b,
  tol = 1e-8,
  maxit = NULL,
  x0 = NULL,
  preconditioner = "none",
  restart = 30,
  progress = interactive()
) {
  require_count(restart, "restart")
  solve_iteratively("gmres", A, b, maxit, x0, preconditioner, progress, square_rule(tol, restart))
}

#' @rdname gpu_cg
#' @export
gpu_lsqr <- function(
  A,
  b,
  tol = 1e-8,
  maxit = NULL,
  x0 = NULL,
  preconditioner = "none",
  damp = 0,
  atol = tol,
  btol = tol,
  conlim = 1e8,
  progress = interactive()
) {
  rule <- least_squares_rule(tol, damp, atol, btol, conlim)
  solve_iteratively("lsqr", A, b, maxit, x0, preconditioner, progress, rule)
}

#' @rdname gpu_cg
#' @export
gpu_lsmr <- function(
  A,
  b,
  tol = 1e-8,
  maxit = NULL,
  x0 = NULL,
  preconditioner = "none",
  damp = 0,
  atol = tol,
  btol = tol,
  conlim = 1e8,
  progress = interactive()
) {
  rule <- least_squares_rule(tol, damp, atol, btol, conlim)
  solve_iteratively("lsmr", A, b, maxit, x0, preconditioner, progress, rule)
}

square_rule <- function(tol, restart = 0) {
  list(btol = check_number(tol, "tol"), atol = 0, damp = 0, restart = restart)
}

least_squares_rule <- function(tol, damp, atol, btol, conlim) {
  check_number(tol, "tol")
  conlim <- check_number(conlim, "conlim", TRUE)
  atol <- check_number(atol, "atol")
  list(
    btol = max(check_number(btol, "btol"), atol), atol = atol,
    damp = check_number(damp, "damp"), conlim = if (conlim == 0) Inf else conlim, restart = 0
  )
}

#' @export
print.gpu_solution <- function(x, ...) {
  cat(
    x$method, if (x$converged) " converged after " else " did not converge in ",
    describe_count(x$iterations), if (x$iterations == 1) " iteration: " else " iterations: ",
    x$reason, "\nRelative residual: ", format(x$residuals[[length(x$residuals)]], digits = 3L),
    "\n", sep = ""
  )
  invisible(x)
}

#' @export
plot.gpu_solution <- function(
  x,
  ...,
  type = "l",
  log = "y",
  xlab = "Iteration",
  ylab = "Relative residual",
  main = x$method
) {
  # A logarithmic axis has no place for an exact solution.
  floor <- min(x$residuals[x$residuals > 0], .Machine$double.eps, na.rm = TRUE)
  graphics::plot(
    seq_along(x$residuals) - 1L, base::pmax(x$residuals, floor), ..., type = type, log = log,
    xlab = xlab, ylab = ylab, main = main
  )
  invisible(x)
}

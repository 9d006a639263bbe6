#' Iterative solvers
#'
#' These solve `A %*% x = b` on the device, using only products with `A`.
#'
#' | Function | For |
#' | --- | --- |
#' | `gpu_cg()` | Symmetric or Hermitian positive definite matrices |
#' | `gpu_minres()` | Symmetric or Hermitian matrices, definite or not |
#' | `gpu_bicgstab()`, `gpu_gmres()` | Any square matrix |
#' | `gpu_lsqr()`, `gpu_lsmr()` | Least squares, with a matrix of any shape |
#'
#' @section Convergence:
#' When a method's own recurrence says that it is done, the residual `r`, which is `b - A %*% x`, is
#' computed afresh, and `converged` describes that. If it falls short, the method starts again from
#' `x` for as long as that helps.
#'
#' A square system has converged when `|r| <= tol * |b|`, in Euclidean norms. Least squares have
#' converged when `|r| <= max(atol, btol) * |b|`, or when `|t(S) %*% r| <= atol * |r|` to within
#' the rounding of `r`. There `S` is `A` with its columns scaled to length 1; the lengths are
#' estimated if `A` is a function. Damping counts as the rows `damp * I` added to `A`, with zeros
#' added to `b`. These tests are stricter than Paige and Saunders's, which a wrong `x` can pass when
#' columns differ in scale. As in `lm()`, columns that are dependent to within `atol` count as
#' dependent.
#'
#' Anything else, such as running out of iterations or breaking down, gives `converged = FALSE` and
#' a warning of class `cuarray_convergence_warning`. The work is in single precision if `A` and `b`
#' are both floats, which need a `tol` of about `1e-5` or more.
#'
#' If a singular system has no solution, `gpu_minres()` and `gpu_gmres()` go back to the iteration
#' at which the residual had all but stopped falling. `gpu_lsmr()` solves such a problem properly.
#'
#' @section Preconditioners:
#' `"jacobi"` divides by the diagonal, and costs almost nothing. `"ic0"` and `"ilu0"` are the
#' incomplete Cholesky and LU factors with no fill. They save more iterations, but their triangular
#' solves are slow on a GPU. `"ic0"` reads the lower triangle, and enlarges the diagonal if a pivot
#' is not positive. A function takes a vector `r` and gives an approximation to `solve(A, r)` that
#' is linear in `r`.
#'
#' For `gpu_cg()` and `gpu_minres()` it must be positive definite. For least squares, it stands for
#' `crossprod(A)`, so `"ilu0"` is `"ic0"`; if many solutions fit equally well, the one found is then
#' not the shortest. Use `"jacobi"` if columns differ much in scale.
#'
#' @param A A [gpuSparse], a Matrix, or a plain or device matrix. Or a function that takes a
#'   [gpuArray] `x` and gives `A %*% x`. For least squares the function takes `(x, transpose)`, and
#'   multiplies by the conjugate transpose if `transpose` is `TRUE`. Least squares also take
#'   [gpu_blocks()].
#' @param b The right side: one vector of finite values.
#' @param tol,atol,btol Tolerances; see below.
#' @param maxit The most iterations. The default is 20 for each unknown, and at least 1000.
#' @param x0 Where to start. The default is zero.
#' @param preconditioner `"none"`, `"jacobi"`, `"ic0"`, `"ilu0"` or a function.
#' @param restart The iterations between restarts of GMRES. Each takes memory for one vector.
#' @param damp Minimises `|b - A %*% x|^2 + damp^2 * |x|^2`, as ridge regression does.
#' @param conlim Stops if the estimate of the condition number passes this. 0 sets no limit.
#' @param progress Whether a long solve gives a message every two seconds, or else the seconds
#'   between messages. A solve can always be interrupted.
#' @return A list of class `gpu_solution`, with `print` and `plot` methods:
#' \item{`x`}{The solution, as a [gpuArray] with the column names of `A`.}
#' \item{`converged`}{`TRUE` or `FALSE`.}
#' \item{`iterations`}{How many were done.}
#' \item{`reason`}{Why they ended, in words.}
#' \item{`residuals`}{`|r| / |b|` at the start and after each iteration. The last is the true one,
#' and the others are from the recurrence.}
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

skip_if_not_installed("Matrix")
set.seed(7)
weights <- Matrix::Diagonal(x = 10^runif(64, -1, 1))
definite <- general(weights %*% grid_matrix(8) %*% weights)
b <- rnorm(64)
direct <- solve(as.matrix(definite), b)

test_that("each method reaches the direct solution, sooner with each preconditioner", {
  a <- as_gpu(definite)
  for (solver in square_solvers) {
    solve_with <- function(preconditioner) {
      more <- if (identical(solver, gpu_gmres)) list(restart = 64)
      arguments <- c(list(a, b, 1e-11, preconditioner = preconditioner), more)
      expect_identical(counted("downloads", fit <- do.call(solver, arguments)), 0)
      expect_true(fit$converged)
      expect_lt(solution_error(fit, direct), 1e-8)
      expect_length(fit$residuals, fit$iterations + 1L)
      expect_lte(sqrt(sum((b - definite %*% as_host(fit$x))^2) / sum(b^2)), 1.01e-11)
      fit$iterations
    }
    counts <- vapply(list("none", "jacobi", "ic0", "ilu0", function(r) r / diag(a)), solve_with, 0)
    expect_true(all(diff(counts[1:3]) < 0))
    expect_lte(max(abs(counts[4:5] - counts[3:2])), 3)
  }
})

test_that("the recurrences follow the true residual", {
  a <- as_gpu(grid_matrix(8))
  for (solver in c(square_solvers, least_squares_solvers)) {
    fits <- lapply(c(5, 9), function(maxit) {
      suppressWarnings(solver(a, b, maxit = maxit, preconditioner = "jacobi"))
    })
    expect_equal(fits[[2L]]$residuals[1:6], fits[[1L]]$residuals, tolerance = 1e-10)
  }
})

test_that("A may be dense or a function, and a start is used", {
  easy <- grid_matrix(8)
  expected <- solve(as.matrix(easy), b)
  a <- as_gpu(easy)
  for (solver in square_solvers) {
    for (given in list(easy, as.matrix(easy), function(x) a %*% x)) {
      expect_lt(solution_error(solver(given, b, x0 = b), expected), 1e-6)
    }
    expect_identical(solver(a, b, x0 = expected)$iterations, 0L)
    expect_lt(solution_error(solver(a, b * 1e300), expected * 1e300), 1e-6)
    expect_lt(solution_error(solver(a, b * 1e-300), expected * 1e-300), 1e-6)
  }
})

test_that("nothing is allocated in the loop", {
  a <- as_gpu(definite)
  for (solver in c(square_solvers, least_squares_solvers)) {
    bytes <- vapply(
      c(31, 31, 62),
      function(maxit) {
        counted("bytes_allocated", suppressWarnings(solver(a, b, 0, maxit)))
      },
      0
    )
    expect_identical(bytes[[3L]], bytes[[2L]])
  }
})

skip_if_not_installed("Matrix")
set.seed(8)
a <- as_gpu(grid_matrix(6))
b <- rnorm(36)

expect_failure_for <- function(code, reason) {
  testthat::expect_warning(fit <- code, reason, class = "cuarray_convergence_warning")
  testthat::expect_false(fit$converged)
  fit
}

test_that("running out of iterations or precision is a warning", {
  for (solver in c(square_solvers, least_squares_solvers)) {
    expect_identical(expect_failure_for(solver(a, b, maxit = 3), "maxit")$iterations, 3L)
    expect_identical(expect_failure_for(solver(a, b, maxit = 0), "maxit")$residuals, 1)
    fit <- expect_failure_for(solver(a, b, tol = 1e-30), "stopped falling")
    expect_lt(fit$residuals[[fit$iterations + 1L]], 1e-13)
  }
  expect_identical(
    expect_failure_for(gpu_gmres(a, b, maxit = 7, restart = 5), "maxit")$iterations, 7L
  )
  expect_failure_for(gpu_lsqr(a, b, conlim = 2), "conlim")
  expect_failure_for(gpu_lsqr(a * 1e-300, b), "did not converge")
})

test_that("a breakdown is a warning", {
  expect_failure_for(gpu_cg(gpu_sparse(diag(c(1, -1))), c(1, 1)), "matrix is not positive definite")
  expect_failure_for(gpu_minres(a, b, preconditioner = function(r) -r), "preconditioner is not")
  expect_failure_for(gpu_bicgstab(gpu_sparse(rbind(0:1, -1:0)), 1:2), "breakdown")
  for (solver in square_solvers) {
    expect_failure_for(solver(gpu_sparse(dims = c(2, 2)), 1:2), "breakdown")
    expect_failure_for(solver(gpu_sparse(diag(1:0)), 1:2), "did not converge")
    expect_failure_for(solver(function(x) x * NaN, 1:2), "not finite")
  }
})

test_that("a solution that its type cannot hold has not converged", {
  for (solver in list(gpu_cg, gpu_lsqr)) {
    expect_failure_for(solver(a * 1e-20, b * 1e300), "too large or too small")
    expect_failure_for(solver(a * 1e40, b * 1e-300), "too large or too small")
  }
})

test_that("a singular system with no solution ends near its least residual", {
  laplacian <- as.matrix(a) - diag(rowSums(as.matrix(a)))
  side <- b + 0.3
  least <- abs(mean(side)) * sqrt(36 / sum(side^2))
  for (fit in list(
    expect_failure_for(gpu_minres(gpu_sparse(laplacian), side), "singular"),
    expect_failure_for(gpu_gmres(gpu_sparse(laplacian), side, restart = 36), "did not converge")
  )) {
    expect_equal(fit$residuals[[fit$iterations + 1L]], least, tolerance = 0.003)
    expect_lt(max(abs(fit$x)), 100)
  }
  expect_true(gpu_minres(gpu_sparse(laplacian), b - mean(b))$converged)
})

test_that("a residual that is zero by rounding alone does not count", {
  # Rounding makes the first element of the product 0, though it is 1.
  lossy <- gpu_sparse(rbind(c(1, 1, -1), c(0, 1, -1), c(1, 0, 0)))
  expect_failure_for(gpu_gmres(lossy, c(0, 0, 1), x0 = c(1, 2^60, 2^60), maxit = 0), "maxit")
})

test_that("zero and empty problems are solved at once, and bad input is refused", {
  for (solver in c(square_solvers, least_squares_solvers)) {
    fit <- solver(a, numeric(36), x0 = b)
    expect_identical(as_host(fit[1:3]), list(x = numeric(36), converged = TRUE, iterations = 0L))
    expect_identical(as_host(solver(gpu_sparse(dims = c(0, 0)), numeric())$x), numeric())
    expect_identical(as_host(solver(gpu_sparse(cbind(p = 2)), 4L)$x), c(p = 2))
    expect_error(solver(a, c(NA, b[-1])), "NA/NaN/Inf in 'b'", class = "cuarray_argument_error")
    expect_error(solver(a, b[-1]), "'b'", class = "cuarray_shape_error")
  }
  expect_error(gpu_cg(gpu_sparse(matrix(NA)), 1), "in 'A'", class = "cuarray_argument_error")
  expect_error(gpu_cg(a[, -1], b), "square", class = "cuarray_shape_error")
  expect_error(gpu_cg(a, b, x0 = 1), "'x0'", class = "cuarray_shape_error")
  expect_error(gpu_cg(function(x) x[-1], b), "A\\(x\\)", class = "cuarray_shape_error")
  for (bad in list(
    list(tol = -1), list(maxit = NA), list(preconditioner = "lu"), list(restart = 0)
  )) {
    expect_error(
      do.call(gpu_gmres, c(list(a, b), bad)), names(bad), class = "cuarray_argument_error"
    )
  }
  for (kind in c("jacobi", "ic0", "ilu0")) {
    expect_error(
      gpu_gmres(1 - diag(2), 1:2, preconditioner = kind), "row 1", class = "cuarray_numerical_error"
    )
  }
})

test_that("a solve shows progress, and can be interrupted", {
  messages <- capture_messages(gpu_cg(a, b, progress = 0))
  expect_match(messages, "^CG: iteration [0-9]+, relative residual")
  # One signal is sent, at the start of a solve of thousands of iterations. The process is new, so
  # that it inherits no handling of signals from whatever runs the tests.
  outcome <- in_new_process(bquote({
    grid <- .(gpu_sparse(grid_matrix(200)))
    sent <- FALSE
    interrupt <- function(message) {
      if (!sent) {
        sent <<- TRUE
        stopifnot(tools::pskill(Sys.getpid(), tools::SIGINT))
      }
      invokeRestart("muffleMessage")
    }
    long <- function() gpu_lsqr(grid, rnorm(200^2), 0, 1e4, conlim = 0, progress = 0)$iterations
    ending <- tryCatch(
      withCallingHandlers(long(), message = interrupt),
      interrupt = function(condition) "interrupted"
    )
    list(sent = sent, ending = ending, later = gpu_cg(gpu_sparse(diag(2)), 1:2)$converged)
  }))
  expect_identical(outcome, list(sent = TRUE, ending = "interrupted", later = TRUE))
  expect_error(gpu_cg(function(x) stop("mine"), b), "mine")
})

test_that("a solution prints and plots", {
  fit <- gpu_cg(gpu_sparse(diag(2)), 1:2)
  expect_output(print(fit), "CG converged after 1 iteration: the residual is within")
  withr::local_pdf(NULL)
  expect_silent(plot(fit))
})

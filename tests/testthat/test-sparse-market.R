# Real matrices, in the Matrix Market's format.
skip_if_not_installed("Matrix")
set.seed(12)

test_that("real matrices come back exactly, and multiply as in Matrix", {
  files <- list.files(reference_file("data", "mtx"), "[.]mtx$")
  # Matrix cannot read complex or skew-symmetric files.
  unread <- c("mhd1280b", "young1c", "plskz362")
  for (name in setdiff(sub(".mtx", "", files[!grepl("rhs", files)]), unread)) {
    read <- market_matrix(name)
    a <- general(read)
    x <- as_gpu(read)
    expect_identical(as_host(x), if (is(read, "nMatrix")) as(a, "lMatrix") else a)
    expect_identical(as_host(x[seq_len(nrow(a)) + 0, ] * rep(1, nrow(a))), a)
    m <- matrix(rnorm(2 * ncol(a)), ncol(a))
    close <- function(actual, expected) {
      expect_lt(max(abs(as_host(actual) - expected)), 1e-13 * max(abs(expected)), label = name)
    }
    close(x %*% m, as.matrix(a %*% m))
    close(x %*% m[, 1L], as.matrix(a %*% m[, 1L]))
    close(crossprod(x), Matrix::crossprod(if (is(read, "nMatrix")) read else a))
  }
})

# A solver that is not `sure` may fail, if it says so.
expect_truthful <- function(solver, name, sure = TRUE, ...) {
  a <- general(market_matrix(name))
  b <- as.vector(a %*% rnorm(ncol(a)))
  warned <- length(capture_warnings(fit <- solver(a, b, 1e-12, ...))) > 0L
  residual <- sqrt(sum((b - a %*% as_host(fit$x))^2) / sum(b^2))
  testthat::expect_identical(
    c(warned, residual <= 1.1e-12), c(!fit$converged, fit$converged), label = name
  )
  testthat::expect_true(fit$converged || !sure, label = name)
  if (fit$converged) {
    testthat::expect_lt(solution_error(fit, Matrix::solve(a, b)), 1e-5, label = name)
  }
}

test_that("positive definite systems are solved", {
  for (name in c("bcsstk01", "494_bus", "1138_bus", "gr_30_30")) {
    for (kind in c("none", "jacobi", "ic0")) {
      expect_truthful(gpu_cg, name, preconditioner = kind)
      expect_truthful(gpu_minres, name, preconditioner = kind)
    }
  }
})

test_that("unsymmetric systems are solved, or said not to be", {
  for (solver in list(gpu_bicgstab, gpu_gmres)) {
    for (name in c("orsirr_1", "sherman5")) {
      expect_truthful(solver, name, preconditioner = "ilu0")
    }
    for (name in c("orsirr_1", "west0067", "west0479")) {
      expect_truthful(solver, name, FALSE, maxit = 1000)
    }
  }
  expect_truthful(gpu_gmres, "west0067", restart = 67)
})

test_that("least-squares problems reach the direct solution", {
  for (name in c("well1033", "illc1033", "illc1850")) {
    a <- general(market_matrix(name))
    # These files are plain columns of numbers, which Matrix does not read.
    y <- scan(
      reference_file("data", "mtx", paste0(name, "_rhs1.mtx")), comment.char = "%", quiet = TRUE
    )[-(1:2)]
    for (solver in least_squares_solvers) {
      fit <- solver(a, y, 1e-11)
      expect_true(fit$converged)
      expect_lt(solution_error(fit, Matrix::qr.coef(Matrix::qr(a), y)), 1e-7)
    }
  }
})

test_that("least squares do not claim a system that they have not solved", {
  a <- general(market_matrix("west0479"))
  b <- rnorm(479)
  for (solver in least_squares_solvers) {
    for (kind in c("none", "jacobi", "ic0")) {
      expect_warning(
        solver(a, b, maxit = 2000, preconditioner = kind), class = "cuarray_convergence_warning"
      )
    }
  }
})

test_that("complex systems are solved", {
  # Matrix reads no complex file, so these are taken as tables.
  read_complex <- function(name) {
    table <- utils::read.table(
      reference_file("data", "mtx", paste0(name, ".mtx")), header = FALSE, comment.char = "%",
      fill = TRUE
    )[-1L, ]
    gpu_sparse(i = table[[1L]], j = table[[2L]], x = table[[3L]] + 1i * table[[4L]])
  }
  lower <- read_complex("mhd1280b")
  hermitian <- lower + Conj(t(Matrix::tril(lower, -1)))
  cases <- list(
    list(gpu_cg, hermitian, "ic0"), list(gpu_minres, hermitian, "jacobi"),
    list(gpu_bicgstab, read_complex("young1c"), "none"),
    list(gpu_gmres, read_complex("young1c"), "jacobi")
  )
  for (case in cases) {
    dense <- as.matrix(case[[2L]])
    b <- rnorm(nrow(dense)) * sqrt(abs(diag(dense))) * (1 + 1i)
    fit <- case[[1L]](case[[2L]], b, 1e-11, preconditioner = case[[3L]])
    expect_lt(solution_error(fit, solve(dense, b)), 1e-6)
  }
})

skip_if_not_installed("Matrix")
set.seed(10)
tall <- random_sparse(60, 15, named = TRUE)
dense <- as.matrix(tall)
y <- rnorm(60)

test_that("least squares match QR, for every form of A and preconditioner", {
  a <- as_gpu(tall)
  product <- function(x, transpose) if (transpose) crossprod(a, x) else a %*% x
  for (solver in least_squares_solvers) {
    fits <- c(
      lapply(list(a, dense, product), solver, y, 1e-12),
      lapply(list("jacobi", "ic0", function(r) r / 2), function(kind) {
        solver(a, y, 1e-12, preconditioner = kind)
      })
    )
    for (fit in fits) {
      expect_match(fit$reason, "least-squares solution is within")
      expect_lt(solution_error(fit, qr.solve(dense, y)), 1e-9)
    }
    expect_named(fits[[1L]]$x, colnames(tall))
    expect_error(solver(function(x) x, y), "transpose", class = "cuarray_argument_error")
  }
})

test_that("columns of unlike scales do not pass for converged", {
  scales <- 10^seq(0, 6, length.out = 15)
  uneven <- dense * rep(scales, each = 60)
  product <- function(x, transpose) if (transpose) crossprod(uneven, x) else uneven %*% x
  for (solver in least_squares_solvers) {
    for (fit in list(
      solver(gpu_sparse(uneven), y), solver(product, y),
      solver(uneven, y, preconditioner = function(r) 1e-9 * r / scales^2)
    )) {
      expect_true(fit$converged)
      expect_equal(unname(as_host(fit$x)) * scales, unname(qr.solve(dense, y)), tolerance = 1e-6)
    }
    expect_warning(solver(dense * rep(scales^2, each = 60), y), "conlim")
  }
})

test_that("a residual near the tolerance converges", {
  for (solver in least_squares_solvers) {
    near <- dense %*% (1:15) + 1e-6 * y
    expect_silent(fit <- solver(tall, near))
    expect_lt(solution_error(fit, qr.solve(dense, near)), 1e-12)
  }
})

test_that("damping is ridge regression from any start", {
  ridge <- solve(crossprod(dense) + diag(9, 15), crossprod(dense, y))
  for (solver in least_squares_solvers) {
    expect_lt(solution_error(solver(tall, y, 1e-12, damp = 3), ridge), 1e-9)
    fit <- solver(tall, y, 1e-12, x0 = 1:15, damp = 3, preconditioner = "ilu0")
    expect_lt(solution_error(fit, ridge), 1e-9)
  }
})

test_that("the shortest of many solutions is found", {
  for (solver in least_squares_solvers) {
    shortest <- dense %*% solve(crossprod(dense), 1:15)
    expect_lt(solution_error(solver(t(as_gpu(tall)), 1:15, 1e-12), shortest), 1e-9)
    expect_identical(as_host(solver(gpu_sparse(dims = 3:2), 1:3)$x), c(0, 0))
  }
})

test_that("Matrix's KNex is fitted", {
  knex <- get(utils::data("KNex", package = "Matrix", envir = environment()))
  expected <- Matrix::qr.coef(Matrix::qr(knex$mm), knex$y)
  for (solver in least_squares_solvers) {
    fit <- solver(as_gpu(knex$mm), knex$y, 1e-12)
    expect_true(fit$converged)
    expect_lt(solution_error(fit, expected), 1e-8)
  }
})

skip_if_not_installed("Matrix")
set.seed(9)
grid <- as.matrix(grid_matrix(5))
b <- rnorm(25)

test_that("indefinite and unsymmetric systems are solved", {
  indefinite <- grid - diag(2.9, 25)
  expect_lt(solution_error(gpu_minres(gpu_sparse(indefinite), b), solve(indefinite, b)), 1e-6)
  skewed <- grid * (1 + upper.tri(grid) * 0.5)
  for (fit in list(
    gpu_bicgstab(gpu_sparse(skewed), b), gpu_gmres(gpu_sparse(skewed), b, restart = 9)
  )) {
    expect_lt(solution_error(fit, solve(skewed, b)), 1e-6)
  }
})

test_that("incomplete factors are exact where there is no fill, and IC(0) survives a bad pivot", {
  band <- gpu_sparse((abs(row(grid) - col(grid)) <= 2) * rnorm(625) + diag(6, 25))
  expect_identical(gpu_gmres(band, b, preconditioner = "ilu0")$iterations, 1L)
  # Kershaw's positive definite matrix.
  awkward <- stats::toeplitz(c(3, -2, 0, 2))
  expect_lt(solution_error(gpu_cg(awkward, 1:4, preconditioner = "ic0"), solve(awkward, 1:4)), 1e-6)
})

test_that("complex systems are solved", {
  hermitian <- grid + 0.3i * grid * (upper.tri(grid) - lower.tri(grid))
  side <- b + 1i * rev(b)
  for (name in c("cg", "minres", "bicgstab", "gmres", "lsqr", "lsmr")) {
    solver <- c(square_solvers, least_squares_solvers)[[name]]
    z <- if (name %in% c("cg", "minres")) hermitian else hermitian + diag(1i, 25)
    for (fit in list(
      solver(gpu_sparse(z), side, 1e-10), solver(z, side, 1e-10, preconditioner = "jacobi")
    )) {
      expect_lt(solution_error(fit, solve(z, side)), 1e-7)
    }
  }
})

test_that("floats are solved in single precision", {
  for (solver in list(gpu_cg, gpu_lsmr)) {
    fit <- solver(gpu_sparse(grid, type = "float"), as_gpu(b, "float"), 1e-5)
    expect_identical(gpu_type(fit$x), "float")
    expect_lt(solution_error(fit, solve(grid, b)), 2e-3)
  }
})

test_that("every pass compiles for the GPU", {
  skip_if_not(gpu_info()$cuda_built && !on_cuda(), "built without CUDA, or run on it")
  skip_on_cran()
  expect_no_error(.Call(cuarray:::C_cross_compile_passes, "cfloat", 90L))
})

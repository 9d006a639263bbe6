skip_if_not_installed("Matrix")
set.seed(11)

expect_triplets <- function(found, dense, k, tolerance = 1e-7) {
  found <- as_host(found)
  testthat::expect_equal(found$d, svd(dense)$d[seq_len(k)], tolerance = tolerance)
  unit <- function(x) max(abs(crossprod(Conj(x), x) - diag(k)))
  misfit <- c(
    dense %*% found$v - found$u %*% diag(found$d, k),
    crossprod(Conj(dense), found$u) - found$v %*% diag(found$d, k)
  )
  testthat::expect_lt(max(unit(found$u), unit(found$v), abs(misfit) / max(found$d, 1)), tolerance)
}

test_that("singular triplets are those of the centred and scaled matrix", {
  a <- abs(random_sparse(70, 40))
  dense <- as.matrix(a)
  x <- as_gpu(a)
  seed <- .Random.seed
  expect_identical(counted("downloads", found <- gpu_svds(x, 3, center = TRUE, scale = TRUE)), 0)
  expect_identical(.Random.seed, seed)
  expect_triplets(found, scale(dense), 3)
  expect_triplets(gpu_svds(t(x), 2, center = TRUE), scale(t(dense), scale = FALSE), 2)
  expect_triplets(gpu_svds(dense[, 1:9], 9, 1:9, TRUE), scale(dense[, 1:9], 1:9), 9)
  expect_equal(norm(x, "2"), norm(dense, "2"))
})

test_that("low rank, complex values and floats are handled", {
  low <- tcrossprod(matrix(rpois(60, 0.5), 30))
  expect_triplets(gpu_svds(gpu_sparse(low), 3), low, 3)
  expect_triplets(gpu_svds(gpu_sparse(dims = 4:3), 2), matrix(0, 4, 3), 2)
  z <- low[1:8, 1:12] + 1i * low[9:16, 12:1]
  expect_triplets(gpu_svds(gpu_sparse(z), 2), z, 2)
  found <- gpu_svds(gpu_sparse(low, type = "float"), 1)
  expect_identical(gpu_type(found$u), "float")
  expect_triplets(found, low, 1, 1e-5)
})

test_that("repeated eigenvalues are all found", {
  a <- grid_matrix(8) - Matrix::Diagonal(64, 5)
  values <- eigen(as.matrix(a))$values
  found <- as_host(gpu_eigs(as_gpu(a), 3, "LA"))
  expect_equal(found$values, values[1:3])
  expect_lt(max(abs(a %*% found$vectors - found$vectors %*% diag(found$values))), 1e-7)
  expect_equal(crossprod(found$vectors), diag(3))
  thrice <- gpu_sparse(diag(c(-2, -2, -2, seq(-1.5, 1.5, length.out = 50))))
  expect_equal(as_host(gpu_eigs(thrice, 3)$values), rep(-2, 3))
  expect_equal(as_host(gpu_eigs(a, 1, "SA")$values), values[[64L]])
})

test_that("a search that looks before its basis is full finds repeated values", {
  d <- c(9, 9, 9, 8, seq(1, 0, length.out = 596))
  # A reflection fills the matrix, which makes its products costly.
  mirror <- diag(600) - tcrossprod(prop.table(runif(600))^0.5) * 2
  expect_equal(as_host(gpu_svds(mirror * d, 3)$d), d[1:3])
})

test_that("the largest magnitude is found at the end that converges later", {
  values <- c(1, -seq(0, 1.003, length.out = 250))
  for (sign in c(1, -1)) {
    found <- gpu_eigs(Matrix::Diagonal(x = sign * values), 1)
    expect_equal(as_host(found$values), sign * -1.003)
  }
})

test_that("bad input and failure to converge are errors", {
  a <- as_gpu(grid_matrix(9))
  expect_error(gpu_svds(a, 82), "'k'", class = "cuarray_argument_error")
  expect_error(gpu_svds(a * NA, 1), "NA/NaN/Inf", class = "cuarray_argument_error")
  expect_error(gpu_svds(cbind(0.1, a), 1, TRUE, TRUE), "constant", class = "cuarray_argument_error")
  expect_error(gpu_svds(a, 1, center = 1:2), "'center'", class = "cuarray_shape_error")
  expect_error(gpu_eigs(Matrix::tril(a), 1), "symmetric", class = "cuarray_argument_error")
  expect_error(gpu_eigs(a, 2, maxit = 1), "did not converge", class = "cuarray_numerical_error")
})

test_that("products and linear systems have their derivatives", {
  set.seed(1)
  x <- matrix(rnorm(9), 3) + diag(3) * 3
  w <- matrix(rnorm(6), 3)
  expect_gradients(expression(
    x %*% w, t(w) %*% x, x %*% x / 9, crossprod(x) / 9, tcrossprod(x) / 9, crossprod(x, w),
    tcrossprod(t(w), x), x[, 1] %*% x[2, ], solve(x), solve(x, w), solve(x, x[, 1]^2),
    solve(diag(3) + 1, x), chol(crossprod(x)), chol(x + diag(3)), chol2inv(x), backsolve(x, w),
    backsolve(x, x[, 1], transpose = TRUE), forwardsolve(x, w), backsolve(x, w, k = 2),
    forwardsolve(x, x, transpose = TRUE), determinant(x)$modulus, det(x) / 30, det(x[3:1, ]) / 30,
    determinant(x, FALSE)$modulus / 30, mahalanobis(t(w), x[1, ], crossprod(x)),
    cov2cor(crossprod(x))
  ), x)
})

test_that("eigenvalues and singular values have their derivatives", {
  set.seed(2)
  expect_gradients(expression(
    eigen(crossprod(x))$values, eigen(x[1:3, ], TRUE, only.values = TRUE)$values,
    eigen(crossprod(x), TRUE)$vectors^2, svd(x)$d, svd(t(x), 0, 0)$d, svd(x[, 1:2], 0, 0)$d,
    svd(x)$u^2, svd(x)$v^2, norm(x, "2")
  ), matrix(rnorm(15), 5))
  repeated <- gpu_gradient(function(x) sum(log(eigen(x, TRUE)$values)))(diag(2, 3))
  expect_equal(repeated$gradient, diag(0.5, 3))
})

test_that("products with constant sparse matrices have their derivatives", {
  skip_if_not_installed("Matrix")
  set.seed(3)
  s <- random_sparse(6, 4, 0.5)
  x <- matrix(rnorm(8), 4)
  expect_gradients(
    expression(as.vector(s %*% x), as.vector(s %*% x[, 1]), as.vector(t(x) %*% Matrix::t(s))), x
  )
  f <- function(x, s) sum(sin(crossprod(s, s %*% x)))
  expect_equal(gpu_gradient(f)(x, as_gpu(s)), gpu_gradient(f)(x, as.matrix(s)))
})

test_that("a large Cholesky factor has its derivative", {
  set.seed(4)
  squares <- as.matrix(dist(runif(600)))^2
  y <- rnorm(600)
  expect_gradient(second = FALSE, at = c(0, -3, -2), function(theta) {
    root <- chol(exp(theta[1] - squares / exp(theta[2])) + diag(exp(theta[3]), 600))
    sum(log(diag(root))) + sum(backsolve(root, y, transpose = TRUE)^2) / 2
  })
})

test_that("a product's gradient takes in the signs and numbers that its result meets", {
  set.seed(11)
  a <- matrix(rnorm(12), 4)
  expect_gradients(at = matrix(rnorm(6), 3), expression(
    a %*% x - a^2 %*% x / 2, -(3 * (a %*% x)) / -7, crossprod(x) * 0, crossprod(x) * x[[1L]],
    crossprod(x * 1e-6) * 1e12, (a %*% x) / x[[2L]]
  ))
})

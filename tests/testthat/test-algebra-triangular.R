test_that("chol and chol2inv follow R", {
  set.seed(1)
  code <- expression(chol(x), chol(x * 2), chol2inv(chol(x)), chol2inv(x, 1))
  for (order in c(1, 2, 31, 32, 33, 130)) {
    x <- positive_definite(order, named = TRUE)
    x[lower.tri(x)] <- NA
    expect_algebra(code, list(x = x))
    expect_single(code, list(x = x))
  }
  odd <- list(
    matrix(0, 0, 0), matrix(1, 2, 2), -diag(2), diag(2) > 0, matrix(c(2L, 1L, 1L, 3L), 2),
    structure(diag(2), unit = "kg"), diag(c(1, 0)), matrix(c(1e-300, 0, 1e300, 1), 2)
  )
  for (x in c(assorted_shapes(), odd)) {
    expect_algebra(
      expression(chol(x), chol2inv(x, 2), chol2inv(x, 0)), list(x = x), on_device = FALSE
    )
  }
  expect_algebra(quote(chol(x)), list(x = diag(2) + 0i))
  expect_identical(isSymmetric(chol2inv(as_gpu(positive_definite(40))), tol = 0), TRUE)
})

test_that("an indefinite matrix is refused with the order of its minor", {
  x <- diag(200)
  x[140, 140] <- -1
  expect_error(chol(as_gpu(x)), "minor of order 140 ", class = "cuarray_numerical_error")
})

test_that("pivoting and values that are not finite give what R gives", {
  set.seed(2)
  x <- positive_definite(3)
  expect_algebra(quote(chol(x, pivot = TRUE)), list(x = x), on_device = FALSE)
  for (bad in spoilt(x)) {
    expect_algebra(expression(chol(x), chol2inv(x)), list(x = bad), on_device = FALSE)
  }
})

test_that("backsolve and forwardsolve follow R", {
  set.seed(3)
  code <- expression(
    backsolve(r, x), forwardsolve(r, x), backsolve(r, x, transpose = TRUE),
    forwardsolve(r, x[, 1], transpose = TRUE), backsolve(t(r), x, k = 1), backsolve(r, x[, 0]),
    backsolve(r, x[, 2], k = nrow(r) - 1, upper.tri = FALSE), forwardsolve(r, x, 1, TRUE)
  )
  for (order in c(2, 5, 140)) {
    data <- list(
      r = random_matrix(order, named = TRUE) + order * diag(order) * 2,
      x = random_matrix(order + 1, 3, named = TRUE)
    )
    for (moved in list("r", "x", c("r", "x"))) {
      expect_algebra(code, data, moved = moved)
    }
    expect_single(code, data)
  }
  for (x in c(assorted_shapes(), list(diag(c(1, 0, 0)), matrix(1:9, 3)))) {
    expect_algebra(
      expression(backsolve(x, v), backsolve(r, x), forwardsolve(x, x)),
      list(x = x, v = 1:3, r = matrix(c(2, NA, 1, 3), 2))
    )
  }
  expect_algebra(
    expression(backsolve(r, v), backsolve(r, cbind(v, 1))),
    list(r = matrix(1:9, 3), v = c(NA, 1, 2))
  )
  expect_algebra(quote(backsolve(r, 1:2)), list(r = diag(2) + 1i), on_device = FALSE)
})

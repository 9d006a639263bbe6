test_that("norm follows R", {
  set.seed(1)
  code <- c(
    quote(norm(x)),
    lapply(c("O", "1", "i", "F", "e", "M", "2", "x", "Inf"), function(type) {
      bquote(norm(x, .(type)))
    })
  )
  matrices <- list(
    random_matrix(40, 7), random_matrix(3, 5, type = "complex"), matrix(1:6, 2), diag(2) > 0,
    1e200 * random_matrix(3), matrix(0, 0, 0)
  )
  for (x in c(assorted_shapes(), matrices, spoilt(diag(2)))) {
    expect_algebra(code, list(x = x))
  }
  expect_single(code[1:8], list(x = matrices[[1L]]))
})

test_that("rcond gives LAPACK's estimate", {
  set.seed(2)
  code <- expression(
    rcond(x), rcond(x, "I"), rcond(x, "1", triangular = TRUE), rcond(x, "I", TRUE, uplo = "L"),
    rcond(x, "F")
  )
  for (type in c("double", "complex")) {
    for (extents in list(c(1, 1), c(2, 2), c(5, 5), c(12, 12), c(40, 40), c(9, 4), c(4, 9))) {
      x <- random_array(extents, type = type)
      expect_like_base(code, list(x = x), tolerance = 1e-8)
    }
  }
  for (x in list(
    matrix(1, 2, 2), matrix(0, 2, 2), diag(3), matrix(0, 0, 0), 1:3, diag(c(1, 1e-300))
  )) {
    expect_like_base(code, list(x = x), tolerance = 1e-8, on_device = is.matrix(x))
  }
  expect_single(code[1:3], list(x = positive_definite(6)))
})

test_that("plain calls reach base R", {
  x <- matrix(c(4, 1, 2, 3), 2)
  code <- expression(
    norm(x), norm(x, "F"), rcond(x), rcond(x, "I"), rcond(x, triangular = TRUE), svd(x, nu = 0),
    svd(x), eigen(x), eigen(x, TRUE), chol2inv(x, 1), backsolve(x, 1:2), forwardsolve(x, 1:2),
    backsolve(x, 1:2, 1), backsolve(2, 3), forwardsolve(2, 3), solve(x), solve(x, 1:2), qr.solve(x),
    row(x), lower.tri(x, TRUE), kronecker(x, x), qr.X(qr(x), ncol = 1)
  )
  for (each in code) {
    expect_identical(eval(each), eval(each, list(x = x), baseenv()))
  }
})

test_that("rcond refuses an empty matrix that is not square", {
  expect_error(rcond(as_gpu(matrix(0, 3, 0))), "3 x 0", class = "cuarray_shape_error")
})

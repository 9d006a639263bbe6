skip_if_not_installed("Matrix")
set.seed(3)

test_that("sums, extremes and norms are Matrix's", {
  code <- expression(
    sum(a), sum(a, na.rm = TRUE), mean(a), range(a, na.rm = TRUE), max(-abs(a)), rowSums(a),
    colSums(a, na.rm = TRUE), rowMeans(a, na.rm = TRUE), colMeans(a), Matrix::nnzero(a),
    Matrix::nnzero(a, na.counted = TRUE), Matrix::nnzero(a, na.counted = FALSE), anyNA(a), dim(a),
    unname(diag(a)), Matrix::tril(a), Matrix::triu(a, 1), t(a)
  )
  a <- random_sparse(9, 6, 0.25, named = TRUE)
  norms <- expression(norm(a), norm(a, "I"), norm(a, "F"), norm(a, "M"))
  expect_like_matrix(c(code, norms), list(a = a))
  a@x[1:2] <- c(0, NA)
  expect_like_matrix(code, list(a = a), both_forms = FALSE)
  expect_like_matrix(c(code, norms), list(a = random_sparse(3, 2, 0)), both_forms = FALSE)
  empty <- expression(sum(a), rowSums(a), colSums(a), t(a), a * 2, a + a, norm(a, "F"), diag(a))
  expect_like_matrix(empty, list(a = random_sparse(0, 3)))
})

test_that("the Frobenius norm neither overflows nor underflows", {
  for (size in c(1e300, 1e-300)) {
    expect_equal(norm(gpu_sparse(diag(c(3, 4)) * size), "F") / size, 5)
  }
})

test_that("symmetry is judged as for a dense matrix", {
  s <- as_gpu(grid_matrix(3))
  expect_true(isSymmetric(s))
  expect_false(isSymmetric(Matrix::tril(s)))
  expect_false(isSymmetric(s * 1i))
  expect_identical(as_host(diag(`dimnames<-`(s[1:2, 1:2], list(1:2, 1:2)))), c(`1` = 4, `2` = 4))
})

test_that("sums and means have the range of dense ones", {
  m <- matrix(c(1e308, 1e308, -1e308, 0, 0, 1e308, 1e308, NA, 1e308, 5e-324, 0, 0), 3)
  code <- expression(
    mean(x[, -3]), mean(x, na.rm = TRUE), colMeans(x), rowMeans(x, na.rm = TRUE), colSums(x),
    rowSums(x), sum(x[, 1]), norm(x[, 1:2], "F") / 2
  )
  for (each in code) {
    expect_null(
      difference(as_host(eval(each, list(x = gpu_sparse(m)))), eval(each, list(x = m)), 1e-15),
      label = deparse1(each)
    )
  }
})

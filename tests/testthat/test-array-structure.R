test_that("row, col and the triangles follow R, and stay lazy", {
  code <- expression(
    row(x), col(x), lower.tri(x), upper.tri(x), lower.tri(x, TRUE), upper.tri(x, diag = TRUE),
    x[upper.tri(x)], row(x, as.factor = TRUE)
  )
  for (x in assorted_shapes()) {
    expect_like_base(code, list(x = x))
  }
  x <- as_gpu(matrix(0, 30, 20))
  expect_equal(counted("launches", mask <- lower.tri(x) & row(x) > col(x) + 1L), 0)
  expect_true(is_gpu(mask))
})

test_that("isSymmetric follows R", {
  set.seed(1)
  s <- positive_definite(7)
  nudged <- function(at, by) replace(s, at, s[at] * (1 + by))
  labelled <- function(...) `dimnames<-`(s, list(...))
  matrices <- list(
    s, nudged(2, 1e-15), nudged(2, 1e-13), nudged(18, 1e-13), nudged(18, 1e-14),
    1e-20 * nudged(2, 1), labelled(1:7, 1:7), labelled(1:7, NULL), labelled(a = 1:7, b = 1:7),
    s + 1i, matrix(1i), positive_definite(4, type = "complex"), s > 0, matrix(1:4, 2),
    matrix(0, 0, 0), replace(s, c(2, 8), NA), replace(s, c(2, 8), c(Inf, -Inf)),
    structure(s, unit = "kg")
  )
  code <- expression(
    isSymmetric(x), isSymmetric(x, tol = 1e-10), isSymmetric(x, check.attributes = FALSE),
    isSymmetric(x, tol = 1, tol1 = 1e-16), isSymmetric(x, tol1 = NULL)
  )
  for (x in c(matrices, spoilt(s), Filter(is.matrix, assorted_shapes()))) {
    expect_like_base(code, list(x = x))
  }
})

test_that("kronecker follows R", {
  shapes <- c(
    assorted_shapes()[-c(1, 3, 5, 6, 7)], list(matrix(1:4, 2), c(TRUE, NA), matrix(1i, 1, 2))
  )
  for (x in shapes) {
    for (y in shapes) {
      expect_like_base(
        expression(x %x% y, kronecker(x, y, "-", make.dimnames = TRUE)), list(x = x, y = y)
      )
    }
  }
  data <- list(x = matrix(1:6, 2), y = diag(2))
  for (moved in c("x", "y")) {
    expect_like_base(expression(kronecker(x, y), kronecker(x, y, pmax)), data, moved = moved)
  }
  expect_like_base(quote(kronecker(x, y, paste)), data, on_device = FALSE)
  expect_single(expression(x %x% y, kronecker(x, 2)), data)
})

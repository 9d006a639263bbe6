test_that("solve follows R for every shape and label", {
  set.seed(1)
  square <- random_matrix(3, named = TRUE)
  for (x in c(assorted_shapes(), list(square, diag(3) > 0, matrix(0, 0, 0), matrix(0, 3, 0)))) {
    data <- list(x = x, a = square, b = c(p = 1L, q = 2L, r = 3L))
    expect_algebra(expression(solve(x), solve(x, b), solve(a, x), solve(x, x)), data)
    expect_algebra(quote(solve(a, x)), data, moved = "x")
    expect_algebra(quote(solve(a, x)), data, moved = "a")
  }
})

test_that("solve takes real and complex systems, and lazy ones", {
  set.seed(2)
  code <- expression(solve(a), solve(a, b), solve(t(a) * 2, b[, 1]), solve(a, Re(b), tol = 0))
  for (type in c("double", "complex")) {
    for (order in c(1, 2, 33, 150)) {
      data <- list(
        a = random_matrix(order, type = type) + 3 * sqrt(order) * diag(order)[order:1, ],
        b = random_matrix(order, 4, type = type)
      )
      expect_algebra(c(code, quote(solve(Re(a), b))), data)
      expect_single(code, data)
    }
  }
})

test_that("singular systems are refused as in R", {
  set.seed(3)
  hilbert <- function(order) 1 / (outer(seq_len(order), seq_len(order), "+") - 1)
  expect_error(
    solve(as_gpu(matrix(1, 2, 2))), "exactly singular: U[2,2] = 0", fixed = TRUE,
    class = "cuarray_numerical_error"
  )
  expect_error(
    solve(as_gpu(diag(c(1, 1e-20))), 1:2),
    "computationally singular: reciprocal condition number = 1e-20"
  )
  flat <- tcrossprod(random_matrix(80, 70))
  for (a in list(hilbert(14), flat, diag(c(1, 0, 1)), matrix(0, 40, 40), matrix(1i, 2, 2))) {
    expect_algebra(expression(solve(a), solve(a, a[, 1])), list(a = a))
  }
  expect_algebra(quote(solve(a)), list(a = diag(c(1i, 1e-20))))
  a <- hilbert(6)
  for (tol in c(rcond(a) * c(0.99, 1.01), 0, -1, NA)) {
    expect_algebra(quote(solve(a, 1:6, tol = tol)), list(a = a), tolerance = 1e-7)
  }
  expect_error(solve(as_gpu(hilbert(8), "float")), "singular", class = "cuarray_numerical_error")
})

test_that("a nearly singular system is refused even if one probe cannot see that", {
  # Its second row is nearly the same multiple of its first as in the first probe, sin(k^2).
  a <- rbind(c(1, 1), sin(4) / sin(1) + c(0, 1e-9))
  expect_error(solve(a, tol = 1e-8), "computationally singular")
  expect_error(solve(as_gpu(a), tol = 1e-8), "computationally singular", class = "cuarray_error")
})

test_that("values that are not finite give what R gives", {
  a <- matrix(c(4, 1, 0, 1, 5, 2, 0, 2, 6), 3)
  for (x in spoilt(a)) {
    expect_algebra(
      expression(solve(x), solve(x, 1:3, tol = 0), solve(x + 0i), determinant(x), rcond(x)),
      list(x = x), on_device = FALSE
    )
  }
  expect_algebra(quote(solve(a, b)), list(a = a, b = cbind(c(NA, 1, 2), 1:3)))
})

test_that("determinant and det follow R", {
  set.seed(4)
  squares <- list(
    matrix(0, 0, 0), matrix(-2L), matrix(1, 3, 3), diag(4)[c(2, 1, 3, 4), ], matrix(1i),
    random_matrix(5), random_matrix(6), random_matrix(90), 1e-200 * diag(3), matrix(1:6, 2), 1:3
  )
  for (x in squares) {
    expect_algebra(
      expression(det(x), determinant(x), determinant(x, FALSE), determinant(-x)), list(x = x)
    )
  }
  expect_single(expression(determinant(x)), list(x = random_matrix(20)))
})

test_that("a well-conditioned system needs no estimate", {
  set.seed(5)
  a <- as_gpu(random_matrix(300))
  b <- as_gpu(rnorm(300))
  expect_lt(counted("launches", solve(a, b)), counted("launches", solve(a, b, tol = 1e-8)) - 8)
})

test_that("buffers are operands", {
  m <- matrix(c(4, 1, 1, 3), 2)
  b <- creategpu(m, 2, 2)
  code <- expression(
    solve(x), solve(m, x), det(x), chol(x), chol2inv(x), backsolve(x, x), qr.coef(qr(x), x),
    svd(x)$d, eigen(x)$values, norm(x), rcond(x), isSymmetric(x), x %x% x, row(x), upper.tri(x)
  )
  for (each in code) {
    expect_equal(counted("downloads", result <- eval(each, list(x = b))), 0)
    expect_equal(as_host(result), eval(each, list(x = m)))
  }
})

test_that("the methods are reached from outside the package, with Matrix before or after", {
  skip_if_not_installed("Matrix")
  for (position in c(2L, 3L)) {
    wrong <- in_new_process(bquote({
      library(Matrix, pos = .(position))
      x <- matrix(c(4, 1, 1, 3), 2)
      code <- expression(
        solve(g), base::solve(g), solve(x, g), solve(qr(g)), det(g), chol2inv(chol(g)), norm(g),
        rcond(g), qr.R(qr(g)), qr.coef(qr(x), g), isSymmetric(g), x %x% g, norm(Matrix(x)),
        rcond(Matrix(x))
      )
      Filter(
        function(each) {
          before <- gpu_stats()$downloads
          result <- eval(each, list(g = as_gpu(x)))
          gpu_stats()$downloads > before ||
            !isTRUE(all.equal(as_host(result), eval(each, list(g = x))))
        },
        as.list(code)
      )
    }))
    expect_identical(wrong, list())
  }
})

test_that("a complex solution has the labels that R gives", {
  data <- list(a = matrix(c(1i, 2, 3, 5), 2, dimnames = list(c("a", "b"), c("c", "d"))), b = 1:2)
  expect_algebra(expression(solve(a), solve(a, b), solve(a, a), solve(a, unname(a))), data)
})

# Ordinary spellings of one computation take the same work.

test_that("computed and negative subscripts that are runs upload nothing", {
  n <- 3000L
  x <- as_gpu(matrix(rnorm(n * 3), n))
  i <- 2:(n - 1L)
  for (rows in list(i + 1L, i - 1, -c(1, n), -c(n, 2, 1), seq(1, n, by = 2), seq_len(n) > 9)) {
    expect_identical(counted("uploads", part <- x[rows, ]), 0)
    expect_identical(as_host(part), as_host(x)[rows, ])
  }
})

test_that("a view of a view has R's elements", {
  set.seed(1)
  steps <- expression(
    t(x), x[-1, , drop = FALSE], x[, rev(seq_len(ncol(x))), drop = FALSE], matrix(x, ncol(x)),
    x[seq(1, nrow(x), by = 2), , drop = FALSE], matrix(x[, 1], nrow(x), 3), matrix(rev(x), nrow(x)),
    matrix(rep(x[1, ], each = 4), 2), matrix(x[seq(1, length(x), by = 3)]),
    matrix(diag(x), 8, 8 * min(dim(x)))
  )
  for (round in 1:150) {
    chain <- lapply(sample(steps, 4L, replace = TRUE), function(step) {
      bquote(if (min(dim(x)) > 1L) x <- .(step))
    })
    expect_like_base(as.call(c(as.name("{"), chain, quote(x))), list(x = matrix(rnorm(120), 12)))
  }
})

test_that("a transposed block goes to a product with no copy", {
  m <- matrix(rnorm(6000), 100)
  x <- as_gpu(m)
  codes <- expression(t(x[, -1]) %*% x[, -1], tcrossprod(t(x[, 2:60])), crossprod(t(t(x))[, -1]))
  for (code in codes) {
    expect_identical(counted("launches", found <- eval(code)), 1)
    expect_equal(as_host(found), crossprod(m[, -1]), tolerance = 1e-13)
  }
})

test_that("rows that are scaled by roots of weights are not stored, unless those are extreme", {
  m <- matrix(rnorm(4e5), ncol = 4)
  x <- as_gpu(m)
  roots <- c(0, runif(nrow(m) - 1))
  bytes <- counted("bytes_allocated", found <- gpu_eval(crossprod(x * as_gpu(roots))))
  expect_equal(as_host(found), crossprod(m * roots), tolerance = 1e-12)
  data <- list(x = m * 1e-200, roots = roots * 1e200)
  expect_like_base(quote(crossprod(x * roots)), data, tolerance = 1e-12)
  skip_unless_rows_are_weighted()
  expect_lt(bytes, 8 * length(m))
})

test_that("the square of a large matrix is right, whether or not that is symmetric", {
  set.seed(1)
  a <- matrix(sample(0:3, 2048^2, replace = TRUE), 2048)
  symmetric <- a + t(a)
  probe <- sample(5L, 2048L, replace = TRUE)
  for (x in list(a, symmetric, `[<-`(symmetric, 2047, 2048, 9L))) {
    y <- as_gpu(x, "double")
    expect_identical(as_host(y %*% y) %*% probe, x %*% (x %*% probe))
  }
})

test_that("filling a vector one element at a time takes work in proportion to its length", {
  fill <- function(n) {
    x <- as_gpu(numeric(n))
    bytes <- counted("bytes_allocated", for (i in 1:1000) x[i] <- i)
    expect_identical(as_host(x), c(1:1000, numeric(n - 1000)))
    bytes
  }
  expect_lt(fill(30000), 2 * fill(3000))
})

test_that("qr.solve() of a tall system has R's values and labels, and R's refusals", {
  set.seed(1)
  x <- random_array(c(2500, 3), named = TRUE)
  for (y in list(rnorm(2500), random_array(c(2500, 2), named = TRUE), rnorm(7))) {
    codes <- expression(qr.solve(x, y), qr.solve(x[, c(1, 2, 1)], y))
    expect_like_base(codes, list(x = x, y = y), tolerance = 1e-11)
  }
})

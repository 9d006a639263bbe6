labelled <- function(m, ...) `dimnames<-`(m, list(...))
square <- labelled(matrix(c(2, 1, 1, 3), 2), from = c("a", "b"), to = c("x", "y"))
tall <- labelled(matrix(c(1, 2, 4, 0, 1, 7), 3), case = c("i", "j", "k"), c("u", "v"))

test_that("a list keeps each matrix's dimnames, and a vector's names", {
  slices <- list(square, diag(3), tall, labelled(diag(2), NULL, c("p", "q")))
  expect_identical(as_host(gpu_batch(slices)), slices)
  expect_identical(as_host(gpu_batch(slices)[c(3, 1)]), slices[c(3, 1)])
  expect_identical(as_host(gpu_batch(slices)[[3L]]), tall)
  vectors <- list(c(a = 1, b = 2), array(3, 1, list(k = "c")))
  expect_identical(as_host(gpu_batch(vectors)), lapply(vectors, as.matrix))
  expect_identical(as_host(gpu_batch(list(as_gpu(vectors[[1L]])))), list(as.matrix(vectors[[1L]])))
})

test_that("each slice of a result has the dimnames that base R gives it", {
  check <- function(f, base, slices) {
    expect_equal(as_host(f(slices)), lapply(slices, base))
    for (m in slices) {
      result <- as_host(f(array(
        m, c(dim(m), 2L), if (!is.null(dimnames(m))) c(dimnames(m), list(NULL))
      )))
      expect_equal(result[, , 2L], base(m))
    }
  }
  upper_factor <- function(m) qr.R(qr(m))
  check(batch_chol, chol, list(square, diag(3)))
  check(batch_solve, solve, list(square, diag(3)))
  check(function(a) batch_solve(a, a), function(m) solve(m, m), list(square, diag(3)))
  check(batch_crossprod, crossprod, list(square, tall))
  check(batch_tcrossprod, tcrossprod, list(square, tall))
  check(batch_t, t, list(square, tall))
  check(function(a) batch_qr(a)$r, upper_factor, list(square, tall, t(tall), diag(2)))
})

test_that("the slices' own names come from the first operand that has them", {
  a <- array(1, c(1, 1, 2), list(NULL, NULL, site = c("p", "q")))
  expect_identical(dimnames(batch_matmul(2, a)), dimnames(a))
  expect_named(batch_solve(list(1, 2), a), c("p", "q"))
})

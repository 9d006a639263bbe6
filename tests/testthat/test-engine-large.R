# Past the reach of 32-bit offsets. These need most of the card, so this file runs by itself.
skip_on_cran()
skip_if(!on_cuda() || gpu_info()$memory_limit < 2^36.1, "needs a GPU with 80 GB")

test_that("a GPU stores and searches more than 2^32 elements", {
  x <- gpu_eval(gpu_array(FALSE, 2^32 + 3))
  x[c(2^31 + 5, 2^32 + 2)] <- TRUE
  expect_identical(which.max(x), 2^31 + 5)
  expect_identical(as_host(gpu_seq(1, 2^32 + 3)[x]), c(2^31 + 5, 2^32 + 2))
  expect_identical(as_host(cumsum(x)[2^c(31, 32, 32) + c(4, 1, 3)]), 0:2)
  gpu_trim()
  m <- `dim<-`(x[seq_len(2^32)], c(2^16, 2^16))
  expect_identical(which.max(colSums(m)), 32769L)
  expect_identical(which.max(rowSums(m)), 5L)
  expect_identical(which.max(gpu_eval(t(m))), 4L * 65536L + 32769L)
  rm(x, m)
  gpu_trim()
})

test_that("products read more than 2^31 elements", {
  rows <- 2^28 + 7
  x <- gpu_eval(gpu_array(gpu_seq(0, 9 * rows - 1) %% 3, c(rows, 9)))
  sums <- as_host(colSums(x))
  expect_identical(as_host(crossprod(x, gpu_array(1, rows))), cbind(sums, deparse.level = 0))
  expect_identical(as_host(crossprod(x))[, 9L], as_host(colSums(x * x[, 9L])))
  expect_identical(sum(x %*% (1:9)), sum(sums * 1:9))
  rm(x)
  gpu_trim()
})

test_that("the vendor's batched routines take more than 2^31 elements", {
  set.seed(3)
  count <- 2^31 / 64^2 + 2
  square <- lapply(1:5, function(k) definite_slice(64, "float"))
  few <- as_batch(square, "float")
  many <- gpu_eval(gpu_array(few, c(64, 64, count), "float"))
  side <- as_gpu(random_slice(64, 1, "float"), "float")
  operations <- c(
    batch_chol, batch_crossprod, function(a) batch_solve(a, side),
    function(a) batch_backsolve(a, side)
  )
  for (f in operations) {
    expected <- f(few)
    expect_lt(max(abs(f(many) - c(expected))) / max(abs(expected)), batch_tolerance("float"))
    gpu_trim()
  }
  rm(many)
  gpu_trim()
})

test_that("sparse products take the sizes that cuSPARSE declines", {
  for (order in c(1e7, 1e8)) {
    places <- gpu_seq(1L, order)
    x <- gpu_sparse(i = c(places, places), j = c(places, rev(places)), x = c(places, -places) %% 5)
    v <- places %% 7
    expect_true(all((x %*% x) %*% v == x %*% (x %*% v)))
  }
  rm(x)
  gpu_trim()
})

test_that("the faults that were reported of huge arrays are absent", {
  expect_reported_cases(large = TRUE)
  gpu_trim()
})

test_that("batch_solve() matches solve() for every order and type", {
  set.seed(1)
  for_batches(function(orders, type) {
    a <- lapply(orders, regular_slice, type)
    b <- lapply(orders, random_slice, 3, type)
    expect_slices(on_batches(batch_solve, type, list(a, b)), Map(solve, a, b), type)
    expect_slices(on_batches(batch_solve, type, list(a)), lapply(a, solve), type)
  })
})

test_that("counts of 0, 1 and over 65,535 work, and so do many right-hand sides", {
  set.seed(2)
  expect_identical(dim(batch_solve(array(0, c(3, 3, 0)))), c(3L, 3L, 0L))
  expect_identical(dim(batch_solve(array(0, c(0, 0, 2)))), c(0L, 0L, 2L))
  expect_identical(as_host(batch_solve(list())), list())
  a <- regular_slice(4, "double")
  expect_identical(dim(batch_solve(a, matrix(0, 4, 0))), c(4L, 0L, 1L))
  b <- random_slice(4, 1100, "double")
  expect_slices(batch_solve(a, b), list(solve(a, b)), "double")
  scales <- seq_len(70000)
  solved <- batch_solve(outer(diag(2)[2:1, ], scales), c(1, 2))
  expect_equal(as_host(solved), array(rbind(2 / scales, 1 / scales), c(2, 1, 70000)))
  right <- list(matrix(1, 4, 0), b[, 1:2], b[, 1:5])
  expect_slices(batch_solve(a, right)[2:3], lapply(right[2:3], function(b) solve(a, b)), "double")
})

test_that("a solve needs memory only for its result", {
  a <- gpu_eval(as_gpu(outer(diag(32), 1:100)))
  b <- as_gpu(array(1, c(32, 1, 100)))
  expect_identical(counted("bytes_allocated", batch_solve(a, b)), 8 * 32 * 100)
})

test_that("names are those that solve() gives", {
  m <- matrix(c(2, 1, 1, 3), 2, dimnames = list(c("r", "s"), c("u", "v")))
  expect_identical(dimnames(batch_solve(m))[1:2], dimnames(solve(m)))
  expect_equal(
    as_host(batch_solve(list(one = m, two = unname(m)), m)),
    list(one = solve(m, m), two = solve(unname(m), m))
  )
})

test_that("a bad slice is named, or gives NA, and spoils no other", {
  set.seed(3)
  for (order in c(3, 20, 40)) {
    a <- replicate(6, regular_slice(order, "double"), simplify = FALSE)
    a[[2L]][, 2L] <- 0
    a[[3L]][2L, 1L] <- NA
    a[[5L]][, 3L] <- a[[5L]][, 1L] / 3 + a[[5L]][, 2L] / 7
    a[[6L]][1L, 1L] <- Inf
    for (b in list(NULL, rep(1, order))) {
      error <- expect_error(
        batch_solve(a, b), "slices 3, 6: non-finite; slices 2, 5: singular",
        class = "cuarray_numerical_error"
      )
      expect_identical(error$slices, c(2L, 3L, 5L, 6L))
      solved <- batch_solve(a, b, on_error = "na")
      expect_identical(
        batch_status(solved), c("ok", "singular", "non-finite", "ok", "singular", "non-finite")
      )
      expect_identical(unique(unlist(as_host(solved[-c(1, 4)]))), NA_real_)
      expect_slices(
        solved[c(1, 4)],
        lapply(a[c(1, 4)], function(m) solve(m, if (is.null(b)) diag(order) else b)), "double"
      )
    }
    expect_error(batch_solve(a[[1L]], rep(NaN, order)), "slice 1: non-finite")
  }
  expect_error(batch_solve(matrix(1:9, 3), 1:3), "singular", class = "cuarray_numerical_error")
  expect_error(batch_solve(array(0, c(1, 1, 30))), "10 and 20 more")
  expect_error(
    batch_solve(diag(2), on_error = "skip"), "'on_error'", class = "cuarray_argument_error"
  )
  expect_error(batch_solve(matrix(1:6, 2)), "2 and 3", class = "cuarray_shape_error")
})

test_that("an ill-conditioned slice is solved or refused as by solve()", {
  hilbert <- function(order) 1 / (outer(seq_len(order), seq_len(order), "+") - 1)
  slices <- c(
    lapply(c(8, 10, 11, 13, 16), hilbert),
    list(diag(c(1, 1e-15)), diag(c(1, 1e-17)), diag(2) * 1e-300)
  )
  solvable <- vapply(slices, function(m) !inherits(try(solve(m), silent = TRUE), "try-error"), NA)
  ones <- lapply(slices, function(m) rep(1, nrow(m)))
  expect_identical(batch_status(batch_solve(slices, on_error = "na")) == "ok", solvable)
  expect_identical(batch_status(batch_solve(slices, ones, "na")) == "ok", solvable)
})

test_that("a few large slices are solved one at a time", {
  set.seed(4)
  a <- replicate(2, regular_slice(100, "double"), simplify = FALSE)
  expect_slices(on_batches(batch_solve, "double", list(a)), lapply(a, solve), "double")
  a[[2L]][, 1L] <- 0
  expect_identical(batch_status(batch_solve(a, 1:100, "na")), c("ok", "singular"))
})

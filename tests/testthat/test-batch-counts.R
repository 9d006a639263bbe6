# Large batches get kernels of their own, and more blocks than some of a grid's dimensions hold.

# A batch that repeats five slices must repeat their results, which other tests compare with R's.
expect_repeated <- function(f, type, ...) {
  few <- lapply(list(...), as_batch, type)
  many <- lapply(few, function(a) gpu_array(a, c(dim(a)[1:2], 66000), type))
  parts <- function(result) if (is.list(result)) result else list(result)
  Map(
    function(actual, expected) {
      error <- max(Mod(actual - c(expected))) / max(Mod(expected))
      testthat::expect_lt(error, batch_tolerance(type))
    },
    parts(do.call(f, many)),
    parts(do.call(f, few))
  )
}

five <- function(make, ...) lapply(1:5, function(k) make(...))

test_that("every operation takes more than 65,535 small slices", {
  set.seed(1)
  for (type in c("double", "cfloat")) {
    square <- five(definite_slice, 3, type)
    tall <- five(random_slice, 7, 3, type)
    for (f in c(batch_chol, batch_lu, batch_det, batch_solve, batch_eigen)) {
      expect_repeated(f, type, square)
    }
    for (f in c(batch_qr, batch_svd, batch_crossprod)) {
      expect_repeated(f, type, tall)
    }
    expect_repeated(batch_lstsq, type, tall, five(random_slice, 7, 2, type))
    band <- five(function() random_slice(3, 3, type) + c(0, 9, 0))
    expect_repeated(function(a, b) batch_band_solve(a, b, 1, 1), type, band, square)
  }
})

test_that("the vendor's routines take more than 65,535 slices", {
  skip_if_not(on_cuda(), "the CPU back end has one route for all orders")
  skip_if(gpu_info()$memory_limit < 2^34, "needs 16 GiB of GPU memory")
  set.seed(2)
  square <- five(definite_slice, 33, "double")
  for (f in c(batch_chol, batch_lu, batch_det, batch_solve, function(a) batch_eigen(a, TRUE))) {
    expect_repeated(f, "double", square)
  }
  for (f in c(batch_matmul, batch_backsolve, batch_chol_solve)) {
    expect_repeated(f, "double", square, five(random_slice, 33, 2, "double"))
  }
})

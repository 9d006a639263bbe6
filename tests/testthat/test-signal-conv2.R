# The definition, one sum at a time.
conv2_by_sums <- function(x, kernel, flip = TRUE, stride = 1) {
  stride <- rep_len(stride, 2L)
  direction <- if (flip) -1 else 1
  sum_at <- function(i, j) {
    rows <- i + direction * (seq_len(nrow(kernel)) - nrow(kernel) %/% 2 - 1)
    columns <- j + direction * (seq_len(ncol(kernel)) - ncol(kernel) %/% 2 - 1)
    down <- rows >= 1 & rows <= nrow(x)
    across <- columns >= 1 & columns <= ncol(x)
    sum(1 * x[rows[down], columns[across]] * kernel[down, across])
  }
  outer(seq(1, nrow(x), stride[[1L]]), seq(1, ncol(x), stride[[2L]]), Vectorize(sum_at))
}

expect_conv2 <- function(x, kernel, ..., tolerance = 1e-12) {
  downloads <- counted("downloads", actual <- gpu_eval(gpu_conv2(as_gpu(x), kernel, ...)))
  testthat::expect_identical(downloads, 0)
  testthat::expect_null(difference(
    as_host(actual), conv2_by_sums(x, kernel, ...), tolerance, TRUE, TRUE
  ))
}

test_that("an impulse gives the kernel back, turned round unless it is flipped", {
  impulse <- matrix(c(0, 0, 0, 0, 1, 0, 0, 0, 0), 3)
  kernel <- matrix(as.double(1:9), 3)
  expect_identical(as_host(gpu_conv2(impulse, kernel)), kernel)
  expect_identical(as_host(gpu_conv2(impulse, kernel, flip = FALSE)), kernel[3:1, 3:1])
  expect_equal(
    as_host(gpu_conv2(Nile[1:20], 1:5))[3:18], stats::filter(Nile[1:20], 1:5)[3:18], tolerance = 0
  )
})

test_that("kernels of any shape work at any stride", {
  set.seed(1)
  x <- random_array(c(13, 41))
  for (extents in list(c(1, 1), c(3, 3), c(2, 4), c(5, 1), c(1, 8), c(3, 17), c(30, 50))) {
    for (stride in list(1, 2, c(3, 1), c(1, 100))) {
      expect_conv2(x, random_array(extents), stride = stride)
      expect_conv2(x, random_array(extents), flip = FALSE, stride = stride)
    }
  }
  expect_conv2(volcano, matrix(c(1L, 2L, 1L, 0L, 0L, 0L, -1L, -2L, -1L), 3), tolerance = 0)
})

test_that("large kernels give the same sums", {
  set.seed(2)
  x <- random_array(c(23, 18))
  expect_conv2(x, random_array(c(65, 70)))
  expect_conv2(x, random_array(c(96, 91), "complex"), flip = FALSE, stride = c(1, 2))
  expect_conv2(matrix(random_values(50)), matrix(random_values(5000)))
  expect_conv2(abs(x) * 1e306, matrix(1e-3, 65, 65))
})

test_that("a value that is not finite reaches only the sums that it is in", {
  set.seed(3)
  x <- replace(random_array(c(9, 90)), c(1, 100, 809), c(NA, Inf, NaN))
  expect_conv2(x, random_array(c(3, 3)))
  expect_conv2(x, random_array(c(150, 29)))
  expect_conv2(random_array(c(9, 30)), replace(random_array(c(3, 3)), 1, Inf))
  expect_conv2(random_array(c(9, 30), "integer", missing = 0.02), random_array(c(3, 2), "logical"))
})

test_that("types, labels and empty operands carry through", {
  set.seed(4)
  x <- random_array(c(6, 20))
  kernel <- random_array(c(3, 3))
  expect_conv2(x + 1i * x^2, kernel)
  expect_conv2(x + 1i * x^2, kernel - 2i)
  single <- gpu_conv2(as_gpu(x, "float"), as_gpu(kernel, "float"))
  expect_identical(gpu_type(single), "float")
  expect_equal(as_host(single), conv2_by_sums(x, kernel), tolerance = 1e-5)
  expect_identical(
    as_host(gpu_conv2(mtcars, 1, stride = 2)), as.matrix(mtcars)[1:16 * 2 - 1, 1:6 * 2 - 1]
  )
  expect_identical(as_host(gpu_conv2(creategpu(x, 6, 20), 2L)), 2 * x)
  expect_identical(as_host(gpu_conv2(matrix(0, 0, 3), kernel)), matrix(0, 0, 3))
  expect_identical(as_host(gpu_conv2(x, matrix(0, 0, 0))), 0 * abs(x))
})

test_that("bad arguments are named", {
  for (stride in list(0, 1.5, NA, 1:3, "1", numeric())) {
    expect_error(gpu_conv2(volcano, 1, stride = stride), "stride", class = "cuarray_argument_error")
  }
  expect_error(gpu_conv2(volcano, 1, flip = NA), "flip", class = "cuarray_argument_error")
  expect_error(gpu_conv2(volcano, "a"), "kernel", class = "cuarray_argument_error")
  expect_error(gpu_conv2(iris3, 1), "'x' must be a matrix", class = "cuarray_shape_error")
})

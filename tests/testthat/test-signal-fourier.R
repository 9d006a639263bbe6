# A transform's rounding error is relative to the whole result, not to each element.
expect_transforms_like_base <- function(code, data, ...) {
  expect_like_base(code, data, tolerance = 1e-11, absolute = TRUE, nan_is_na = TRUE, ...)
}

both_ways <- expression(fft(x), fft(x, inverse = TRUE))

test_that("fft takes every length", {
  set.seed(1)
  for (count in c(0:9, 12, 49, 61, 64, 67, 127, 134, 210, 1009, 1024)) {
    expect_transforms_like_base(both_ways, list(x = random_values(count, "complex")))
  }
})

test_that("fft is accurate at long lengths, with and without large factors", {
  for (count in c(2^16, 3^10, 65537, 100003)) {
    x <- gpu_array(0, count)
    x[778] <- 1
    turns <- (777 * (seq_len(count) - 1)) %% count / count
    exact <- complex(real = cospi(2 * turns), imaginary = -sinpi(2 * turns))
    expect_lt(max(Mod(as_host(fft(x)) - exact)), 1e-14)
  }
})

test_that("fft keeps attributes, and takes every type and any number of dimensions", {
  set.seed(2)
  for (x in assorted_shapes()) {
    expect_transforms_like_base(both_ways, list(x = x))
  }
  shapes <- list(
    c(6, 67), c(1, 5, 1, 4), c(3, 4, 5), c(2, 3, 4, 5), c(2, 3, 2, 2, 3, 2, 5), c(200, 180)
  )
  for (extents in shapes) {
    expect_transforms_like_base(both_ways, list(x = random_array(extents, named = TRUE)))
  }
  for (type in c("logical", "integer", "double", "complex")) {
    expect_transforms_like_base(
      expression(fft(x), fft(t(x)), fft(x * 2L), fft(x[, 2]), fft(x, NA), fft(x, 1), fft(x, NULL)),
      list(x = random_array(c(5, 4), type))
    )
  }
})

test_that("a transform leaves its operand as it was", {
  z <- random_array(c(64, 30), "complex")
  x <- as_gpu(z)
  gpu_eval(list(fft(x), mvfft(x), fft(c(x), inverse = TRUE)))
  expect_identical(as_host(x), z)
})

test_that("mvfft transforms each column", {
  set.seed(3)
  for (extents in list(c(8, 3), c(67, 5), c(1, 4), c(5, 1), c(3, 0), c(0, 3), c(12, 3001))) {
    expect_transforms_like_base(
      expression(mvfft(x), mvfft(x, inverse = TRUE)),
      list(x = random_array(extents, named = all(extents > 0)))
    )
  }
  expect_error(mvfft(as_gpu(1:4)), "multivariate", class = "cuarray_shape_error")
  expect_error(mvfft(gpu_array(0, c(2, 2, 2))), class = "cuarray_shape_error")
  m <- matrix(c(1, 2, 3, 4, NA, 6), 3)
  expect_identical(is.na(as_host(mvfft(as_gpu(m)))), is.na(mvfft(m)))
})

test_that("missing and infinite values reach every result", {
  for (count in c(4, 6, 67)) {
    x <- as.double(seq_len(count))
    expect_true(all(is.na(fft(as_gpu(replace(x, 2, NA))))))
    expect_false(any(is.finite(fft(as_gpu(replace(x, 2, Inf))))))
    expect_true(all(is.na(convolve(as_gpu(replace(x, 2, NA)), 1:2, type = "open"))))
  }
})

test_that("floats give floats, and buffers are operands", {
  set.seed(4)
  x <- random_array(c(12, 67))
  single <- as_gpu(x, "float")
  for (f in list(fft, mvfft)) {
    expect_identical(gpu_type(f(single)), "cfloat")
    expect_equal(as_host(f(single)), f(x), tolerance = 1e-5)
    expect_equal(as_host(f(creategpu(x, 12, 67))), f(x), tolerance = 1e-13)
  }
  open <- convolve(single[, 1], single[1:3, 2], type = "open")
  expect_identical(gpu_type(open), "float")
  expect_equal(as_host(open), convolve(x[, 1], x[1:3, 2], type = "open"), tolerance = 1e-5)
  expect_identical(gpu_type(convolve(single, x)), "double")
})

test_that("convolve has base R's types, names and edge cases", {
  set.seed(5)
  operands <- list(
    empty = numeric(), one = 2, pair = c(p = 1L, q = 5L), logical = c(TRUE, FALSE, TRUE, TRUE),
    complex = random_values(4, "complex"), named = c(a = 1, b = 10, c = 100, d = 3),
    matrix = random_array(c(2, 2), named = TRUE), long = random_values(67)
  )
  calls <- lapply(c("circular", "open", "f"), function(type) {
    list(bquote(convolve(x, y, type = .(type))), bquote(convolve(x, y, FALSE, .(type))))
  })
  for (x in operands) {
    for (y in operands) {
      expect_transforms_like_base(unlist(calls), list(x = x, y = y))
    }
  }
  for (moved in c("x", "y")) {
    expect_transforms_like_base(
      c(unlist(calls), quote(convolve(x, y)), quote(convolve(x, y, type = "wide"))),
      list(x = c(1, 2, 3), y = c(0, 1, 0.5)), moved = moved
    )
  }
  expect_error(convolve(as_gpu(1:4), 1:4, NA), "conj", class = "cuarray_argument_error")
  expect_equal(convolve(as_gpu(1:4), ts(4:1)), convolve(1:4, ts(4:1)))
})

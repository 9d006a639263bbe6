running <- expression(cumsum(x), cumprod(x), cummax(x), cummin(x))

test_that("running values follow R for every type and shape", {
  set.seed(1)
  samples <- c(
    assorted_shapes(), lapply(names(special_values), random_values, count = 40L),
    list(c(a = 2, b = 1, c = NA, d = 5), c(1, NaN, 2), c(2L, NA, 1L), c(TRUE, NA), complex()),
    list(c(1, Inf, 2, -Inf, 3), c(0, 2, Inf, 1), c(1i, NA, 2), integer(), logical())
  )
  for (x in samples) {
    expect_like_base(running, list(x = x), tolerance = 1e-14)
  }
  expect_like_base(running, list(x = c(1, NA, NaN, 2)))
  expect_like_base(running, list(x = c(1, NaN, NA, 2)), nan_is_na = TRUE)
  expect_like_base(expression(1 / cummax(x), 1 / cummin(x)), list(x = c(0, -0, 0, -0)))
  expect_floats_like_base(running, c(round(rnorm(20) * 8) / 8 + 3, NA, 1), TRUE, 1e-7)
})

test_that("an integer sum is NA from its first overflow", {
  most <- .Machine$integer.max
  for (x in list(
    c(most, 1L, -5L), c(-most, -1L, 5L), c(most, -most, -most), rep(c(9e4L, -1L), 3e4)
  )) {
    expect_like_base(quote(cumsum(x)), list(x = x))
  }
})

test_that("they are right for every way in which the work is split", {
  set.seed(2)
  for (count in c(23, 5887, 5888, 5889, 7937, 32 * 5888, 32 * 5888 + 1, 1e6)) {
    x <- round(rnorm(count) * 99)
    expect_like_base(running[-2L], list(x = x))
    expect_like_base(running[-2L], list(x = replace(as.integer(x), count - 9, NA)))
    expect_like_base(quote(cumsum(x)), list(x = x + rev(x) * 1i))
    expect_like_base(quote(cumprod(x)), list(x = 1 + x / 1e6), tolerance = 1e-15)
    expect_like_base(quote(cumprod(x)), list(x = exp(x * 1i)), tolerance = 1e-11)
  }
  count <- 1200 * 5888 + 5
  expect_true(all(cumsum(gpu_array(1, count)) == gpu_seq(1, count)))
})

test_that("they have the accuracy and range of R's long doubles, and repeat", {
  set.seed(3)
  x <- runif(2e5)
  expect_like_base(quote(cumsum(x)), list(x = x), tolerance = 3e-16)
  expect_like_base(quote(cumsum(x)), list(x = c(1e308, 1e308, -1e308)))
  expect_like_base(quote(cumprod(x)), list(x = c(1e200, 1e200, 1e-200)), tolerance = 3e-16)
  expect_like_base(quote(cumprod(x)), list(x = c(1e-200, 1e-200, 1e300)), tolerance = 3e-16)
  x <- as_gpu(rnorm(2e5) * 10^runif(2e5, -20, 20))
  expect_length(unique(replicate(5, as_host(cumsum(x)), simplify = FALSE)), 1L)
})

test_that("diff follows R", {
  set.seed(4)
  code <- expression(diff(x), diff(x, 2), diff(x, differences = 2), diff(x, 2, 3), diff(x, 9))
  samples <- c(assorted_shapes(), special_values, list(random_array(c(9, 3), named = TRUE)))
  for (x in samples) {
    expect_like_base(code, list(x = x), nan_is_na = TRUE)
  }
  expect_error(diff(as_gpu(1:3), 0), "'lag' and 'differences'", class = "cuarray_argument_error")
})

test_that("a product that leaves the range of R's long doubles does not come back", {
  up <- rep(-1e300, 17)
  down <- rep(1e-300, 17)
  series <- list(
    c(up, down), c(down, up), c(up, down, down, down), c(up, 0, 2), c(down, Inf), c(0, up),
    c(up[-1L], down[-1L]), c(up, NA, down), c(a = 2, b = 0), c(1:2000, 0L)
  )
  for (x in series) {
    expect_like_base(quote(cumprod(x)), list(x = x), tolerance = 1e-14)
  }
  x <- cbind(c(up, down), c(down, up), 2)
  expect_like_base(quote(apply(x, 2, cumprod)), list(x = x), tolerance = 1e-14)
  floats <- as_gpu(rep(c(2^100, 2^-100), each = 200), "float")
  expect_identical(gpu_type(cumprod(floats)), "float")
  expect_identical(cumprod(floats)[[400L]], cumprod(as_host(floats))[[400L]])
})

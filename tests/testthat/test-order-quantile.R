test_that("medians and trimmed means follow R", {
  set.seed(1)
  for (x in c(ordering_samples(), list(c(1e308, 1e308), 1:2, c(TRUE, FALSE), c(-Inf, Inf)))) {
    expect_like_base(expression(median(x), median(x, na.rm = TRUE)), list(x = x))
    expect_like_base(
      expression(mean(x, 0.2), mean(x, 0.2, na.rm = TRUE), mean(x, 0.5, na.rm = TRUE)), list(x = x),
      tolerance = 1e-15, absolute = TRUE
    )
  }
  expect_floats_like_base(
    expression(median(x, TRUE), quantile(x, na.rm = TRUE), median(x)), float_sample()
  )
})

test_that("every type of quantile follows R", {
  set.seed(2)
  probs <- c(seq(0, 1, 0.01), 1:6 / 7, 0.1 * 3, 1 - 1e-16, 1:9 / 20 * (1 - 2^-51), NA)
  samples <- c(
    lapply(c(1, 2, 7, 10, 100, 350), rnorm),
    list(1:5, c(TRUE, FALSE, TRUE), c(-Inf, 1, 1, Inf), rep(0.1, 9), integer(), c(2L, NA, 9L))
  )
  code <- expression(quantile(x, p, TRUE, type = k), quantile(x, type = k))
  for (x in samples) {
    for (k in 1:9) {
      expect_like_base(code, list(x = x, p = probs, k = k), moved = "x")
    }
  }
  code <- expression(
    quantile(x, 0.3, names = FALSE), quantile(x, numeric()), quantile(x, 2), quantile(x, NA),
    quantile(x, 1 / 3, digits = 3)
  )
  expect_like_base(code, list(x = c(a = 3, b = 1, c = 2)))
})

test_that("selection is exact for any distribution", {
  set.seed(3)
  count <- 2^17 + 1
  code <- expression(
    median(x, TRUE), quantile(x, c(0, 0.001, 0.5, 0.501, 0.9, 1), TRUE),
    quantile(x, 0:50 / 50, TRUE)
  )
  # The last of these has its smallest values just where the sample is taken.
  sampled <- floor((seq_len(count %/% 16) * 0.6180339887498949) %% 1 * count) + 1
  samples <- list(
    rnorm(count), sort(rexp(count)), rep(2, count), rpois(count, 1), runif(count) < 0.5,
    random_values(count, missing = 0.3), c(rep(NA, count), 1, 2), c(rep(Inf, count), rnorm(count)),
    pmax(rnorm(count), 0), replace(runif(count), sampled, -runif(length(sampled)))
  )
  for (x in samples) {
    expect_like_base(code, list(x = x))
  }
  expect_floats_like_base(code, round(rnorm(count) * 4096) / 4096)
})

test_that("a median needs no room for a sorted copy", {
  x <- as_gpu(withr::with_seed(4, rnorm(1e6)))
  expect_lt(counted("bytes_allocated", median(x)), 8e6 * 0.6)
})

test_that("a quantile has the sign of the zeros, if they have one sign", {
  for (sign in c(-1, 1)) {
    expect_like_base(
      expression(1 / median(x), 1 / median(x[-1]), 1 / quantile(x, c(0, 0.5, 0.6))),
      list(x = c(3, 0, 0, -1, 0) * sign)
    )
  }
})

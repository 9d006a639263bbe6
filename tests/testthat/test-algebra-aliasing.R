# Raw cubics whose last remainder is near qr()'s tolerance.
cubic <- function(rows, first, last) outer(runif(rows, first, last), 0:3, `^`)

test_that("R decides which columns are aliased where its own rounding does", {
  set.seed(1)
  for (last in seq(2024, 2032, 0.5)) {
    x <- cubic(2e4, 1990, last)
    y <- rnorm(nrow(x))
    expect_identical(qr(as_gpu(x))$rank, qr(x)$rank)
    expect_identical(lm.fit(as_gpu(x), y)$rank, lm.fit(x, y)$rank)
  }
  x <- as_gpu(cubic(2e4, 1990, 2020))
  withr::local_options(cuarray.fallback = "error")
  expect_error(qr(x), "`qr`", class = "cuarray_fallback_error")
})

test_that("with_gpu() leaves such a fit to R at any size", {
  set.seed(2)
  x <- cbind(cubic(6e5, 1990, 2025), matrix(rnorm(6e5 * 12), 6e5))
  y <- rnorm(nrow(x))
  expect_identical(with_gpu(lm.fit(x, y)$coefficients), lm.fit(x, y)$coefficients)
})

test_that("columns that are plainly aliased, or plainly not, stay on the device", {
  set.seed(3)
  group <- sample(5L, 2e4, TRUE)
  time <- 1.7e9 + runif(2e4) * 1e6
  designs <- list(
    cbind(1, outer(group, 1:5, `==`), 0, rnorm(2e4)), cbind(1, time, time / 60, group),
    cubic(2e4, 0, 30), cubic(2e4, 1800, 2020), matrix(rnorm(60), 3)[, c(1, 1:20)]
  )
  for (x in designs) {
    expect_like_base(expression(qr(x)$rank, qr(x)$pivot, qr(x, 1e-11)$rank), list(x = x))
  }
})

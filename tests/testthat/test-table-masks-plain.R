test_that("any number may be on the device, with R's recycling and attributes", {
  shapes <- assorted_shapes()
  for (first in shapes) {
    for (second in shapes) {
      data <- list(a = first, b = second)
      expect_like_base(alist(dnorm(a, b), dnorm(1, a, b), lbeta(a, b)), data, tolerance = 1e-12)
    }
  }
  data <- list(y = c(0L, 1L, NA, 1L), p = c(u = 0.2, v = 0.9), hit = c(TRUE, FALSE))
  for (moved in names(data)) {
    expect_like_base(
      alist(dbinom(y, 1, p), dbinom(prob = p, size = 1L, x = hit, log = TRUE)), data, moved = moved,
      tolerance = 1e-12
    )
  }
})

test_that("arguments are matched and checked as R does", {
  data <- list(x = c(0.5, 2), r = c(a = 2, b = 3), none = numeric())
  expect_like_base(
    alist(
      dgamma(x, 2, r), dgamma(x, 2, scale = r), dgamma(1, shape = 2, rate = r), dgamma(x, 2),
      dgamma(none, 2, scale = r), besselK(none, 1, TRUE), dnorm(x, log = NA), dnorm(x, log = 1:0),
      pnorm(x, lower = FALSE, log = TRUE), dnorm(x, "a"), dnorm(x + 1i), dnorm(x, NULL),
      dnorm(none, 1i), dnorm(x, factor(1)), dgamma(x, 2, rate = 2, scale = 3), beta(x, list(1))
    ),
    data,
    tolerance = 1e-12,
    on_device = FALSE
  )
  x <- as_gpu(data$x)
  expect_error(dnorm(x, "a"), "Non-numeric argument", class = "cuarray_argument_error")
  expect_identical(counted("downloads", dgamma(x, 2, rate = x) + dgamma(x, 2, scale = x)), 0)
})

test_that("ncp and other classes go through the host", {
  data <- list(x = c(0.1, 0.5, 0.7, 0.8, 0.9))
  expect_like_base(
    alist(pt(x, 3, 1), dchisq(x, 2, ncp = 0), qbeta(x, 2, 3, ncp = x), dnorm(ts(1:5), x)), data,
    on_device = FALSE
  )
  withr::local_options(cuarray.fallback = "error")
  expect_error(pt(as_gpu(data$x), 3, ncp = 1), "`pt`", class = "cuarray_fallback_error")
})

test_that("plain data gets R's own functions", {
  expect_identical(dnorm(ts(1:3), log = TRUE), stats::dnorm(ts(1:3), log = TRUE))
  expect_identical(qchisq(1e-20, 3), stats::qchisq(1e-20, 3))
  expect_identical(pgamma(1, 2, 3, lower.tail = FALSE), stats::pgamma(1, 2, 3, lower.tail = FALSE))
  expect_identical(pt(1, 3, ncp = 2), stats::pt(1, 3, ncp = 2))
  expect_identical(expect_no_warning(dgamma(1, 2, scale = 3)), stats::dgamma(1, 2, scale = 3))
  expect_identical(dgamma(table(1), 2, scale = 3), stats::dgamma(table(1), 2, scale = 3))
  for (distribution in names(distribution_arguments)) {
    for (code in unlist(lapply(c("d", "p", "q"), distribution_calls, distribution))) {
      data <- list(x = c(-1, 0.2, 1), a = if (distribution == "unif") 0 else 2, b = 0.5)
      expect_identical(
        suppressWarnings(eval(code, data)), suppressWarnings(eval(code, data, asNamespace("stats")))
      )
    }
  }
  expect_error(dgamma(1, 2, 2, 3), "not both")
})

test_that("a likelihood is one kernel, floats give floats, and a buffer is an operand", {
  x <- gpu_eval(as_gpu(faithful$eruptions))
  expect_identical(counted("launches", terms <- dnorm(x, 3, 2, log = TRUE) + dexp(x, 2)), 0)
  expect_identical(counted("launches", total <- sum(terms)), counted("launches", sum(x)))
  expect_equal(
    total, sum(dnorm(faithful$eruptions, 3, 2, log = TRUE) + dexp(faithful$eruptions, 2))
  )

  single <- dnorm(as_gpu(c(2^24, NA), "float"), mean = 2^24 + 1)
  expect_identical(gpu_type(single), "float")
  expect_null(difference(as_host(single), c(dnorm(1), NA), tolerance = 1e-7))
  expect_identical(gpu_type(dnorm(single, as_gpu(1))), "double")

  buffer <- creategpu(c(1, 2, 3, 4), nrow = 2, ncol = 2)
  expect_equal(as_host(dgamma(1, 2, rate = buffer)), dgamma(1, 2, rate = matrix(1:4, 2)))
  expect_equal(as_host(dnorm(buffer)), dnorm(matrix(1:4, 2)))
})

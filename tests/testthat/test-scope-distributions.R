set.seed(3)
data <- list(u = runif(400), counts = round(runif(400, 1, 40)))

# Calls in which R's own value is not the accurate one.
inexact_calls <- expression(
  qbinom(u, 6040, 0.999), qbinom(u, prob = c(0.5, 0.995), size = 5000, lower.tail = FALSE),
  qbinom(pbinom(6040 - counts, 6040, 0.999), 6040, 0.999), qpois(1 - u * 1e-15, 1e7),
  qnbinom(1 - u * 1e-15, 0.3, mu = 300), qhyper(1 - u * 1e-13, 500, 700, 300),
  qf(u^8, 1, 10), qf(log(u), 0.02, 30, log.p = TRUE), qt(u * 1e-9, 0.3, lower.tail = FALSE),
  qt(u * 1e-250, 1.5), qgamma(1 - u * 1e-13, 1.2), qchisq(-u * 1e-13, 2.5, log.p = TRUE),
  qbeta(u * 1e-75, 1.1e8, 4.3), pbeta(0.92 + u / 100, 9000, 30.5), pf(0.03 + u / 100, 18000, 61),
  pbinom(counts, 9000, 0.08, log.p = TRUE), dbeta(1 - u * 1e-7, 9123456700, 30.3),
  pnbinom(8500 + 20 * counts, 30.5, 0.08, lower.tail = FALSE), df(u * 100, 9e9, 3),
  dbinom(9e11 - counts, 9e11, 1 - 1e-11), choose(u, 6e11), lchoose(u, 6e11),
  besselJ(u, -13 + 1e-11), dgamma(u * 1e-320, 0.79, scale = 700), dchisq(u * 1e-320, 0.3),
  df(u * 1e-320, 0.7, 4000)
)

test_that("where R's distribution functions lose digits, each element is still R's", {
  withr::local_options(cuarray.min_size = 50)
  for (call in inexact_calls) {
    expected <- observed(call, data)$result$value
    actual <- observed(bquote(with_gpu(.(call))), data)$result$value
    agrees <- actual == expected | abs(actual - expected) <= 1e-8 * abs(expected)
    expect_true(all(agrees | (is.nan(actual) & is.nan(expected))), label = deparse1(call))
  }
  expect_same_in_scope(
    expression(
      dgamma(1e10 + u * 3e6, 1e10), dchisq(2e10 + u * 6e6, 2e10), dpois(1e10 + counts * 7e4, 1e10),
      dnbinom(1e10 + counts * 1e8, 5, mu = 1e10)
    ),
    data,
    tolerance = 0
  )
})

test_that("a quantile of a count is R's where the probability is exactly at a jump", {
  expect_same_in_scope(
    expression(
      qbinom(0.5, n, 0.5), qbinom(log(0.5), n, 0.5, FALSE, TRUE),
      qbinom(pbinom(n %/% 2, n, 0.5), n, 0.5), qnbinom(log(0.5), n, 0.5, log.p = TRUE),
      qnbinom(log(0.5), n, mu = n, log.p = TRUE), qhyper(0.5, 3 * n, 3 * n, n),
      qhyper(log(0.1), 1, 10 * n - 1, n, lower.tail = FALSE, log.p = TRUE),
      qhyper(0.9, 1, 10 * n - 1, n), sapply(n, function(size) qbinom(0.5, size, 0.5))
    ),
    list(n = as.double(1:2000)),
    on_device = FALSE, tolerance = 0
  )
})

test_that("only those elements are left to R, and the result keeps its attributes", {
  data$p <- matrix(c(1e-9, NA, 0.5 + data$u[-(1:2)] / 3), 20, dimnames = list(letters[1:20], NULL))
  data$sizes <- c(a = 10L, b = 6040L, c = NA, d = 70L)
  expect_same_in_scope(expression(sum(qf(p, 1, 10), na.rm = TRUE)), data, stays = TRUE)
  expect_same_in_scope(
    expression(
      qf(p, 1, 10), qbinom(p, sizes, 0.999), qbinom(0.1, rep(sizes, 50), 0.999),
      qbinom(u, c(10, 6040, 20), 0.999), qbinom(p, array(6040, c(2, 10, 20)), 0.999)
    ),
    data,
    on_device = FALSE
  )
})

test_that("a mapped function gives R's values in those ranges, and runs on the device outside", {
  data$sizes <- rep(c(10, 6040), each = 200)
  quantile_of <- function(p, size) qbinom(p, size, 0.999)
  environment(quantile_of) <- globalenv()
  data$quantile_of <- quantile_of
  # A record from outside with_gpu() has no guard for the range.
  apply(as_gpu(cbind(data$u, data$sizes)), 1, function(row) quantile_of(row[1], row[2]))
  expect_same_in_scope(
    expression(
      sapply(u, function(p) quantile_of(p, 6040)),
      apply(cbind(u, sizes), 1, function(row) quantile_of(row[1], row[2]))
    ),
    data,
    on_device = FALSE, tolerance = 0
  )
  expect_same_in_scope(
    expression(sum(sapply(u, function(x) pf(x, 3, 10) + dpois(2, x)))), data,
    stays = TRUE
  )
})

test_that("a gradient inside with_gpu() is taken in those ranges too", {
  gradient <- gpu_gradient(function(mean) sum(dpois(c(2e7, 3e7), mean, log = TRUE)))
  expect_equal(with_gpu(gradient(2e7))$gradient, 5e7 / 2e7 - 2)
})

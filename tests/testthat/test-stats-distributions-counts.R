test_that("the negative binomial's tails and quantiles are R's, by its mean", {
  parameters <- combinations(a = c(0.02, 1, 7.5, 2e4, Inf), b = c(1e-6, 0.3, 16, 900))
  tails <- calls_with_flags("pnbinom", alist(x, a, mu = b))
  quantiles <- calls_with_flags("qnbinom", alist(x, a, mu = b), log = FALSE)
  beside <- function(x) c(list(x = rep(x, each = 20L)), lapply(parameters, rep, length(x)))
  expect_distribution(tails, beside(c(0, 1, 2.5, 60, 300, 1000)))
  # R's own tail is far out here, so its densities are summed.
  terms <- dnbinom(0:17, 2e4, mu = 900, log = TRUE)
  expect_equal(
    as_host(pnbinom(as_gpu(17), 2e4, mu = 900, log.p = TRUE)),
    terms[[18L]] + log(sum(exp(terms - terms[[18L]]))), tolerance = 1e-12
  )
  expect_distribution(quantiles, beside(c(1e-20, 0.003, 0.3, 0.62, 0.9999)), tolerance = 0)
  edges <- c(NA, NaN, -1, 0, 0.4, 1, 3)
  expect_distribution(c(tails, quantiles), combinations(x = edges, a = c(edges, Inf), b = edges))
})

hypergeometric_calls <- function(prefix, ...) {
  calls_with_flags(paste0(prefix, "hyper"), lapply(c("x", "m", "n", "k"), as.name), ...)
}

test_that("the hypergeometric distribution is R's", {
  small <- combinations(x = -1:9, m = c(0, 1, 6), n = c(0, 3, 8), k = c(0, 1, 5, 9, 14))
  genes <- combinations(x = c(0, 1, 7, 40, 150, 290), m = c(40, 300), n = 2e4, k = c(500, 1.9e4))
  genome <- combinations(x = c(0, 9e3, 1e4, 10500), m = 1e6, n = 3e9, k = 3e7)
  for (data in list(small, genes, genome)) {
    expect_distribution(c(hypergeometric_calls("p"), hypergeometric_calls("d", log = FALSE)), data)
    expect_distribution(hypergeometric_calls("d", log = TRUE), data, floor = 1)
    data$x <- rep_len(c(0, 0.003, 0.31, 0.62, 1e-7, 0.9999, 1), length(data$x))
    expect_distribution(hypergeometric_calls("q", log = FALSE), data, tolerance = 0)
  }
  # With so many balls R's own sum drifts, and its distribution function tells.
  count <- as_host(qhyper(as_gpu(1e-7), 1e6, 3e9, 3e7, lower.tail = FALSE))
  expect_identical(phyper(count - 1:0, 1e6, 3e9, 3e7, lower.tail = FALSE) > 1e-7, c(TRUE, FALSE))
  edges <- c(NA, NaN, -1, 0, 0.4, 3)
  odd <- combinations(x = c(edges, Inf), m = edges, n = c(edges, 7), k = c(edges, Inf))
  for (prefix in c("d", "p", "q")) {
    expect_distribution(hypergeometric_calls(prefix), odd, floor = 1)
  }
  expect_like_base(
    expression(phyper(x, 10L, n, 1:3), phyper(2, 10, 7, x, lower.tail = FALSE)),
    list(x = c(a = 1L, b = 2L, c = 3L), n = matrix(5:10, 2L)), tolerance = 1e-10
  )
})

test_that("kernels and maps have these distributions", {
  f <- function(k) {
    phyper(k, 30, 70 + k, 20) + qhyper(0.3, 30, 70, k) + pnbinom(k, 2, mu = 3) + dgeom(k, 0.2) +
      qnbinom(0.4, k + 1, 0.3) + pf(k, 3, 9) + qcauchy(0.7, k)
  }
  expect_equal(as_host(gpu_kernel(f)(0:20)), f(0:20))
  expect_mapped(f, matrix(0:39, 20L))
  expect_gradients(expression(
    dcauchy(1:3, x[1], x[2]), pcauchy(x, x[1], x[2]), qcauchy(x[3], x[1], x[2]),
    df(x[3] * 1:3, x[1], x[2], log = TRUE), pf(x, 3, 4), dgeom(0:3, x[3])
  ), c(1.3, 1.7, 0.8))
})

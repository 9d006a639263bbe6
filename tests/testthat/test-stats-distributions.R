# These grids stay where R is itself good to 1e-10. Certified values cover the rest.
distribution_parameters <- local({
  shapes <- c(1e-3, 0.3, 1, 2.5, 9.5, 17, 49, 51, 300, 2e4)
  list(
    norm = combinations(a = c(0, -3), b = c(1, 0.02)),
    lnorm = combinations(a = c(0, 2), b = c(1, 0.1)),
    logis = combinations(a = c(0, 5), b = c(1, 30)), exp = list(a = c(1e-4, 1, 70)),
    unif = combinations(a = c(0, -2), b = c(1, 40)),
    gamma = combinations(a = shapes, b = c(1, 0.125)), chisq = list(a = c(1, 2, 7, 120, 1e4)),
    beta = combinations(a = shapes[-10L], b = shapes[-10L]),
    t = list(a = c(1, 1.5, 2, 5, 30, 400, 1e5, 1e9, 1e25, Inf)),
    binom = combinations(a = c(1, 7, 31, 120, 1000), b = c(1e-6, 0.03, 0.5, 0.81)),
    pois = list(a = c(1e-8, 0.2, 3, 16.5, 60, 1000, 3e4)),
    weibull = combinations(a = c(0.3, 1, 2.5, 40), b = c(1, 0.02, 300)),
    nbinom = combinations(a = c(0.02, 1, 7.5, 300), b = c(0.004, 0.3, 0.97)),
    f = combinations(a = c(1, 2, 7.5, 120, 1e6, Inf), b = c(1, 3, 40, 2e3, Inf)),
    cauchy = combinations(a = c(0, -3), b = c(1, 0.02)), geom = list(a = c(1e-7, 0.03, 0.5, 0.999))
  )
})

# Each of the values beside each set of parameters.
crossed_with <- function(x, parameters) {
  c(list(x = rep(x, length(parameters$a))), lapply(parameters, rep, each = length(x)))
}

# Points from far in one tail to far in the other.
quantile_grid <- function(distribution, parameters) {
  data <- crossed_with(-c(250, 60, 20, 9, 7, 3, 1.2, 0.8, 0.3, 0.01), parameters)
  sides <- lapply(distribution_calls("q", distribution, log = TRUE), function(code) {
    suppressWarnings(eval(code, data))
  })
  data <- lapply(data, rep, 2L)
  data$x <- unlist(sides)
  lapply(data, `[`, data$x == 0 | abs(data$x) > 1e-290)
}

test_that("densities and distribution functions are R's, from one tail to the other", {
  for (distribution in names(distribution_parameters)) {
    data <- quantile_grid(distribution, distribution_parameters[[distribution]])
    expect_distribution(
      c(distribution_calls("p", distribution), distribution_calls("d", distribution, log = FALSE)),
      data
    )
    expect_distribution(distribution_calls("d", distribution, log = TRUE), data, floor = 1)
  }
})

test_that("the negative binomial density is R's, by its probability or its mean", {
  counts <- c(0:3, 15, 16, 40, 700, 3e4)
  sizes <- c(1e-200, 1e-3, 0.4, 1, 7.5, 300, 2e4)
  edges <- c(NA, NaN, -Inf, -1, 0, 0.4, 1, 3)
  by_chance <- calls_with_flags("dnbinom", alist(x, a, b))
  by_mean <- calls_with_flags("dnbinom", alist(x, a, mu = b))
  chances <- c(1e-9, 0.03, 0.5, 0.999)
  expect_distribution(by_chance, combinations(x = counts, a = sizes, b = chances), floor = 1e-3)
  expect_distribution(by_chance[[1L]], combinations(x = counts, a = sizes, b = chances))
  means <- combinations(x = counts, a = c(sizes, Inf), b = c(1e-9, 0.3, 16, 900, 1e7))
  expect_distribution(by_mean, means, floor = 1e-3)
  expect_distribution(by_mean[[1L]], means)
  expect_distribution(
    c(by_chance, by_mean), combinations(x = c(edges, Inf), a = edges, b = edges), floor = 1
  )
  expect_error(dnbinom(as_gpu(1), 1, 0.5, 2), "both", class = "cuarray_error")
  both <- gpu_kernel(function(k) dnbinom(k, 2, 0.3) + dnbinom(k, 2, mu = 3, log = TRUE))
  expect_equal(as_host(both(0:20)), dnbinom(0:20, 2, 0.3) + dnbinom(0:20, 2, mu = 3, log = TRUE))
})

test_that("quantiles are R's, and discrete ones are equal to R's", {
  p <- c(1e-100, 1e-20, 1e-7, 0.003, 0.07, 0.08, 0.3, 0.499, 0.62, 0.95, 0.99999)
  for (distribution in names(distribution_parameters)) {
    parameters <- distribution_parameters[[distribution]]
    if (distribution == "beta") {
      parameters <- lapply(parameters, `[`, parameters$a > 0.01 & parameters$b > 0.01)
    }
    tolerance <- if (distribution %in% c("binom", "pois", "nbinom", "geom")) 0 else 1e-10
    for (log in c(FALSE, TRUE)) {
      # R finds a small quantile of F as a difference, and the next test confirms those.
      own <- if (distribution == "f") p[p > 0.05 & p < 0.96] else p
      data <- crossed_with(if (log) log(own) else own, parameters)
      expect_distribution(
        distribution_calls("q", distribution, log = log), data, tolerance = tolerance
      )
    }
  }
})

test_that("huge parameters and remote tails keep their digits", {
  z <- c(-500, -37, -4.1, -3.9, -0.3, 0, 0.01, 2, 3.9, 4.1, 30, 900)
  data <- crossed_with(z, list(a = c(1e6, 1e8, 1e12), b = c(1, 1, 1)))
  data$x <- data$a + data$x * sqrt(data$a)
  expect_distribution(c(distribution_calls("p", "gamma"), distribution_calls("p", "pois")), data)
  data <- crossed_with(z[2:11], combinations(a = c(1e5, 1e7), b = c(3e5, 1e8)))
  centre <- data$a / (data$a + data$b)
  data$x <- centre + data$x * sqrt(centre * (1 - centre) / (data$a + data$b))
  expect_distribution(distribution_calls("p", "beta"), data)
  remote <- c(-1e200, -1e10, -450, -38, -30.1, -29.9, 31, 1e5, 1e160)
  expect_distribution(distribution_calls("p", "norm"), crossed_with(remote, list(a = 0, b = 1)))
  data <- crossed_with(remote, list(a = c(0.01, 3, 1e4)))
  expect_distribution(c(distribution_calls("p", "t"), distribution_calls("d", "t")), data)
  data <- crossed_with(c(1e-300, 1e-9, 0.9, 1.1, 30, 1e5), list(a = c(1e-12, 1e-200), b = c(1, 1)))
  expect_distribution(distribution_calls("p", "gamma", log = TRUE), data)
})

test_that("R's distribution functions confirm quantiles that R cannot find", {
  depths <- -c(1e-30, 1e-13, 30, 800, 1e5, 1e12)
  cases <- list(
    gamma = list(a = c(1e-3, 4, 1e8, 1e40), b = rep(1, 4L)),
    t = list(a = c(0.2, 3, 1e4, 1e10)), beta = list(a = c(0.5, 2e3, 1e7), b = c(3, 5e3, 1e8)),
    f = list(a = c(1, 30, 2e5), b = c(900, 4, 3e5))
  )
  for (distribution in names(cases)) {
    data <- crossed_with(depths, cases[[distribution]])
    for (k in 1:2) {
      x <- as_host(
        eval(distribution_calls("q", distribution, log = TRUE)[[k]], lapply(data, as_gpu))
      )
      ends <- lapply(c(-1e-10, 1e-10), function(nudge) {
        data$x <- base::pmin(base::pmax(x, -1e308), 1e308) * (1 + nudge) + 1e-290 * nudge
        eval(distribution_calls("p", distribution, log = TRUE)[[k]], data)
      })
      between <- sign(ends[[1L]] - data$x) != sign(ends[[2L]] - data$x)
      expect_identical(between, is.finite(x), label = distribution)
    }
  }
})

test_that("values that R gets wrong are those of mpmath at 60 digits", {
  one <- as_gpu(1)
  certified <- list(
    list(dpois(1e12 + 3e6, 1e12 * one), 4.431861707482874e-9),
    list(dgamma(30030000, (3e7 + 0.5) * one), 2.249338734255369e-11),
    list(dbeta(0.25 + 2^-20, 1e12 * one, 3e12, log = TRUE), 4.725444507764244),
    list(dbinom(1e11 - 3, 1e11 * one, 1 - 2^-36, log = TRUE), -2.121538423732258),
    list(pbeta(0.5 * one, 1e4, 20.5, log.p = TRUE), -6806.196113640749),
    list(pbeta(2^-32 * one, 2^-30, 1e9, lower.tail = FALSE, log.p = TRUE), -20.69894334529914),
    list(pbinom(2.5e10 - 2e6, 1e11 * one, 0.25, log.p = TRUE), -110.2735096211188),
    list(qgamma(1e-14 * one, 3, lower.tail = FALSE), 38.91729067790822),
    list(qbeta(-1e3 * one, 2, 1e8, lower.tail = FALSE, log.p = TRUE), 1.006910565341373e-5),
    list(qt(1e-12 * one, 0.5, lower.tail = FALSE), 1.02849115631634e23)
  )
  for (case in certified) {
    expect_equal(as_host(case[[1L]]) / case[[2L]], 1, tolerance = 1e-11, label = case[[2L]])
  }
})

test_that("a count's own probability gives that count back", {
  binomial <- combinations(k = c(0, 1, 2, 5, 9), a = c(10, 11, 25), b = c(0.25, 0.5, 0.7))
  poisson <- list(k = c(0:9, 990:1010, 1e9 + 0:9), a = rep(c(4, 1000, 1e9), c(10L, 21L, 10L)))
  for (distribution in c("binom", "pois")) {
    data <- if (distribution == "binom") binomial else poisson
    for (k in 1:4) {
      for (move in c(identity, as_gpu)) {
        values <- lapply(data, as_gpu)
        values$x <- gpu_eval(as_gpu(eval(
          distribution_calls("p", distribution)[[k]], lapply(c(data, x = list(data$k)), move)
        )))
        expect_identical(as_host(eval(distribution_calls("q", distribution)[[k]], values)), data$k)
      }
    }
  }
  expect_distribution(
    distribution_calls("q", "pois", log = FALSE), list(x = 1 - 2^-(40:52), a = rep(3, 13L)),
    tolerance = 0
  )
})

test_that("missing, infinite, degenerate and invalid arguments give R's values", {
  edges <- c(NA, NaN, -Inf, -1, 0, 0.4, 1, 3, Inf)
  for (distribution in names(distribution_arguments)) {
    all <- combinations(x = c(edges, -1e-9, 3 - 1e-8), a = edges, b = edges)
    for (prefix in c("d", "p", "q")) {
      # R's bisection for t loses digits here, and so does its subtraction for F.
      inexact <- prefix == "q" & all$x == -1e-9 &
        (distribution == "f" | (distribution == "t" & all$a < 1))
      data <- lapply(all, `[`, !inexact %in% TRUE)
      expect_distribution(
        distribution_calls(prefix, distribution), data, floor = if (prefix == "d") 1 else 1e-290
      )
    }
  }
  data <- combinations(x = c(0, 1, 20), a = Inf, b = c(1e-300, 0.099, 0.1))
  expect_distribution(distribution_calls("d", "binom"), data)
})

test_that("the normal tail ends where that of the running R does", {
  x <- c(-37.5, -37.52, -38, -39)
  expect_identical(as_host(pnorm(as_gpu(x)) == 0), pnorm(x) == 0)
  expect_identical(as_host(pnorm(as_gpu(-x), lower.tail = FALSE) == 0), pnorm(x) == 0)
})

test_that("remote normal quantiles are those of the running R", {
  data <- list(x = -c(10^seq(2, 7, by = 0.25), 816^2 - 0:1, 1e12, 1e300))
  expect_distribution(
    alist(
      qnorm(x, log.p = TRUE), qlnorm(x, 0, 1e-3, FALSE, TRUE), qt(x, Inf, log.p = TRUE),
      qt(x, 1e21, log.p = TRUE)
    ),
    data, tolerance = 1e-12
  )
})

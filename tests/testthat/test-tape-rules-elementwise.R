test_that("arithmetic and mathematical functions have their derivatives", {
  names <- c(
    "abs", "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "cos", "sin", "tan", "acos",
    "asin", "atan", "cosh", "sinh", "tanh", "asinh", "atanh", "cospi", "sinpi", "tanpi", "gamma",
    "lgamma", "factorial", "lfactorial", "Re", "Mod", "Conj", "-", "+"
  )
  x <- c(0.31, 0.62, 0.83)
  expect_gradients(lapply(names, function(name) call(name, quote(x))), x)
  expect_gradients(expression(
    acosh(1 + x), x + rev(x), x - 2 * rev(x), x * rev(x), x / rev(x), 2 / x, x^2, x^1, x^0, x^-1.5,
    (-x)^3, x^rev(x), 3^x, 0^x, x^(1:3), (7 * x) %% (rev(x) + 0.1), x * (x %/% 0.25), log(x, 3),
    log(5, x + 1), atan2(x, rev(x) - 2), pmin(x, 0.5), pmax(0.5, x, x^2 + 0.3),
    pmax(x, c(NA, 1, 0), na.rm = TRUE), x * floor(4 * x) + sign(x) + round(x) + trunc(x),
    x * (x > 0.5), x * as.integer(10 * x + 0.5), ifelse(x > 0.5, x^2, exp(x)),
    ifelse(c(TRUE, FALSE, TRUE), x, 2 * x), 1:6 * x
  ), x)
  expect_gradients(expression(digamma(x)), x, second = FALSE)
})

test_that("each log density has its derivatives in all its continuous arguments", {
  y <- c(0.2, 0.45, 0.9)
  k <- c(0, 3, 40)
  densities <- expression(
    dnorm(y * x[3], x[1], x[2]), dlnorm(y * x[3], x[1], x[2]), dlogis(y * x[3], x[1], x[2]),
    dexp(y * x[3], x[1]), dunif(y, -x[1], x[2]), dgamma(y * x[3], x[1], x[2]),
    dgamma(y, x[1], scale = x[2]), dchisq(y * x[3], x[1]), dbeta(y * x[3], x[1], x[2]),
    dt(y * x[3], x[1]), dt(y * x[3], Inf), dweibull(y * x[3], x[1], x[2]), dbinom(k, 40, x[3]),
    dpois(k, 9 * x[1]), dnbinom(k, x[1], x[3] / 3), dnbinom(k, x[1], mu = 5 * x[2])
  )
  logs <- lapply(densities, function(code) call("/", `$<-`(code, "log", TRUE), 20))
  expect_gradients(c(densities, logs), c(1.3, 1.7, 0.8))
})

test_that("distribution and quantile functions have their derivatives, in each tail and scale", {
  y <- c(0.2, 0.45, 0.9)
  two <- c("norm", "lnorm", "logis", "weibull")
  for (lower in c(TRUE, FALSE)) {
    for (logged in c(TRUE, FALSE)) {
      codes <- list()
      for (prefix in c("p", "q")) {
        first <- if (prefix == "q" && logged) quote(log(y * x[3])) else quote(y * x[3])
        given <- c(
          sapply(two, function(stem) expression(x[1], x[2]), simplify = FALSE),
          list(
            exp = expression(x[1]), unif = expression(-x[1], x[2]), gamma = expression(2, x[2]),
            chisq = 3, t = 4, beta = c(2, 3)
          )
        )
        codes <- c(codes, Map(paste0(prefix, names(given)), given, f = function(name, more) {
          as.call(c(as.name(name), first, as.list(more), lower.tail = lower, log.p = logged))
        }))
      }
      expect_gradients(codes, c(1.3, 1.7, 0.8), second = logged != lower)
    }
  }
  expect_gradients(expression(
    beta(x[1], x[2]), lbeta(x[1], x[2]), suppressWarnings(choose(4 * x, 2.2)), lchoose(4 * x, 2),
    besselK(x, 1.5),
    besselK(x, 0.3, TRUE), pnorm(c(-Inf, 0, Inf), x[1], x[2]), pweibull(c(0, 1), x[1], x[2]),
    pnorm(-40 * x, log.p = TRUE) / 1000
  ), c(1.3, 1.7, 0.8))
})

test_that("what is not taken adds no NaN", {
  y <- c(1, NA, 3)
  data <- cbind(1, c(2, NA, 1))
  expect_gradient(function(x) sum(ifelse(x > 0, sqrt(abs(x) * (x > 0)), x)), c(4, -1))
  expect_gradient(function(x) sum(ifelse(is.na(y), 0, (y - x)^2)), 0.5)
  expect_gradient(function(x) sum((y - x)^2, na.rm = TRUE) + mean(y * x, na.rm = TRUE), 0.5)
  expect_gradient(function(x) sum(exp(data %*% x)[-2]), c(0.1, 0.2))
  expect_gradient(function(x) sum(exp(x %*% t(data)), na.rm = TRUE), c(0.1, 0.2))
  roots <- gpu_gradient(function(x) sum(ifelse(x > 0, sqrt(x), 0)))
  expect_equal(roots(c(4, 1, 9))$gradient, c(0.25, 0.5, 1 / 6))
  expect_equal(roots(c(4, -1, 0))$gradient, c(0.25, 0, 0))
  expect_equal(roots(c(-4, 1, 0))$gradient, c(0, 0.5, 0))
  expect_true(is.na(gpu_gradient(function(x) sum(data %*% x))(c(1, 1))$gradient[[2L]]))
})

test_that("second derivatives hold where a first one, or a factor, is zero", {
  expect_equal(gpu_hessian(function(x) sum((exp(x) - 1)^2))(0)$hessian, matrix(2))
  product <- gpu_hessian(function(x) prod(x))
  expect_equal(product(c(0, 2, 3))$gradient, c(6, 0, 0))
  expect_equal(product(c(0, 2, 3))$hessian, matrix(c(0, 3, 2, 3, 0, 0, 2, 0, 0), 3))
  expect_equal(product(c(0, 0, 3))$hessian, matrix(c(0, 3, 0, 3, 0, 0, 0, 0, 0), 3))
})

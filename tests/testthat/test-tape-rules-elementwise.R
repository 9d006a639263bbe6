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

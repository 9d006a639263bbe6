# The columns of a decomposition beyond its rank hold rounding errors.
within_rank <- function(fit) {
  kept <- seq_len(fit$rank)
  fit$aliased <- colnames(fit$qr$qr)
  fit$qr$qr <- fit$qr$qr[, kept, drop = FALSE]
  fit$qr$qraux <- fit$qr$qraux[kept]
  fit
}

expect_same_fit <- function(code, data, ...) {
  expect_like_base(code, data, ..., tolerance = 1e-10, absolute = TRUE)
}

test_that("lm.fit() and lm.wfit() give base R's whole result", {
  x <- model.matrix(~ wt + hp + factor(cyl), mtcars)
  data <- list(
    x = x, y = `names<-`(mtcars$mpg, rownames(x)), both = as.matrix(mtcars[c("mpg", "qsec")]),
    w = mtcars$gear, some = mtcars$carb - 1, o = mtcars$drat, whole = as.integer(mtcars$carb)
  )
  expect_same_fit(
    expression(
      lm.fit(x, y), lm.fit(unname(x), whole), lm.fit(x, both), lm.fit(x, cbind(y), o),
      lm.wfit(x, y, w), lm.wfit(x, y, some, o), lm.wfit(x, both, some), lm.fit(x[1:3, 1:3], y[1:3]),
      lm.fit(x[1, , drop = FALSE], y[1]), lm.fit(x[c(1, 3, 5), ], y[1:3]), lm.fit(x, y[-1]),
      lm.fit(x, y / 0), lm.fit(x * NA, y), lm.wfit(x, y, -w), lm.wfit(x, y, w[-1]),
      lm.fit(x, y, method = "svd")
    ),
    data
  )
  expect_same_fit(quote(lm.fit(x, y)), data, "y")
  expect_same_fit(
    expression(lm.fit(x[, 0], y), lm.fit(y, y), lm.wfit(x, y, 0 * w)), data, on_device = FALSE
  )
})

test_that("aliased columns are reported as in base R", {
  x <- with(mtcars, cbind(one = 1, wt, twice = 2 * wt, zero = 0, hp, sum = wt + hp, qsec))
  expect_same_fit(
    expression(
      within_rank(lm.fit(x, y)), within_rank(lm.wfit(x, cbind(y, y^2), y)),
      within_rank(lm.fit(x, y, tol = 0.2)), lm.fit(x, y, singular.ok = FALSE), lm.fit(x * 0, y)
    ),
    list(x = x, y = mtcars$mpg)
  )
})

test_that("tall problems give the same decomposition by way of the cross-product", {
  set.seed(1)
  x <- cbind(1, random_array(c(3000, 6), named = TRUE) + 2)
  data <- list(x = x, y = drop(x %*% 1:7) + rnorm(3000), w = rpois(3000, 3))
  expect_false(is.null(condensed_least_squares(as_gpu(unname(x)), as_gpu(matrix(data$y)), 1e-7)))
  expect_same_fit(
    expression(
      lm.fit(x, y), lm.fit(x, cbind(y, w)), lm.wfit(x, y, w), lm.fit(x, y * NA),
      lm.fit(cbind(x, c(1, numeric(2999))), y), within_rank(lm.fit(cbind(x, x[, 2] - x[, 3]), y)),
      lm.fit(x * 1e-170, y * 1e-170)$coefficients, lm.fit(x * 1e160, y * 1e160)$coefficients
    ),
    data
  )
})

test_that("a tall ill-conditioned problem keeps its digits", {
  x <- outer(rep(0:20, 150), 0:5, "^")
  y <- rowSums(x)
  expect_equal(unname(as_host(lm.fit(as_gpu(x), y)$coefficients)), rep(1, 6), tolerance = 1e-12)
})

test_that("gpu_lm() returns what lm() does", {
  as_lm <- function(fit) `[[<-`(fit, "call", `[[<-`(fit$call, 1L, quote(lm)))
  fit <- gpu_lm(Ozone ~ Wind * Temp + factor(Month), airquality, Day > 2, weights = Day)
  expected <- lm(Ozone ~ Wind * Temp + factor(Month), airquality, Day > 2, weights = Day)
  expect_equal(as_lm(fit), expected)
  expect_equal(coef(summary(fit)), coef(summary(expected)))
  expect_equal(hatvalues(fit), hatvalues(expected))
  expect_equal(anova(fit), anova(expected))
  expect_equal(
    predict(fit, airquality, se.fit = TRUE), predict(expected, airquality, se.fit = TRUE)
  )
  expect_gt(counted("launches", smaller <- update(fit, . ~ Wind)), 0)
  expect_equal(coef(smaller), coef(update(expected, . ~ Wind)))
  for (formula in c(cbind(mpg, hp) ~ wt, mpg ~ 0, mpg ~ wt + offset(hp))) {
    expect_equal(as_lm(gpu_lm(formula, mtcars)), lm(formula, mtcars))
  }
  expect_equal(coef(gpu_lm(mpg ~ wt + I(2 * wt), mtcars)), coef(lm(mpg ~ wt + I(2 * wt), mtcars)))
})

test_that("a row of no weight is predicted even if its response is missing", {
  data <- list(x = model.matrix(~wt, mtcars), y = c(NA, Inf, mtcars$mpg[-(1:2)]), w = c(0, 0, 1:30))
  expect_same_fit(expression(lm.wfit(x, y, w), lm.wfit(x, cbind(y, -y), w, w)), data)
})

test_that("the attributes of the response and the weights reach the fit", {
  data <- list(
    x = model.matrix(~wt, mtcars), y = mtcars$mpg, z = scale(mtcars$mpg),
    w = `names<-`(mtcars$gear, rownames(mtcars))
  )
  expect_same_fit(
    expression(lm.fit(x, z), lm.wfit(x, z, w), lm.wfit(x, y, w), lm.wfit(x, z, w - 3)), data
  )
  expect_same_fit(quote(lm.wfit(x, y, w)), data, "w")
})

test_that("a formula's variables may be on the device, and none stays in the fit", {
  weight <- as_gpu(mtcars$wt)
  fit <- gpu_lm(mpg ~ weight, mtcars)
  expect_identical(fit$model$weight, mtcars$wt)
  expect_equal(unname(coef(fit)), unname(coef(lm(mpg ~ wt, mtcars))))
})

test_that("the names of a fit's effects can be saved, changed and matched as R's can", {
  x <- cbind(one = 1, speed = cars$speed)
  expected <- names(lm.fit(x, cars$dist)$effects)
  fresh <- function() names(lm.fit(as_gpu(x), cars$dist)$effects)
  expect_identical(serialize(fresh(), NULL), serialize(expected, NULL))
  expect_identical(replace(fresh(), 40, "z"), replace(expected, 40, "z"))
  expect_identical(match(fresh(), c("", "speed")), match(expected, c("", "speed")))
  expect_identical(sort(fresh(), method = "radix"), sort(expected, method = "radix"))
})

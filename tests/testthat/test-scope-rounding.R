data <- scope_data()

test_that("a fit whose decomposition rounding decides is R's own, and so is what follows it", {
  expect_same_in_scope(
    expression(
      lm(v ~ x + I(2 * x[, 1])),
      {
        first <- glm(k ~ x + I(2 * x[, 1]), binomial)
        glm(k ~ x + I(2 * x[, 1]), binomial, mustart = plogis(first$linear.predictors))$effects
      },
      proj(aov(yield ~ N * P + Error(block), npk))
    ),
    data,
    tolerance = 0
  )
})

test_that("so are products with such a decomposition", {
  balanced <- qr(model.matrix(~ gl(6, 10), contrasts.arg = list("gl(6, 10)" = "contr.helmert")))
  withr::local_options(cuarray.min_size = 50)
  expect_identical(counted("launches", effects <- with_gpu(base::qr.qty(balanced, data$x))), 0)
  expect_identical(effects, qr.qty(balanced, data$x))
  regular <- qr(data$x)
  expect_gt(counted("launches", with_gpu(base::qr.qty(regular, data$x))), 0)
})

test_that("a package's function that takes finite differences starts from R's own numbers", {
  expect_same_in_scope(
    expression({
      fit <- nls(y ~ a * exp(b * w), list(y = 2 + w + v / 9, w = w), list(a = 1, b = 1))
      list(coef(fit), fit$convInfo)
    }),
    data,
    on_device = FALSE, tolerance = 0
  )
  skip_if_not_installed("MASS")
  skip_if_not_installed("nlme")
  expect_same_in_scope(
    expression(
      MASS::glmmPQL(y ~ trt, ~ 1 | ID, binomial, MASS::bacteria, verbose = FALSE)$apVar
    ),
    on_device = FALSE, tolerance = 0
  )
})

test_that("R's share is bounded, and a loop then goes on on the device", {
  withr::local_options(cuarray.min_size = 1e5)
  fit <- function(v) {
    total <- 0
    for (i in 1:150) total <- total + sum(v)
    stats::optim(1, function(b) (b - 2)^2, method = "BFGS")$par * total
  }
  environment(fit) <- asNamespace("testthat")
  v <- runif(2e5)
  launches <- counted("launches", result <- with_gpu(fit(v)))
  expect_equal(result, fit(v))
  each <- counted("launches", with_gpu(sum(v)))
  expect_identical(launches, 50 * each)
})

test_that("gpu_lm() fits on the device all the same", {
  expect_gt(counted("launches", fit <- gpu_lm(yield ~ N * P + block, npk)), 0)
  expect_equal(coef(fit), coef(lm(yield ~ N * P + block, npk)))
})

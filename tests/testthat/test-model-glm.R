cars_data <- list(
  x = model.matrix(~ wt + qsec, mtcars), mpg = `names<-`(mtcars$mpg, rownames(mtcars)),
  carb = as.integer(mtcars$carb), share = mtcars$carb / 10, four_gears = mtcars$gear == 4,
  w = as.integer(mtcars$cyl - 4), o = log(mtcars$drat)
)

expect_same_glm <- function(code, data = cars_data, ...) {
  expect_like_base(code, data, ..., tolerance = 1e-9, absolute = TRUE, scope = parent.frame())
}

test_that("glm.fit() gives base R's whole result for each family and link", {
  for (link in c("logit", "probit", "cauchit", "cloglog")) {
    family <- binomial(link)
    expect_same_glm(quote(glm.fit(x, cbind(carb, 10 - carb), family = family)))
  }
  families <- list(
    gaussian(), gaussian("log"), gaussian("inverse"), Gamma(), Gamma("log"), inverse.gaussian(),
    quasipoisson("sqrt"), quasi(power(1 / 3), "mu^2")
  )
  for (family in families) {
    expect_same_glm(quote(glm.fit(x, mpg, family = family)))
  }
  family <- poisson()
  expect_same_glm(quote(glm.fit(x, carb - 1L, family = family)))
})

test_that("weights, offsets, starts and limits work as in base R", {
  logistic <- binomial()
  counts <- poisson()
  expect_same_glm(expression(
    glm.fit(x, four_gears, family = logistic), glm.fit(x, share, family = logistic),
    glm.fit(unname(x), share, w * 10L, family = logistic),
    glm.fit(x, carb, w, offset = o, family = counts, intercept = FALSE),
    glm.fit(x, carb, start = c(1, 0, 0), family = counts),
    glm.fit(x, carb, etastart = o, family = counts), glm.fit(x, carb, mustart = o, family = counts),
    glm.fit(x, carb, family = counts, control = list(maxit = 2)),
    glm.fit(cbind(x, x[, 2]), carb, family = counts)[c("coefficients", "rank", "aic")],
    glm.fit(cbind(x, x[, 2]), carb, family = counts, singular.ok = FALSE),
    glm.fit(x, -carb, family = counts), glm.fit(x, carb, family = logistic),
    glm.fit(x, carb, start = 1, family = counts), glm.fit(x, carb, family = "poisson"),
    glm.fit(x, carb * NA, family = counts), glm.fit(x, carb[-1], family = counts)
  ))
  expect_same_glm(quote(glm.fit(x, factor(mtcars$gear == 4), family = logistic)))
})

test_that("separation and steps out of bounds are handled as in base R", {
  x <- cbind(1, 1:10)
  y <- c(0, 0, 0, 0, 0, 1, 1, 1, 1, 1)
  expect_warning(
    fit <- glm.fit(as_gpu(x), y, family = binomial(), control = list(maxit = 50)),
    "numerically 0 or 1"
  )
  expect_equal(as_host(fit$fitted.values), y, tolerance = 1e-8)
  family <- poisson("identity")
  expect_same_glm(
    expression(
      glm.fit(x, y, family = family),
      glm.fit(x, y, start = c(1, 1), family = family, control = list(maxit = 8))
    ),
    list(x = x, y = c(0, 0, 0, 0, 1, 3, 7, 12, 20, 30))
  )
})

test_that("a tall logistic regression matches base R", {
  set.seed(1)
  x <- cbind(1, random_array(c(4000, 5)))
  family <- binomial()
  expect_same_glm(
    quote(glm.fit(x, y, family = family)), list(x = x, y = rbinom(4000, 1, plogis(x[, 2])))
  )
})

test_that("gpu_glm() returns what glm() does", {
  as_glm <- function(fit) `[[<-`(fit, "call", `[[<-`(fit$call, 1L, quote(glm)))
  fit <- gpu_glm(cbind(ncases, ncontrols) ~ agegp + alcgp, binomial, esoph)
  expected <- glm(cbind(ncases, ncontrols) ~ agegp + alcgp, binomial, esoph)
  expect_equal(as_glm(fit), expected)
  expect_equal(coef(summary(fit)), coef(summary(expected)))
  expect_equal(anova(fit, test = "Chisq"), anova(expected, test = "Chisq"))
  expect_equal(predict(fit, esoph, se.fit = TRUE), predict(expected, esoph, se.fit = TRUE))
  expect_equal(
    as_glm(gpu_glm(
      Ozone ~ Wind + offset(log(Temp)), "poisson", airquality, na.action = na.exclude
    )),
    glm(Ozone ~ Wind + offset(log(Temp)), "poisson", airquality, na.action = na.exclude)
  )
  expect_gt(counted("launches", update(fit, . ~ agegp)), 0)
})

test_that("a one-column response, logical weights and a single offset work as in base R", {
  normal <- gaussian()
  logistic <- binomial()
  counts <- poisson()
  expect_same_glm(expression(
    glm.fit(x, cbind(mpg), family = normal), glm.fit(x, scale(mpg), family = normal),
    glm.fit(x, cbind(four_gears), family = logistic), glm.fit(x, mpg, four_gears, family = normal),
    glm.fit(x, carb, offset = 2, family = counts)
  ))
})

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

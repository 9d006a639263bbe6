y <- c(0.2, 0.45, 0.9)
parameters <- c(
  sapply(c("norm", "lnorm", "logis", "weibull"), function(stem) {
    expression(x[1], x[2])
  }, simplify = FALSE),
  list(
    exp = expression(x[1]), unif = expression(-x[1], x[2]), gamma = expression(2, x[2]),
    chisq = 3, t = 4, beta = c(2, 3)
  )
)
cases <- expand.grid(prefix = c("p", "q"), lower = c(TRUE, FALSE), logged = c(TRUE, FALSE))

for (case in split(cases, seq_len(nrow(cases)))) {
  what <- with(case, sprintf("%s-functions with lower.tail %s and log.p %s", prefix, lower, logged))
  test_that(paste(what, "have their derivatives"), {
    first <- if (case$prefix == "q" && case$logged) quote(log(y * x[3])) else quote(y * x[3])
    codes <- Map(paste0(case$prefix, names(parameters)), parameters, f = function(name, more) {
      as.call(c(as.name(name), first, as.list(more), lower.tail = case$lower, log.p = case$logged))
    })
    expect_gradients(codes, c(1.3, 1.7, 0.8), second = case$logged != case$lower)
  })
}

test_that("special functions and far tails have their derivatives", {
  expect_gradients(expression(
    beta(x[1], x[2]), lbeta(x[1], x[2]), suppressWarnings(choose(4 * x, 2.2)), lchoose(4 * x, 2),
    besselK(x, 1.5),
    besselK(x, 0.3, TRUE), pnorm(c(-Inf, 0, Inf), x[1], x[2]), pweibull(c(0, 1), x[1], x[2]),
    pnorm(-40 * x, log.p = TRUE) / 1000
  ), c(1.3, 1.7, 0.8))
})

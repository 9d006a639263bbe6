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

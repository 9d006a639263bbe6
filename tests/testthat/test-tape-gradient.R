test_that("a gradient has its argument's shape, names and place", {
  f <- function(data, p, scale = 2) scale * sum((data - p$a * p$more$b)^2) + sum(p$more$m^2)
  p <- list(
    a = c(slope = 2L),
    more = list(b = 1:3 / 2, m = matrix(1:4, 2, dimnames = list(c("u", "v"), NULL)))
  )
  found <- gpu_hessian(f, "p")(c(1, 1, 1), p)
  expect_identical(names(found), c("value", "gradient", "hessian"))
  expect_equal(
    found$gradient, list(a = c(slope = 16), more = list(b = c(0, 8, 16), m = 2 * p$more$m))
  )
  expect_identical(dimnames(found$hessian), rep(list(names(unlist(p))), 2L))
  expect_false(holds_arrays(found))
  expect_identical(names(formals(gpu_gradient(f, 2))), names(formals(f)))
  expect_equal(gpu_gradient(f, 2)(p = p, scale = 1, c(1, 1, 1))$gradient$a, c(slope = 8))
  for (type in c("double", "float")) {
    found <- gpu_gradient(function(x, ...) sum(x^2, ...))(as_gpu(c(a = 1, b = 2), type), 5)
    expect_identical(found$value, 10)
    expect_identical(gpu_type(found$gradient), type)
    expect_identical(as_host(found$gradient), c(a = 2, b = 4))
  }
  expect_identical(gpu_gradient(function(x) 3)(1:2), list(value = 3, gradient = c(0, 0)))
  expect_identical(gpu_gradient(function(x) sum(x))(numeric())$gradient, numeric())
  expect_equal(gpu_gradient(sin)(1)$gradient, cos(1))
  expect_equal(
    gpu_gradient(function(d) sum(d$u * d$v))(data.frame(u = 1:2, v = 3:4))$gradient,
    data.frame(u = c(3, 4), v = c(1, 2))
  )
})

test_that("bad arguments are refused by name", {
  expect_error(gpu_gradient(1), "'f' must be a function", class = "cuarray_argument_error")
  expect_error(gpu_gradient(function(x) x, 2), "'wrt'", class = "cuarray_argument_error")
  expect_error(gpu_gradient(function(x) x)("a"), "real numbers", class = "cuarray_argument_error")
  expect_error(gpu_gradient(function(x) x)(), "missing", class = "cuarray_argument_error")
  expect_error(
    gpu_gradient(function(x) x)(1:2), "one real number", class = "cuarray_gradient_error"
  )
  expect_error(gpu_gradient(function(x) stop("my own"))(1), "my own")
  expect_false(.Call(C_is_recording))
})

test_that("a value that leaves the tape, or has no rule, is an error that names the call", {
  cases <- list(
    besselI = function(x) sum(besselI(x, 1)), as_host = function(x) sum(as_host(x)),
    fft = function(x) sum(Mod(fft(x))), trigamma = function(x) sum(trigamma(x)),
    pgamma = function(x) sum(pgamma(1, x)), dpois = function(x) sum(dpois(x, 1)),
    qr = function(x) sum(qr(x)$qr),
    besselI = function(x) tryCatch(besselI(x[1], 1), error = function(error) 0),
    complex = function(x) sum(Re(x * 1i)), gpu_rnorm = function(x) sum(gpu_rnorm(2, x)),
    dist = function(x) sum(dist(x)), approx = function(x) approx(1:2, x, 1.5)$y
  )
  for (k in seq_along(cases)) {
    name <- sub("gpu_r", "r", names(cases)[[k]])
    expect_error(gpu_gradient(cases[[k]])(c(1, 2)), name, class = "cuarray_gradient_error")
  }
  square <- gpu_kernel(function(v) v * v)
  expect_error(gpu_gradient(function(x) sum(square(x)))(1:2), class = "cuarray_gradient_error")
  expect_error(
    gpu_gradient(function(x) sum(creategpu(x, 2, 1)))(1:2), class = "cuarray_gradient_error"
  )
  expect_error(gpu_hessian(function(x) digamma(x))(1), "trigamma", class = "cuarray_gradient_error")
})

test_that("branches and loops are followed anew when they change", {
  f <- gpu_gradient(function(x) {
    while (abs(x) > 1 && x < 100) x <- x / 2
    if (x > 0) x^2 else -3 * x
  })
  points <- c(0.5, 0.25, -0.5, 3, 2.5, 200, 0.125, -0.25)
  expect_identical(recordings(slopes <- vapply(points, function(x) f(x)$gradient, 0)), 4L)
  expect_equal(slopes, c(1, 0.5, -3, 0.375, 0.3125, 400, 0.25, -3))
  expect_error(f(NA_real_), "missing value")
  root <- gpu_gradient(function(x) sum(chol(diag(2) * x)))
  expect_equal(root(4)$gradient, 0.5)
  expect_error(root(-4), "not positive definite")
  expect_identical(gpu_gradient(function(x) det(diag(2) + x))(NaN)$gradient, NaN)
})

test_that("a gradient follows its data, captured variables and functions, and keeps side effects", {
  weight <- 2
  link <- function(v) v * weight
  f <- gpu_gradient(function(x, y) sum(link(x) * y))
  expect_identical(recordings(for (k in 1:3) expect_identical(f(k, 1:2)$gradient, 6)), 1L)
  expect_identical(f(1, 2:3)$gradient, 10)
  weight <- 3
  expect_identical(f(1, 2:3)$gradient, 15)
  link <- function(v) v^2
  expect_identical(f(1, 2:3)$gradient, 10)
  expect_identical(f(c(1, 2), as_gpu(2:3))$gradient, c(4, 12))
  calls <- 0
  counting <- gpu_gradient(function(x) x * (calls <<- calls + 1))
  expect_identical(c(counting(1)$gradient, counting(1)$gradient), c(1, 2))
  noisy <- gpu_gradient(function(x) x * runif(1))
  set.seed(1)
  found <- c(noisy(1)$gradient, noisy(1)$gradient)
  set.seed(1)
  expect_identical(found, runif(2))
  loud <- gpu_gradient(function(x) sum(x * 1:3))
  expect_warning(loud(1:2), "multiple")
  expect_warning(loud(1:2), "multiple")
  expect_identical(unserialize(serialize(f, NULL))(1, 2:3)$gradient, 10)
})

test_that("the function cannot tell its argument from plain numbers", {
  looks <- function(x) {
    list(
      class(x), oldClass(x), is.object(x), attributes(x), attr(x, "class"), is.vector(x),
      is(x, "matrix"), inherits(x, "numeric"), identical(x > 0, x > -1), identical(x[[1]] > 0, TRUE)
    )
  }
  seen <- NULL
  for (x in list(c(a = 1, b = 2), diag(2) + 1)) {
    found <- gpu_gradient(function(x) {
      seen <<- looks(x)
      sum(unclass(x)^2)
    })(x)
    expect_identical(found$gradient, 2 * x)
    expect_identical(seen, looks(x))
  }
  expect_error(gpu_gradient(function(x) x * identical(x, 1))(1), class = "cuarray_gradient_error")
})

test_that("a gradient can be differentiated", {
  slope <- gpu_gradient(function(x, a) sum(sin(a * x)))
  found <- gpu_gradient(function(a) slope(0.5, a)$gradient)(2)
  expect_equal(found, list(value = 2 * cos(1), gradient = cos(1) - sin(1)))
})

fitted_by <- function(objective, start) {
  fit <- nlminb(start, objective$fn, objective$gr, objective$he, control = list(rel.tol = 1e-14))
  list(estimates = fit$par, errors = sqrt(diag(solve(objective$he(fit$par)))))
}

test_that("an objective reproduces glm(), and shares its evaluations", {
  expected <- summary(glm(case ~ spontaneous + induced + age, binomial, infert, epsilon = 1e-14))
  x <- model.matrix(~ spontaneous + induced + age, infert)
  f <- function(theta, x, y) -sum(dbinom(y, 1, plogis(x %*% theta), log = TRUE))
  objective <- gpu_objective(f, x = x[rep(1:248, 2), ], y = rep(infert$case, 2))
  found <- fitted_by(objective, c(a = 0, b = 0, c = 0, d = 0))
  expect_equal(found$estimates, expected$coefficients[, 1L], tolerance = 1e-7, ignore_attr = TRUE)
  expect_equal(
    found$errors * sqrt(2), expected$coefficients[, 2L], tolerance = 1e-7, ignore_attr = TRUE
  )
  expect_equal(
    optim(numeric(4), objective$fn, objective$gr, method = "BFGS")$value, expected$deviance,
    tolerance = 1e-6
  )
  expect_lt(counted("bytes_uploaded", objective$fn(1:4 / 100)), 100)
  expect_identical(counted("launches", objective$gr(1:4 / 100)), 0)
})

test_that("an objective reproduces glm.nb()", {
  skip_if_not_installed("MASS")
  expected <- MASS::glm.nb(Days ~ Sex + Age + Eth, MASS::quine, control = glm.control(1e-12, 100))
  x <- model.matrix(expected)
  f <- function(theta, size) -sum(dnbinom(expected$y, size, mu = exp(x %*% theta), log = TRUE))
  joint <- fitted_by(gpu_objective(function(p) f(p[-1], exp(p[1]))), c(0, 3, numeric(5)))
  expect_equal(
    joint$estimates, c(log(expected$theta), coef(expected)), tolerance = 1e-6, ignore_attr = TRUE
  )
  by_size <- gpu_hessian(f, "size")(coef(expected), expected$theta)$hessian
  expect_equal(1 / sqrt(c(by_size)), expected$SE.theta, tolerance = 1e-4)
  # glm.nb() uses the expected information, which is the Hessian where the counts are their means.
  at_means <- function(theta) {
    eta <- x %*% theta
    means <- fitted(expected)
    sum((means + expected$theta) * log(exp(eta) + expected$theta) - means * eta)
  }
  expect_equal(
    solve(gpu_hessian(at_means)(coef(expected))$hessian), vcov(expected), tolerance = 1e-6
  )
})

test_that("an objective reproduces survreg()", {
  skip_if_not_installed("survival")
  lung <- survival::lung
  expected <- survival::survreg(survival::Surv(time, status) ~ age + sex, lung)
  f <- function(theta, x, data) {
    scale <- exp(x %*% theta[1:3])
    shape <- exp(-theta[4])
    -sum(ifelse(
      data$status == 2, dweibull(data$time, shape, scale, log = TRUE),
      pweibull(data$time, shape, scale, lower.tail = FALSE, log.p = TRUE)
    ))
  }
  found <- fitted_by(gpu_objective(f, model.matrix(expected), lung), c(6, 0, 0, 0))
  table <- summary(expected)$table
  expect_equal(found$estimates, table[, 1L], tolerance = 1e-6, ignore_attr = TRUE)
  expect_equal(found$errors, table[, 2L], tolerance = 1e-6, ignore_attr = TRUE)
})

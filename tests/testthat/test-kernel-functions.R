cases <- scalar_cases()

test_that("every function of real numbers has R's values and types", {
  unary <- c(
    "+", "-", "!", "abs", "sign", "floor", "ceiling", "trunc", "round", "signif", "sqrt", "exp",
    "expm1", "log", "log2", "log10", "log1p", "acos", "asin", "atan", "cosh", "sinh", "tanh",
    "acosh", "asinh", "atanh", "cospi", "sinpi", "tanpi", "cos", "sin", "tan", "gamma", "lgamma",
    "digamma", "trigamma", "factorial", "Re", "Im", "Mod", "Arg", "Conj", "is.na", "is.nan",
    "is.finite", "is.infinite", "as.logical", "as.integer", "as.numeric", "is.integer", "is.double",
    "is.numeric", "is.logical", "isTRUE", "isFALSE", "max", "length"
  )
  binary <- c(
    "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", ">", "<=", ">=", "&", "|", "&&", "||",
    "xor", "min", "max", "pmin", "pmax", "atan2"
  )
  calls <- c(
    unlist(lapply(unary, function(name) lapply(alist(x, i, p), function(a) call(name, a)))),
    unlist(lapply(binary, function(name) {
      Map(function(a, b) call(name, a, b), alist(x, i, i, p), alist(y, p, y, p))
    })),
    Reduce(function(code, k) call("+", code, call("/", quote(x), k)), 1:200, 0),
    alist(
      log(x, base = y), round(x / 7, 2), round(digits = -1, x = i %/% 3L), signif(x / 7, i %% 5L),
      pmax(x, y, i, na.rm = TRUE), min(i, p, x), ifelse(p, x, i), ifelse(x, i, 2L), i * i, i - 1L,
      -i - i, pi * .Machine$double.eps, NA_real_, -0.1, base::sqrt(x), 1 / (0L * -i)
    )
  )
  expect_like_mapply(function_listing(calls), cases$x, cases$y, cases$i, cases$p, tolerance = 1e-13)
})

test_that("complex numbers, draws and distributions work, and compile for the GPU", {
  local_cross_compiling()
  calls <- alist(
    x * x + y, x / y, x^2, sqrt(x), exp(x), log(x), Mod(x), Arg(x), Conj(x), x == y, -x,
    abs(x) <= 5, Mod(x) < 5, Mod(x) >= y, Mod(x) == 5, complex(real = y, imaginary = i),
    as.complex(i), as.double(x), sqrt(if (p) y else x), dnorm(y, i),
    pnorm(y, sd = 2, lower.tail = p, log.p = TRUE), stats::dexp(y, 2), dgamma(y, 2, scale = 3),
    choose(i, 2), runif(1, i, i), rnorm(1, y, 0)
  )
  z <- c(3 + 4i, -1 + 0.5i, 3 + 4.000000000000004i, 1e200 + 1i, 0.1i, NA)
  expect_like_mapply(
    function_listing(calls), z[-4L], c(-4, 2, 5, 0.5, 1), 1:5, 1:5 != 4L, tolerance = 1e-12
  )
  expect_like_mapply(function(z, bound) Mod(z) <= bound, rep(z, each = 5L), c(5, 0, -1, Inf, NA))
})

test_that("draws have the right distribution, differ by element and round, and follow set.seed()", {
  draws <- gpu_kernel(function(centre) {
    total <- 0
    for (k in 1:4) {
      total <- total + rnorm(1, centre)
    }
    list(
      uniform = runif(1), again = runif(1), total = total, exponential = rexp(1, 2),
      gamma = rgamma(1, 3, 2), beta = rbeta(1, 2, 5), lognormal = rlnorm(1), count = rpois(1, 4),
      heads = rbinom(1, 10, 0.3)
    )
  })
  set.seed(1)
  made <- as_host(draws(gpu_array(1, 5000)))
  fits <- function(values, ...) expect_gt(ks.test(values, ...)$p.value, 1e-3)
  fits(made$uniform, "punif")
  fits(made$total, "pnorm", 4, 2)
  fits(made$exponential, "pexp", 2)
  fits(made$gamma, "pgamma", 3, 2)
  fits(made$beta, "pbeta", 2, 5)
  fits(made$lognormal, "plnorm")
  expect_lt(abs(cor(made$uniform, made$again)), 0.05)
  expect_type(made$count, "integer")
  expect_equal(c(mean(made$count), mean(made$heads)), c(4, 3), tolerance = 0.03)
  expect_false(any(as_host(draws(gpu_array(1, 5000)))$uniform == made$uniform))
  set.seed(1)
  expect_identical(as_host(draws(gpu_array(1, 5000))), made)
})

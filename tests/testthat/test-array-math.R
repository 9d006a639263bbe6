math_functions <- setdiff(getGroupMembers("Math"), c("cumsum", "cumprod", "cummax", "cummin"))

test_that("maths functions follow R on special and ordinary reals", {
  set.seed(2)
  doubles <- c(
    special_values$double, rnorm(300) * 5, runif(100), seq(-6, 25, by = 0.25), 170.5, 172, -170.5
  )
  for (name in c(
    math_functions, getGroupMembers("Complex"), "is.na", "is.nan", "is.finite", "is.infinite"
  )) {
    # R's trigamma() overflows to NaN where the value is infinite.
    x <- if (name == "trigamma") doubles[!doubles %in% 1e-300] else doubles
    # Beside a pole R's own reflection formula has lost digits.
    tolerance <- if (name == "trigamma") 1e-11 else 1e-12
    near_zeros <- name %in% c("lgamma", "digamma", "cospi", "sinpi", "tanpi")
    for (values in list(x, special_values$integer, special_values$logical)) {
      expect_like_base(
        call(name, quote(x)), list(x = values), tolerance = tolerance, absolute = near_zeros
      )
    }
  }
})

test_that("exp and log1p are good to the last places over their whole range", {
  set.seed(33)
  sizes <- 10^runif(1e5, -320, 308)
  x <- c(
    runif(2e5, -1, 2), runif(1e5, -708, 710), sizes, -sizes, -1 + 2^-(1:53),
    sqrt(2) - 1 + (-5:5) * 1e-7, sqrt(0.5) - 1 + (-5:5) * 1e-7
  )
  expect_like_base(quote(log1p(x)), list(x = x), tolerance = 3 * 2^-52)
  expect_like_base(quote(exp(x)), list(x = x[x > -708 | x < -746]), tolerance = 2 * 2^-52)
  expect_like_base(quote(1 / log1p(x)), list(x = c(0, -0)))
})

test_that("maths functions follow R on complex values, branch cuts included", {
  set.seed(3)
  x <- c(special_values$complex, random_values(200, "complex") * 3, 40i, 40, 1e-9 + 1e-9i)
  for (name in c(
    math_functions, getGroupMembers("Complex"), "is.na", "is.nan", "is.finite", "is.infinite"
  )) {
    poles <- switch(name, atanh = c(1, -1), log2 = , log10 = 0)
    expect_like_base(
      call(name, quote(x)), list(x = x[!x %in% poles]), tolerance = 1e-13, absolute = TRUE
    )
  }
  data <- list(x = random_values(50, "complex"), y = random_values(50, "complex"))
  expect_like_base(
    expression(atan2(x, y), log(x, y), log(x, 3), round(x, 1), signif(x * 100, 2)), data,
    tolerance = 1e-13
  )
})

test_that("complex functions have R's parts at infinities", {
  edges <- c(-Inf, -2, -1, 0, 0.5, 1, Inf, NaN)
  z <- complex(real = edges, imaginary = rep(edges, each = length(edges)))
  expect_parts <- function(code, data) {
    parts <- list(call("Re", code), call("Im", code))
    expect_like_base(parts, data, tolerance = 1e-13, absolute = TRUE, nan_is_na = TRUE)
  }
  circular <- c("cos", "tan", "acos", "asin", "atan")
  for (name in c("exp", "log10", "sinh", circular, paste0(circular, "h"))) {
    expect_parts(call(name, quote(z)), list(z = z))
  }
  for (code in expression(x / y, x^y, log(x, y))) {
    expect_parts(code, combinations(x = z, y = z))
  }
  expect_parts(quote(atan2(x, y)), combinations(x = z, y = c(-1, 0.5i, 0.5 + 1i, Inf)))
  on_cut <- combinations(x = c(1 - 1i, -1 + 1i, 1 + 1i, -1 - 1i, 2 + 1i, -2, 1i), y = c(2i, -3i))
  expect_parts(quote(atan2(x * y, x)), on_cut)
})

test_that("round and signif pick R's digits", {
  set.seed(4)
  x <- c(
    special_values$double, 0.15, 0.25, 0.35, 2.675, 1234.5, seq(-5, 5, by = 0.005),
    rnorm(2000) * 10^sample(-8:12, 2000, TRUE)
  )
  for (digits in c(-400, -3:10, 2.6, 14, 400, Inf, NA)) {
    expect_like_base(
      quote(round(x, digits)), list(x = x, digits = digits), moved = "x", nan_is_na = is.na(digits)
    )
    expect_like_base(
      quote(signif(x, digits)), list(x = x[!abs(x) %in% c(1e-300, 1e300)], digits = digits),
      moved = "x", nan_is_na = is.na(digits)
    )
  }
  data <- list(x = x[21:60], i = c(15L, 25L, -1234L, NA), l = c(TRUE, NA), d = 0:3)
  expect_like_base(
    expression(
      round(x), signif(x), round(x, d), round(x, digits = 2), round(i), round(i, -1), round(i, 1),
      signif(i, 2), round(l), round(i, d)
    ),
    data
  )
})

test_that("logarithms take a base, and atan2 two operands", {
  data <- list(x = rep(special_values$double, each = 20), y = rep(special_values$double, 20))
  expect_like_base(
    expression(
      log(x, y), log(x, base = 2), log(base = 2, x), log(base = 3, x = x), log(2, x = x),
      log(b = y, x), log(x, 10), atan2(x, y), atan2(1, y)
    ),
    data,
    tolerance = 1e-15
  )
})

test_that("attributes follow R", {
  shapes <- assorted_shapes()
  for (x in shapes) {
    expect_like_base(
      expression(sqrt(x), is.na(x), Re(x), round(x, 1), log(x, 2), anyNA(x)), list(x = x),
      tolerance = 1e-15
    )
    expect_like_base(
      expression(atan2(x, y), atan2(y, x)), list(x = x, y = shapes$labelled), tolerance = 1e-15
    )
  }
})

test_that("bad arguments are refused", {
  x <- as_gpu(1:10)
  expect_error(round(x, "a"), class = "cuarray_argument_error")
  expect_error(log(x, list(2)), class = "cuarray_argument_error")
  expect_error(
    floor(x * 1i), "'floor' is not defined for complex", class = "cuarray_argument_error"
  )
})

test_that("a negative zero keeps its sign where it does in the running R", {
  odd <- c("log1p", "expm1", "sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "sqrt")
  for (name in odd) {
    expect_like_base(bquote(1 / .(as.name(name))(x)), list(x = c(-0, 0)))
  }
})

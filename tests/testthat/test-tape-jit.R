test_that("a replay gives the function's answer when shapes, branches and variables change", {
  rate <- 0.1
  f <- function(x, steps = 3, data) {
    for (step in seq_len(steps)) {
      x <- if (sum(x) > 0) x - rate * data$w else -x[rev(seq_along(x))]
    }
    list(x = x, size = sum(x^2), more = list("text", NULL, which.max(x), steps))
  }
  replayed <- gpu_jit(f)
  agrees <- function(...) expect_equal(replayed(...), f(...))
  data <- list(w = c(1, 2))
  expect_identical(recordings(for (k in 5:9) agrees(c(a = k, b = 1), data = data)), 1L)
  agrees(c(-3, 1), data = data)
  agrees(matrix(1:4, 2), data = data)
  agrees(c(5, 1), 5, data)
  expect_identical(recordings(agrees(c(5, 1), 5, list(w = c(2, 0.5)))), 0L)
  rate <- 0.2
  agrees(c(5, 1), 5, data)
  found <- replayed(as_gpu(c(5, 1)), 5, data)
  expect_true(is_gpu(found$x) && !is_gpu(found$size))
  expect_equal(as_host(found), f(c(5, 1), 5, data))
})

test_that("a replay follows masks, subscripts, sorts and missing values", {
  set.seed(1)
  functions <- list(
    function(x) x[x > 0], function(x) sort(x), function(x) median(x), function(x) var(x),
    function(x) ifelse(x > 0, 1L, 0.5), function(x) ifelse(x > 9, x, -x), function(x) any(x > 1),
    function(x) letters[which.max(x)], function(x) rep(1, sum(x > 0, na.rm = TRUE)),
    function(x) scale(x), function(x) quantile(x, na.rm = TRUE), function(x) range(x),
    function(x) besselI(abs(x), 1), function(x) unique(round(x)), function(x) rank(x),
    function(x) function() x, function(x) max(x > 0, na.rm = TRUE), function(x) cumsum(x > 0)
  )
  points <- c(
    replicate(12, rnorm(6), simplify = FALSE), list(c(1, NA, 2:5), c(NaN, 1:5), rep(NA_real_, 6))
  )
  seen <- function(value) if (is.function(value)) value() else value
  for (f in functions) {
    replayed <- gpu_jit(f)
    for (x in points) {
      expect_equal(
        suppressWarnings(seen(replayed(x))), suppressWarnings(seen(f(x))), label = deparse1(f)
      )
    }
  }
})

test_that("a function that is not pure runs each time, and the profile says why", {
  shared <- new.env()
  shared$total <- 0
  name <- "sum"
  reasons <- list(
    "calls `cat`" = function(x) cat(""), "calls `runif`" = function(x) x * runif(1),
    "an environment" = function(x) x + shared$total, "calls `<<-`" = function(x) name <<- "max",
    "cannot be seen" = function(x) sapply(x, name), "calls `Sys.time`" = function(x) Sys.time(),
    "calls `print`" = function(x) do.call("print", list(x)),
    "calls `get`" = function(x) get(name)(x),
    "is absent" = function(x) if (length(x) > 2) stats::no_such_function(x),
    "a warning" = function(x) suppress_none(x), "leave the GPU" = function(x) sprintf("%f", x)
  )
  suppress_none <- function(x) x + 1:3
  for (reason in names(reasons)) {
    capture.output(suppressWarnings(found <- host_reasons(gpu_jit(reasons[[reason]])(c(1, 2)))))
    expect_match(found, reason, fixed = TRUE)
  }
  strict <- gpu_jit(function(x) if (all(x > 0)) log(x) else stop("not positive"))
  expect_equal(strict(c(1, 2)), log(1:2))
  expect_error(strict(c(1, -2)), "not positive")
  expect_equal(strict(c(2, 2)), log(c(2, 2)))
})

test_that("a record keeps no intermediate results", {
  x <- gpu_eval(gpu_runif(2e5))
  smooth <- gpu_jit(function(x) {
    for (step in 1:100) x <- cumsum(x) / 1e5
    x
  })
  gc()
  before <- gpu_stats()$bytes_live
  expect_equal(as_host(smooth(x)), as_host(smooth(x)))
  gc()
  expect_lt(gpu_stats()$bytes_live - before, 16e5)
})

test_that("a gradient can be part of a replay", {
  slope <- gpu_gradient(function(x) sum(cosh(x - 1:2)))
  descend <- gpu_jit(function(x) {
    for (step in 1:30) x <- x - 0.5 * slope(x)$gradient
    x
  })
  expect_equal(descend(c(0.5, 0.5)), c(1, 2))
  expect_identical(recordings(expect_equal(descend(c(1.5, 2.5)), c(1, 2))), 0L)
})

# The constant's product is launched only while recording.
smoother <- function(rate, weights = as_gpu(diag(2))) {
  force(rate)
  force(weights)
  function(series) {
    level <- 0
    for (value in series) {
      level <- level + rate * sum(weights %*% weights) * (value - level) / 2
    }
    level
  }
}

test_that("a map is recorded once, though its closure is made anew", {
  withr::defer(gpu_trim())
  set.seed(1)
  weights <- as_gpu(diag(2))
  launches <- vapply(1:3, FUN.VALUE = 0, function(call) {
    x <- matrix(rnorm(60 * (30 + call)), 60)
    count <- counted("launches", found <- as_host(apply(as_gpu(x), 2, smoother(0.3, weights))))
    expect_equal(found, apply(x, 2, smoother(0.3, diag(2))))
    count
  })
  expect_lt(max(launches[2:3]), launches[[1L]] - 60)
  gpu_trim()
  x <- as_gpu(matrix(0, 60, 31))
  expect_gte(counted("launches", apply(x, 2, smoother(0.3, weights))), 120)
})

test_that("a kept record is not used for other values, shapes, types or branches", {
  withr::defer(gpu_trim())
  set.seed(2)
  x <- matrix(runif(1800), 60)
  check <- function(x, f, ...) {
    expect_equal(as_host(apply(as_gpu(x), 2, f, ...)), apply(x, 2, f, ...))
  }
  weights <- diag(2)
  for (rate in c(0.3, 0.4, 0.3)) {
    check(x, smoother(rate, weights))
    check(x[-1L, ], smoother(rate, weights))
    check(x > 0.5, smoother(rate, weights))
    check(x, function(series, rate) smoother(rate, diag(2))(series), rate)
    weights[1L, 2L] <- rate
  }
  signed <- function(series) if (series[[1L]] > 0) smoother(0.3, diag(2))(series) else stop("sign")
  check(x, signed)
  x[1L, 7L] <- -1
  expect_error(apply(as_gpu(x), 2, signed), "in slice 7: sign")
})

test_that("closures that share their variables in other ways have other records", {
  withr::defer(gpu_trim())
  x <- matrix(seq(0, 1, length.out = 1800), 60)
  reader <- function(rate) {
    force(rate)
    list(function() rate + 0, function() rate + 0 + 0, function() rate + 0 + 0 + 0)
  }
  low <- reader(0.1)
  high <- reader(0.5)
  for (middle in list(low, high)) {
    first <- low[[1L]]
    second <- middle[[2L]]
    third <- high[[3L]]
    f <- function(series) smoother(first() + second() * third(), diag(2))(series)
    expect_equal(as_host(apply(as_gpu(x), 2, f)), apply(x, 2, f))
  }
})

test_that("replicates draw the same numbers from a kept record as from a new one", {
  withr::defer(gpu_trim())
  walks <- function(seed) {
    set.seed(seed)
    gpu_replicate(50, {
      place <- 0
      for (step in 1:40) place <- place / 2 + rnorm(1) + sample(5, 1, replace = TRUE)
      place
    })
  }
  fresh <- lapply(1:2, function(seed) {
    gpu_trim()
    walks(seed)
  })
  expect_length(cuarray:::state$map_records, 1L)
  expect_identical(recordings(again <- lapply(1:2, walks)), 0L)
  expect_identical(again, fresh)
  expect_false(any(fresh[[1L]] == fresh[[2L]]))
})

test_that("a kept record holds neither the slices nor the frame that had them", {
  withr::defer(gpu_trim())
  live <- function() {
    gc()
    gpu_stats()$bytes_live
  }
  before <- live()
  local({
    x <- gpu_eval(matrix(gpu_rnorm(6e5), 60))
    apply(x, 2, function(series) smoother(0.3, diag(2))(series))
  })
  expect_length(cuarray:::state$map_records, 1L)
  expect_lt(live() - before, 1e5)
})

test_that("a replay tells apart arrays that with_gpu() made in turn", {
  withr::local_options(cuarray.min_size = 16)
  x <- matrix(1:64 + 0, 8)
  total <- NULL
  scaled <- gpu_jit(function(theta) theta * sum(total))
  for (round in 1:20) {
    found <- with_gpu({
      total <- x * round
      scaled(c(0.5, 1))
    })
    expect_identical(found, c(0.5, 1) * sum(x) * round)
  }
})

test_that("replicates that read their caller's arguments are inspected once, and force them once", {
  withr::defer(gpu_trim())
  means <- function(x, size) gpu_replicate(40, mean(x) + 0 * sum(runif(size)))
  forced <- 0
  data <- function(centre) {
    forced <<- forced + 1
    centre + -1:1
  }
  expect_identical(means(data(3), 2), rep(3, 40))
  expect_identical(recordings(again <- means(data(3), 2), "dependencies_of"), 0L)
  expect_identical(again, rep(3, 40))
  expect_identical(means(data(5), 2), rep(5, 40))
  expect_identical(forced, 3)
  expect_error(suppressWarnings(means(stop("no data"), 2)), "no data")
})

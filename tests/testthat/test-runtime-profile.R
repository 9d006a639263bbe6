test_that("a profile lists each event with its bytes, time and call", {
  data <- runif(1000)
  events <- gpu_profile({
    x <- as_gpu(data)
    total <- sum(x * 2)
    besselI(x, 1)
    as_host(x + 1)
  })
  expect_named(events, c("event", "bytes", "time", "call", "start", "fun", "reason"))
  expect_true(all(events$time >= 0))
  events <- events[!events$event %in% c("compile", "collection"), ]
  expect_identical(events$event, c("upload", "kernel", "download", "kernel", "download"))
  expect_identical(events$bytes, c(8000, 8, 8000, 8000, 8000))
  expect_identical(
    events$call[-2L], c("as_gpu(data)", "besselI(x, 1)", "as_host(x + 1)", "as_host(x + 1)")
  )
  expect_match(events$call[[2L]], "^sum\\(")
})

test_that("calls inside the user's functions are named, and a lazy value is computed", {
  x <- as_gpu(matrix(runif(20), 5))
  inner <- function(m) crossprod(m)
  events <- gpu_profile(inner(x) * 2)
  expect_identical(events$call[events$event == "kernel"], c("crossprod(m)", "inner(x) * 2"))
})

test_that("a new kernel shows as a compilation", {
  events <- in_new_process(
    quote(gpu_profile(gpu_kernel(function(x) x + 1L)(as_gpu(1:3)))$event),
    c(CUARRAY_CACHE_DIR = withr::local_tempdir())
  )
  expect_identical(events, c("upload", "compile", "kernel"))
})

test_that("profiles nest, may be empty, and end with an error", {
  expect_identical(nrow(gpu_profile(1 + 1)), 0L)
  expect_error(gpu_profile(stop(length(as_gpu(1:3)))), "3")
  outer <- gpu_profile(inner <- gpu_profile(as_gpu(1:3)))
  expect_identical(c(inner$event, outer$event), c("upload", "upload"))
})

test_that("an assignment can be profiled", {
  v <- as_gpu(c(1, 2, 3))
  events <- gpu_profile(v[c(2, 1)] <- v[2:3] + sum(v))
  expect_identical(as_host(v), c(9, 8, 3))
  expect_true("kernel" %in% events$event)
})

test_that("a summary says where the time went, and what kept work on the host", {
  withr::local_options(cuarray.min_size = 1000)
  frame <- list2env(list(x = runif(2e5)), parent = globalenv())
  events <- evalq(envir = frame, {
    smooth <- function(v) stats::runmed(v, 101)
    walk <- function(v) for (i in seq_along(v)) v[i] <- 0
    gpu_profile(with_gpu(list(sum(smooth(x * 2)), besselI(x, 1), walk(x + 1))))
  })
  found <- summary(events)
  expect_named(found$seconds, c("device", "transfers", "compiling", "host"))
  expect_true(all(found$seconds >= 0) && found$seconds[["transfers"]] > 0)
  expect_equal(sum(found$seconds), attr(events, "elapsed"))
  reasons <- setNames(found$host$reason, found$host$fun)
  expect_identical(
    unname(reasons[c("stats::runmed", "base::besselI", "walk")]),
    c("compiled code", "no method on the device: `besselI`", "a loop over single numbers")
  )
  expect_output(print(found), "stats::runmed")
  withr::local_pdf(NULL)
  expect_identical(plot(events), events)
  expect_identical(sum(summary(gpu_profile(1))$seconds[1:3]), 0)
})

test_that("a variable that holds a package's function is not reported as the package's", {
  frame <- list2env(list(x = runif(5e4)), parent = globalenv())
  events <- evalq(envir = frame, {
    transformed <- function(v, cdf) cdf(v, 3)
    gpu_profile(with_gpu(transformed(x, stats::pchisq)))
  })
  expect_identical(unique(summary(events)$host$fun), "transformed")
})

# A directory for the PATH, with stand-ins for nvidia-smi and for a conda that only notes its call.
local_driver <- function(cuda, cards, scope = parent.frame()) {
  home <- withr::local_tempdir(.local_envir = scope)
  file.copy(test_path("stand-ins", "nvidia-smi"), home)
  writeLines(c("#!/bin/sh", 'mkdir -p "$5" && echo "$*"'), file.path(home, "micromamba"))
  Sys.chmod(list.files(home, full.names = TRUE), "755")
  withr::local_path(home, .local_envir = scope)
  withr::local_envvar(
    DRIVER_CUDA = cuda, CARDS = cards, R_USER_DATA_DIR = home, .local_envir = scope
  )
  home
}

fetch_cuda <- function(...) {
  script <- system.file("scripts", "fetch-cuda", package = "cuarray")
  suppressWarnings(system2("sh", c(shQuote(script), ...), stdout = TRUE, stderr = TRUE))
}

test_that("the toolkit that is fetched suits the driver and the cards", {
  cases <- list(
    c("12.8", "8.6", "12.8"), c("12.9", "12.0", "12.8"), c("13.0", "8.9", "13.0"),
    c("14.1", "7.5 6.1", "13.0"), c("13.1", "8.6 7.0", "12.8")
  )
  for (case in cases) {
    prefix <- paste0(local_driver(case[[1L]], case[[2L]]), "/R/cuarray/cuda-", case[[3L]])
    expect_identical(fetch_cuda("--where"), prefix)
    expect_false(dir.exists(prefix))
    said <- fetch_cuda()
    expect_match(said[[1L]], "downloads about [0-9.]+ GB")
    expect_match(said[[2L]], paste0("conda-forge cuda-version=", case[[3L]]), fixed = TRUE)
    expect_identical(fetch_cuda(), prefix)
  }
})

test_that("nothing is fetched for a driver or a card that is too old", {
  home <- local_driver("12.4", "8.6")
  expect_match(fetch_cuda(), "supports CUDA 12.4.*Update")
  withr::local_envvar(DRIVER_CUDA = "13.0", CARDS = "6.1")
  expect_match(fetch_cuda(), "compute capability 7.0")
  withr::local_envvar(DRIVER_CUDA = "N/A")
  expect_match(fetch_cuda(), "no working NVIDIA driver")
  expect_false(dir.exists(file.path(home, "R")))
})

test_that("gpu_info() says how to build for a driver that this build cannot use", {
  local_driver("13.0", "8.6")
  shown <- in_new_process(
    variables = c(CUARRAY_BACKEND = "auto"), quote(list(gpu_info(), capture.output(gpu_info())))
  )
  advised <- any(grepl('configure.args = "--fetch-cuda"', shown[[2L]], fixed = TRUE))
  expect_identical(advised, shown[[1L]]$backend == "cpu")
  expect_null(in_new_process(quote(gpu_info()$advice), c(CUARRAY_BACKEND = "cpu")))
})

test_that("a card that cannot be used is known at the start", {
  problem <- function(capability, has_pools = TRUE, oldest = 75L, built = c(75L, 80L, 90L)) {
    .Call(cuarray:::C_card_problem, capability, has_pools, oldest, built)
  }
  for (capability in c(75L, 86L, 89L, 90L, 120L)) {
    expect_identical(problem(capability), "")
  }
  expect_match(problem(61L, oldest = 50L), "6.1, and cuarray needs 7.0")
  expect_match(problem(70L), "toolkit of this build needs 7.5")
  expect_match(problem(86L, has_pools = FALSE), "no memory pools")
  expect_match(problem(86L, built = c(89L, 90L)), "no code")
})

test_that("dead memory goes back between top-level statements", {
  script <- withr::local_tempfile(lines = c(
    "library(cuarray)", "show <- function() cat('held', gpu_stats()$bytes_live, '\\n')",
    "x <- gpu_eval(gpu_runif(5e6))", "for (k in 1:20) x <- gpu_eval(x + 1)", "show()",
    "rm(x)", "show()"
  ))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "", CUARRAY_MEMORY_LIMIT = "5e8"
  )
  said <- system2(
    file.path(R.home("bin"), "R"), c("--vanilla", "--no-echo", "--interactive"), stdin = script,
    stdout = TRUE, stderr = FALSE
  )
  held <- as.double(sub("held ", "", grep("^held", said, value = TRUE)))
  expect_lte(held[[1L]], 3 * 4e7)
  expect_identical(held[[2L]], 0)
})

test_that("emulated products are at least as accurate as R's, and count their workspace", {
  skip_if_not(on_cuda(), "only a GPU emulates")
  found <- in_new_process(variables = c(CUARRAY_EMULATE = "always"), quote({
    set.seed(1)
    x <- matrix(sample(2^26, 9000 * 70, TRUE) / 2^26, 9000)
    wide <- matrix(rnorm(80 * 4200), 80)
    odd <- replace(wide[, 1:90] * 10^(-45:44 * 3), c(3, 500), c(NA, Inf))
    z <- matrix(complex(real = rnorm(8100), imaginary = rnorm(8100)), 90)
    codes <- expression(
      crossprod(x), crossprod(wide), t(wide[, -1]) %*% wide, odd %*% t(wide[, 1:90]), z %*% z,
      cor(x)
    )
    plain <- mget(c("x", "wide", "odd", "z"))
    moved <- gpu_eval(lapply(plain, as_gpu))
    before <- gpu_stats()$bytes_allocated
    list(
      info = gpu_info(), actual = as_host(lapply(codes, eval, moved, globalenv())),
      expected = lapply(codes, eval, plain), bytes = gpu_stats()$bytes_allocated - before
    )
  }))
  skip_if_not(found$info$emulation, "needs CUDA 13.0 update 2")
  expect_match(capture.output(found$info), "emulated", all = FALSE)
  expect_equal(found$actual, found$expected, tolerance = 1e-14)
  expect_true(isSymmetric(found$actual[[2L]], tol = 0))
  expect_gt(found$bytes, 6 * 2^27)
  expect_false(in_new_process(quote(gpu_info()$emulation), c(CUARRAY_EMULATE = "never")))
})

test_that("work that takes many launches gives the values of small pieces", {
  skip_if_not(on_cuda(), "the CPU has no watchdog")
  set.seed(2)
  within <- function(x, ...) as_host(x[..., drop = FALSE])
  for (extents in list(c(150, 1e5), c(1.2e4, 300))) {
    points <- gpu_eval(gpu_array(gpu_runif(prod(extents)), extents))
    some <- c(1, 70, extents[[1L]] - 1:0)
    expect_identical(
      c(within(as_gpu(dist(points)), some, some)), c(as.matrix(dist(within(points, some, ))))
    )
  }
  wide <- gpu_eval(gpu_array(gpu_runif(200 * 2e4), c(200, 2e4)))
  distances <- unname(as.matrix(dist(as_host(wide))))
  found <- as_host(gpu_knn(wide, wide[1:70, ], 3))
  expect_identical(found$index, t(apply(distances[1:70, ], 1, order))[, 1:3])
  expect_equal(found$distance, t(apply(distances[1:70, ], 1, sort))[, 1:3])
  points <- gpu_eval(gpu_array(gpu_runif(9e4 * 20), c(9e4, 20)))
  expect_identical(
    within(gpu_knn(points, k = 3)$index, c(1, 9e4), ),
    as_host(gpu_knn(points, points[c(1, 9e4), ], 3)$index)
  )
  expect_equal(mean(pnorm(gpu_seq(1, 1e9) / 1e9 - 0.5 - 5e-10)), 0.5, tolerance = 1e-14)
  last <- gpu_eval(pnorm(gpu_seq(1, 2e8) / 2e8))[c(1, 1e8, 2e8)]
  expect_equal(as_host(last), pnorm(c(5e-9, 0.5, 1)))
  image <- gpu_eval(gpu_array(gpu_rpois(9e6, 3) + 0, c(3000, 3000)))
  expect_equal(gpu_conv2(image, matrix(1, 101, 101))[2900, 2900], sum(image[2850:2950, 2850:2950]))
  slices <- gpu_eval(gpu_array(gpu_rnorm(64 * 64 * 9000), c(64, 64, 9000)))
  expect_equal(within(batch_svd(slices)$d, , 9000)[, 1], svd(as_host(slices[, , 9000]))$d)
  setTimeLimit(elapsed = 0.3, transient = TRUE)
  expect_error(sum(qgamma(gpu_runif(1e11), 3)), "time limit")
  setTimeLimit()
  expect_identical(sum(as_gpu(1:4)), 10L)
})

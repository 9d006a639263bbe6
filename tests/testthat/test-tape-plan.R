# A plan has its own memory, so a run of it allocates only its results.
expect_planned <- function(code, bytes) expect_lte(counted("bytes_allocated", code), bytes)

descend <- function(theta, x, y) {
  for (step in 1:30) {
    theta <- theta - drop(crossprod(x, plogis(x %*% theta) - y)) / nrow(x)
    theta[2L] <- theta[2L] * 0.9 + mean(theta) / 10
  }
  list(theta = theta, loss = sum((x %*% theta - y)^2), same = y, fixed = c(theta[0L], 1))
}

test_that("a long replay is planned, and gives the same bits each time", {
  set.seed(1)
  x <- matrix(rnorm(600), 200)
  y <- runif(200)
  replayed <- gpu_jit(descend)
  starts <- replicate(3, rnorm(3), simplify = FALSE)
  replayed(starts[[1L]], x, y)
  rounds <- lapply(1:4, function(round) {
    .Call(cuarray:::C_finish_compiling)
    lapply(starts, replayed, x, y)
  })
  expect_equal(rounds[[1L]], lapply(starts, descend, x, y))
  expect_identical(unique(rounds), rounds[1L])
  expect_planned(found <- replayed(starts[[2L]], 2 * x, rev(y)), 1e4)
  expect_equal(found, descend(starts[[2L]], 2 * x, rev(y)))
  is_captured <- gpu_info()$backend == "cuda" && Sys.getenv("CUARRAY_COMPILE") != "never"
  expect_identical(counted("launches", replayed(starts[[2L]], x, y)) < 30, is_captured)
})

test_that("a plan of large, tall or float products gives the same bits each time", {
  set.seed(5)
  polish <- function(x) {
    for (step in 1:25) x <- 1.5 * x - x %*% crossprod(x) / 2
    x
  }
  for (shape in list(c(200, 200), c(4e4, 3))) {
    for (type in c("double", "float")) {
      x <- matrix(rnorm(prod(shape)), shape[[1L]]) / (3 * sqrt(shape[[1L]]))
      replayed <- gpu_jit(polish)
      found <- lapply(1:9, function(call) {
        .Call(cuarray:::C_finish_compiling)
        as_host(replayed(as_gpu(x, type)))
      })
      expect_identical(unique(found), found[1L])
      expect_equal(found[[9L]], polish(x), tolerance = if (type == "float") 1e-3 else 1e-10)
    }
  }
})

test_that("a plan's results outlast its next run, and can be its next inputs", {
  smooth <- function(u, rate) {
    for (step in 1:30) u <- u + rate * (mean(u) - u) + rev(u) / sum(u^2)
    u
  }
  replayed <- gpu_jit(smooth)
  rates <- seq(0.001, 0.009, length.out = 9)
  found <- Reduce(replayed, rates, as_gpu(sqrt(1:50)), accumulate = TRUE)
  expect_planned(replayed(found[[3L]], 0.002), 1000)
  expect_equal(as_host(found), Reduce(smooth, rates, sqrt(1:50), accumulate = TRUE))
})

test_that("a plan follows a large input that is replaced, written to or seen in another way", {
  withr::defer(gpu_trim())
  set.seed(2)
  iterate <- function(v, a) {
    for (step in 1:25) v <- tanh(drop(a %*% v) / sum(abs(v)))
    v
  }
  replayed <- gpu_jit(iterate)
  a <- matrix(rnorm(730^2), 730)
  v <- rnorm(730)
  agrees <- function(on_device) {
    expected <- iterate(v, as_host(on_device + 0))
    for (call in 1:9) expect_equal(as_host(replayed(v, on_device)), expected)
    expect_planned(replayed(v, on_device), 2e4)
  }
  square <- gpu_eval(t(as_gpu(a)))
  agrees(square)
  agrees(t(square))
  square[3L, 5L] <- 40
  agrees(square)
  agrees(gpu_eval(square * 2))
})

test_that("a plan keeps a constant's values when its memory is written to", {
  weights <- gpu_eval(as_gpu(sin(1:2e4)))
  doubled <- weights * 2
  f <- function(v) {
    for (step in 1:25) v <- cos(v * sum(v[1L] * doubled) + sum(v[2L] * kept))
    v
  }
  kept <- weights
  expected <- as_host(f(c(0.1, 0.2)))
  replayed <- gpu_jit(f)
  for (call in 1:20) {
    expect_equal(replayed(c(0.1, 0.2)), expected)
    if (call == 6L) {
      weights[7L] <- 100
    }
  }
  expect_planned(replayed(c(0.1, 0.2)), 100)
  expect_identical(c(kept[7L], weights[7L]), c(sin(7), 100))
})

test_that("a replay that reads values or calls a library is run step by step", {
  functions <- list(
    function(v) {
      for (step in 1:30) v <- if (sum(v) > 1) v / 2 - mean(v) / 4 else v * 3 + max(v)
      v
    },
    function(v) {
      for (step in 1:30) v <- cumsum(v) / sum(v) + v[order(v)]
      v
    },
    function(v) {
      for (step in 1:20) v <- solve(diag(3) + outer(v, v), v + 1)
      v
    }
  )
  for (f in functions) {
    replayed <- gpu_jit(f)
    for (scale in c(rep(1, 5), 1.001, 7, 1)) {
      expect_equal(replayed(scale * c(0.3, 0.1, 0.2)), f(scale * c(0.3, 0.1, 0.2)))
    }
  }
})

test_that("planned replicates draw as new ones do, and leave other draws alone", {
  withr::defer(gpu_trim())
  set.seed(3)
  noise <- gpu_rnorm(260)
  walks <- function(seed) {
    set.seed(seed)
    gpu_replicate(300, {
      place <- numeric(260)
      for (step in 1:30) {
        proposal <- place + rnorm(260, sd = 0.01) + noise / 100
        if (log(runif(1)) < sum(place^2) - sum(proposal^2)) place <- proposal
      }
      place
    })
  }
  fresh <- lapply(1:6, function(seed) {
    gpu_trim()
    walks(seed)
  })
  expect_identical(lapply(1:6, walks), fresh)
  expect_planned(walks(7), 5 * 8 * 260 * 300)
})

test_that("gpu_trim() and a want of memory free a plan, which is then made again", {
  x <- matrix(sin(1:6000), 2000)
  y <- cos(1:2000)^2
  replayed <- gpu_jit(descend)
  expected <- descend(c(0.1, 0.2, 0.3), x, y)
  live <- vapply(1:2, FUN.VALUE = c(0, 0), function(round) {
    for (call in 1:4) expect_equal(replayed(c(0.1, 0.2, 0.3), x, y), expected)
    gc()
    held <- gpu_stats()$bytes_live
    gpu_trim()
    c(held, gpu_stats()$bytes_live)
  })
  expect_true(all(live[1L, ] - live[2L, ] > 8 * length(x)))
  expect_identical(live[, 1L], live[, 2L])
  for (number in seq(1, 40, 3)) {
    .Call(cuarray:::C_fail_allocation, number)
    tryCatch(replayed(c(0.1, 0.2, 0.3), x, y), cuarray_memory_error = identity)
    .Call(cuarray:::C_fail_allocation, 0L)
    expect_equal(replayed(c(0.1, 0.2, 0.3), x, y), expected)
  }
})

test_that("a replay does equal steps once, and tells apart those that are nearly equal", {
  set.seed(4)
  x <- matrix(round(rnorm(2000), 1), 200)
  x[3L, 4L] <- NA
  launches <- function(f) {
    gpu_trim()
    on_device <- as_gpu(x[-3L, ])
    apply(on_device, 1, f)
    counted("launches", gpu_eval(apply(on_device, 1, f)))
  }
  expect_identical(
    launches(function(r) median(r) + mean(r^2) * median(r) / mean(r^2)),
    launches(function(r) median(r) + mean(r^2))
  )
  # R's compiler would take a literal -0 for the 0 beside it.
  minus <- -1 / Inf
  expect_mapped(x = x, function(r) {
    c(
      r + 1, r + 1L, r + 2, 1 - r, r - 1, 1 / (r * 0), 1 / (r * minus), r[1:3], r[2:4],
      sum(r), sum(r, na.rm = TRUE), mean(r), dnorm(r), dnorm(r, log = TRUE), pnorm(r), order(r),
      order(r, decreasing = TRUE), order(r, na.last = FALSE), r[c(2, 1, 7)], r[c(2, 1, 8)],
      rowSums(matrix(r, 2)), colSums(matrix(r, 2)), rowSums(matrix(r, 5)), any(r[4L] > 0),
      any(r[4L] > 0, na.rm = TRUE), all(r[4L] > 0), all(r[4L] > 0, na.rm = TRUE), r[c(1, 3, 5)]
    )
  })
})

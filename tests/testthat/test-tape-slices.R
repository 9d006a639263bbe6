# On a GPU a small slice's steps become one kernel, which must give the steps' own bits.
# Elsewhere its source is compiled, and the steps run.
expect_fused <- function(f, x, margin = 1L) {
  label <- deparse1(body(f))
  gpu_trim()
  expect_mapped(f, x, margin, label = label)
  on_device <- as_gpu(x)
  expect_same_bits(apply(on_device, margin, f), label)
  if (on_cuda() && Sys.getenv("CUARRAY_COMPILE") != "never") {
    launches <- counted("launches", gpu_eval(apply(on_device, margin, f)))
    expect_lte(launches, if ("for" %in% all.names(body(f))) 150 else 4, label = label)
  }
}

local_cross_compiling()
set.seed(1)
x <- matrix(rnorm(333 * 12), 333)
a <- matrix(rnorm(16), 4) / 4

test_that("sums, products, assignments and branches of a slice run as one kernel", {
  odd <- rep(c(TRUE, FALSE), 6)
  awkward_rows <- rbind(x, replace(x[1L, ], 3L, NA), Inf, 0, 1e308)
  expect_fused(function(r) (mean(r[odd]) - mean(r[!odd])) / sd(r), x)
  expect_fused(function(r) c(sum(r), mean(r, na.rm = TRUE), prod(r), max(r)), awkward_rows)
  expect_fused(function(r) c(var(r), sd(r, na.rm = TRUE)), awkward_rows)
  expect_fused(function(r) r[which.max(r)] - rev(r)[c(2, 2, 13)] + sum(r > 0), t(x), 2L)
  expect_fused(function(r) c(sum(r > 0L), max(r) + r[1:2], any(r > 1L)), round(x) + 0L > 0)
  expect_fused(x = x, function(r) {
    m <- matrix(r, 4)
    m[2L, ] <- colSums(a %*% m)
    m[c(1, 7, 1)] <- r[1:3]
    rbind(crossprod(m), r[1:3]) * if (r[[1L]] > 0) 2 else pnorm(r[2L])
  })
  expect_fused(function(r) (sum(r) * 1i)^2 / (mean(r) + 2i), x)
})

test_that("a slice that takes another way is found in the kernel", {
  expect_mapped(function(r) if (sum(r) > 0) c(sum(r^2), max(r)) else range(r[r[[1L]]^0 + 1:3]), x)
})

test_that("a loop's rounds run in the kernel, with a thread or a team for each slice", {
  series <- matrix(rnorm(90 * 70), 90)
  expect_fused(x = series, margin = 2L, function(s) {
    state <- numeric(4)
    spread <- diag(4)
    for (value in s) {
      spread <- a %*% spread %*% t(a) + diag(4)
      state <- drop(a %*% state) + spread[, 1L] * (value - state[[1L]]) / (spread[1L, 1L] + 1)
    }
    c(state, spread)
  })
  # With so many slices, a back end with no such kernel takes the rounds as one step too.
  expect_mapped(x = matrix(runif(70 * 300), 70), margin = 2L, function(s) {
    spread <- diag(4)
    total <- 0
    for (value in s) {
      spread <- solve(a %*% spread %*% t(a) + diag(4))
      total <- total + value * sum(spread)
    }
    c(total, spread)
  })
  for (rows in c(100, 700)) {
    design <- matrix(rnorm(rows * 3), rows)
    events <- matrix(rbinom(rows * 300, 1, 0.5), rows)
    expect_fused(x = events, margin = 2L, function(y) {
      beta <- numeric(3)
      for (round in 1:70) {
        p <- drop(plogis(design %*% beta))
        p[c(2, 5, 2)] <- mean(p)
        beta <- beta + drop(crossprod(design, y - p)) / length(y) + (max(p) - 0.5) / 1e3
      }
      c(beta, p[1:3])
    })
  }
})

test_that("replicates draw the same bits in the kernel", {
  design <- matrix(rnorm(600), 200)
  expect_same_bits(gpu_replicate(400, sd(rnorm(10)) + sum(rpois(3, 4))))
  rolled <- rounds_rolled(expect_same_bits(gpu_replicate(7, {
    beta <- numeric(3)
    loss <- Inf
    for (round in 1:300) {
      proposal <- beta + rnorm(3, sd = 0.1)
      value <- sum(log1p(exp(design %*% proposal)))
      if (log(runif(1)) < loss - value) {
        beta <- proposal
        loss <- value
      }
    }
    beta
  })))
  # So few chains are worth mapping only as a slice kernel.
  expect_identical(rolled > 0, on_cuda())
})

test_that("a kernel reads a constant as it was, when its memory has been written to", {
  weights <- gpu_eval(as_gpu(sin(1:2e4)))
  kept <- weights
  f <- function(r) sum(r * kept[which.max(r) + 0:11]) + mean(r)
  expected <- as_host(apply(as_gpu(x), 1, f))
  weights[7L] <- 100
  expect_same_bits(apply(as_gpu(x), 1, f))
  expect_identical(as_host(apply(as_gpu(x), 1, f)), expected)
})

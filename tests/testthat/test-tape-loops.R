expect_rolled <- function(f, x, rounds, ...) {
  gpu_trim()
  expect_identical(rounds_rolled(expect_mapped(f, x, ...)), rounds, label = deparse1(body(f)))
}

set.seed(1)
series <- matrix(runif(320 * 100), 320)
few <- series[, 1:4]

test_that("a long loop in a map is recorded as one round", {
  expect_rolled(x = series, rounds = 97, function(r) {
    level <- 0
    for (value in r) level <- level + 0.3 * (value - level)
    c(level, value)
  })
  expect_rolled(x = series, rounds = 96, function(r) {
    for (i in 2:length(r)) r[i] <- r[i] + r[i - 1L] / 2
    c(r, i)
  })
  expect_rolled(x = few, rounds = 197, function(r) {
    fit <- list(mean = 0, more = list(count = 0L, name = "level"), root = c(a = 1, b = 2))
    for (weight in sqrt(1:200)) {
      fit$mean <- fit$mean + (sum(r) - fit$mean) / (weight + 1)
      fit$more$count <- fit$more$count + (r[[1L]] * weight > 5)
      fit$root <- (fit$root + r[1:2] / fit$root) / 2
      last <- fit$mean * weight
    }
    c(last, fit$more$count, fit$root, nchar(fit$more$name))
  })
})

test_that("a round may branch on its number, skip its rest, and use closures and gradients", {
  expect_rolled(x = few, rounds = 97, function(r) {
    total <- step <- 0
    scaled <- function() sum(r) / step
    for (step in 1:100) {
      r <- cos(r)
      if (step %% 3L == 0L) total <- total + r[2L] else total <- total * 0.9
      total <- total + scaled()
      if (length(r) == 4L) next
      total <- 0
    }
    total
  })
  slope <- gpu_gradient(function(theta, r) sum(log(cosh(r - theta))))
  expect_rolled(x = few, rounds = 77, function(r) {
    theta <- 0.5
    for (step in 1:80) theta <- theta - slope(theta, r)$gradient / 5
    theta
  })
})

test_that("loops nest, and follow one another", {
  expect_rolled(x = few, rounds = 67 + 77 + 4 * 62, function(r) {
    for (outer in 1:70) {
      for (inner in 1:65) r <- r + (rev(r) - r) * outer / (100 + inner)^2
      r <- sqrt(r + 1)
    }
    for (again in 80:1) r <- r + again / sum(r)
    r
  })
})

test_that("rounds that differ are left to R, and those between them are not", {
  uneven <- list(
    function(r) {
      parts <- as.list(1:100)
      for (i in 1:100) r <- cos(r) + parts[[i]]
      r
    },
    function(r) {
      path <- NULL
      for (i in 1:70) path <- c(path, sum(r) * i)
      path
    },
    function(r) {
      for (i in 1:100) r <- r + mean(rep(r, i)[seq_len(i)])
      r
    },
    function(r) {
      for (i in 1:100) {
        grow <- function(v) v * (1 + 1 / i)
        r <- grow(r)
      }
      r
    },
    function(r) {
      for (name in rep(c("u", "v"), 40)) r <- switch(name, u = cos(r), v = r^2)
      r
    }
  )
  for (f in uneven) {
    expect_rolled(f, few, 0)
  }
  rolled <- rounds_rolled(expect_mapped(x = few, function(r) {
    for (i in 1:1000) {
      r <- cos(r + i)
      if (i == 400) r <- sort(r)
      if (i > 900) break
    }
    c(r, i)
  }))
  expect_gt(rolled, 800)
})

test_that("a slice that leaves a loop early, or fails in it, does so as in R", {
  settle <- function(r) {
    for (i in 1:150) {
      r[[1L]] <- r[[1L]] + 0.01
      if (r[[1L]] > 2.47) break
    }
    c(r, i)
  }
  x <- few
  x[, 1L] <- replace(x[, 1L] / 2, c(7L, 90L), c(1.5, 2.005))
  expect_gte(rounds_rolled(expect_mapped(settle, x)), 147)
  fails <- function(r) {
    for (i in 1:150) if ((r[[1L]] <- r[[1L]] + 0.01) > 2.47) stop("too far") else r <- r + 0
    r
  }
  expect_error(apply(as_gpu(x), 1, fails), "in slice 7: too far")
})

test_that("a default is evaluated when R would evaluate it", {
  late <- function(r, doubled = level * 2) {
    level <- r[[1L]]
    total <- 0
    for (i in 1:100) {
      level <- level + 1
      if (i > 50) total <- total + doubled
    }
    total
  }
  expect_mapped(late, few)
  expect_mapped(x = few, function(r, doubled = level * 2) {
    level <- r[[1L]]
    total <- 0
    if (r[[2L]] > 0.5) total <- doubled
    level <- level + 1
    total + doubled
  })
})

test_that("replicates draw the same in a loop as in its rounds written out", {
  walk <- function(halves) {
    set.seed(2)
    gpu_replicate(300, {
      place <- rnorm(2)
      for (half in seq_len(halves)) {
        for (step in seq_len(100 / halves)) {
          proposal <- place + rnorm(2) + sample(3, 1, TRUE) - 2
          if (log(runif(1)) < sum(place^2 - proposal^2) / 2) place <- proposal
        }
      }
      c(place, runif(1))
    })
  }
  expect_identical(rounds_rolled(rolled <- walk(1)), 97)
  expect_identical(rounds_rolled(written_out <- walk(2)), 0)
  expect_equal(rolled, written_out, tolerance = 1e-12)
  expect_identical(walk(1), rolled)
})

test_that("a replayed loop gives R's answer for each input, and the same bits each time", {
  set.seed(3)
  descend <- function(theta, x, y, rate) {
    for (k in seq_len(300)) {
      slope <- drop(crossprod(x, plogis(x %*% theta) - y)) / nrow(x)
      theta <- theta - rate * slope / sqrt(k)
      rate <- rate * 0.999
    }
    list(theta = theta, slope = slope, rate = rate, rounds = k)
  }
  x <- matrix(rnorm(600), 200, dimnames = list(NULL, c("a", "b", "c")))
  replayed <- gpu_jit(descend)
  cases <- replicate(3, list(rnorm(3), x, runif(200), runif(1)), simplify = FALSE)
  expect_identical(rounds_rolled(found <- lapply(cases, do.call, what = replayed)), 297)
  expect_equal(found, lapply(cases, do.call, what = descend))
  .Call(cuarray:::C_finish_compiling)
  expect_identical(lapply(cases, do.call, what = replayed), found)
})

test_that("a replayed loop that reads values, and one with a gradient, are written out", {
  halve <- function(v) {
    for (step in 1:80) v <- if (sum(v) > 1) v / 2 else v * 3
    v
  }
  expect_identical(rounds_rolled(found <- gpu_jit(halve)(c(0.3, 0.4))), 0)
  expect_equal(found, halve(c(0.3, 0.4)))
  smooth <- function(v) {
    for (step in 1:80) v <- v + sin(rev(v)) / 50
    sum(v)
  }
  expect_identical(rounds_rolled(expect_gradient(smooth, c(0.3, 0.4), second = FALSE)), 0)
})

test_that("a loop of many rounds can be interrupted", {
  count <- function(v) {
    for (step in seq_len(1e9)) v <- v + cos(v)
    v
  }
  setTimeLimit(elapsed = 1, transient = TRUE)
  withr::defer(setTimeLimit())
  expect_error(gpu_jit(count)(c(0.1, 0.2)), "time limit")
  expect_identical(gpu_jit(function(v) v + 1)(c(0.1, 0.2)), c(0.1, 0.2) + 1)
})

test_that("a round may use its number as R does", {
  set.seed(4)
  w <- rnorm(200)
  table <- data.frame(u = w, kind = factor(rep(1:4, 50)))
  rounds <- expression(
    s + w[i + 150] * r[1], s + sum(w[-i]) * r[1], s + table$u[i] * r[1], s + table[i, 1] * r[1],
    s + (table$kind[i] == 2) * r[1], s + nchar(paste(i)) * r[1], s + ifelse(i > 40, 1L, 0.5) * r[1],
    s + switch(i %% 2 + 1, r[1], r[2]), s + sum(r[i - 50], na.rm = TRUE), s + isTRUE(i > 60) * r[1],
    s + sum(k <- sum(k, 30000000L), r[1]), s + is.na(k <- k * 2L) * r[1], s + sum(head(r, i %% 5)),
    s + (out[i + 60] <- r[1]), s + sum(sapply(1:3, function(j) r[j] * i)), s + (i <- i * 2) * r[1]
  )
  for (round in rounds) {
    f <- eval(bquote(function(r) {
      s <- 0
      k <- 1L
      out <- numeric(100)
      for (i in 1:100) s <- .(round)
      c(s, k, sum(out), i)
    }))
    suppressWarnings({
      expect_mapped(f, few, label = deparse1(round))
      expect_equal(gpu_jit(f)(few[1L, ]), f(few[1L, ]), label = deparse1(round))
    })
  }
})

test_that("a replayed loop follows its data from one call to the next", {
  set.seed(9)
  f <- function(w, v) {
    for (step in 1:400) w <- w + (crossprod(v, v %*% w) - crossprod(v) %*% w * 1.5) / 900
    w
  }
  replayed <- gpu_jit(f)
  w <- matrix(rnorm(12), 4)
  v <- matrix(rnorm(80), 20)
  for (data in list(as_gpu(v), creategpu(v, 20, 4))) {
    own <- v
    for (call in 1:6) {
      if (call > 3L) {
        data[call, 1L] <- own[call, 1L] <- call
      }
      expect_equal(as_host(replayed(as_gpu(w), data)), f(w, own))
    }
  }
})

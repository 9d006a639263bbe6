mapped_replicate <- function(n, code) {
  found <- NULL
  call <- call("gpu_replicate", n, substitute(code))
  frame <- parent.frame()
  expect_identical(host_reasons(found <- eval(call, frame)), character(), label = deparse1(call))
  found
}

test_that("replicates draw from their distributions, independently and repeatably", {
  draw <- function() {
    c(
      runif(1, 1, 3), rnorm(2, 1, 2), rlnorm(1), rexp(1, 2), rgamma(1, 2, 3), rchisq(1, 3),
      stats::rt(1, 4), rbeta(1, 2, 3), rpois(1, 3), rbinom(1, 10, 0.3), sample(6, 1), gpu_runif(1)
    )
  }
  set.seed(1)
  found <- mapped_replicate(20000, draw())
  set.seed(1)
  expect_identical(gpu_replicate(20000, draw()), found)
  expect_false(identical(gpu_replicate(20000, draw()), found))
  uniforms <- cbind(
    punif(found[1L, ], 1, 3), pnorm(found[2L, ], 1, 2), pnorm(found[3L, ], 1, 2),
    plnorm(found[4L, ]),
    pexp(found[5L, ], 2), pgamma(found[6L, ], 2, 3), pchisq(found[7L, ], 3), pt(found[8L, ], 4),
    pbeta(found[9L, ], 2, 3), found[13L, ]
  )
  expect_gt(min(base::apply(uniforms, 2L, function(u) ks.test(u, "punif")$p.value)), 1e-4)
  expect_counts(tabulate(pmin(found[10L, ], 8) + 1, 9), c(dpois(0:7, 3), 1 - ppois(7, 3)))
  expect_counts(
    tabulate(pmin(found[11L, ], 7) + 1, 8), c(dbinom(0:6, 10, 0.3), 1 - pbinom(6, 10, 0.3))
  )
  expect_counts(tabulate(found[12L, ], 6), rep(1 / 6, 6))
  neighbours <- cor(cbind(uniforms[-1L, ], uniforms[-20000L, ]))
  expect_lt(max(abs(neighbours[upper.tri(neighbours)])), 4.5 / sqrt(20000))
})

test_that("a branch on a draw biases nothing", {
  set.seed(2)
  tries <- mapped_replicate(20000, {
    count <- 1
    while ((u <- runif(1)) < 0.5) count <- count + 1
    c(count, u)
  })
  expect_counts(tabulate(pmin(tries[1L, ], 8), 8), c(2^-(1:7), 2^-7))
  expect_gt(ks.test(tries[2L, ], "punif", 0.5, 1)$p.value, 1e-4)
})

test_that("permutations and bootstraps are mapped", {
  set.seed(3)
  orders <- mapped_replicate(6000, sample(3))
  expect_type(orders, "integer")
  expect_counts(as.vector(table(colSums(orders * c(100, 10, 1)))), rep(1 / 6, 6))
  expect_false(any(base::apply(mapped_replicate(500, sample.int(200, 5)), 2L, anyDuplicated) > 0L))
  expect_equal(
    mean(mapped_replicate(9000, sample(c(0, 1), 1, prob = c(1, 3)))), 0.75, tolerance = 0.03
  )
  x <- cbind(1, cars$speed)
  y <- cars$dist
  expect_equal(sd(mapped_replicate(4000, cor(x[, 2], sample(y)))), 1 / 7, tolerance = 0.05)
  both <- mapped_replicate(300, {
    i <- sample(nrow(x), replace = TRUE)
    c(solve(crossprod(x[i, ]), crossprod(x[i, ], y[i])), i)
  })
  expected <- base::apply(both[-(1:2), ], 2L, function(i) lm.fit(x[i, ], y[i])$coefficients)
  expect_equal(both[1:2, ], expected, ignore_attr = TRUE)
})

test_that("products of resampled rows are R's, and write out no slice's rows", {
  set.seed(5)
  x <- matrix(rnorm(600 * 7, 50), 600)
  y <- rpois(600, 4)
  picks <- matrix(sample(600, 700 * 40, TRUE), 700)
  products <- function(i) c(crossprod(x[i, ]), crossprod(x[i, ], y[i]), y[i] %*% x[i, ])
  expect_mapped(products, picks, 2L)
  expect_mapped(products, picks[, 1:3], 2L)
  expect_mapped(function(i) c(t(x[i, ]) %*% x[i, ], tcrossprod(t(x[i, ]), t(y[i]))), picks, 2L)
  square <- matrix(rnorm(600^2), 600)
  turned <- function(i) c(sum(t(square[i, ]) %*% t(square[i, ])), sum(tcrossprod(square[i, ])))
  expect_mapped(turned, picks[1:600, 1:2], 2L)
  expect_mapped(function(i) c(crossprod(x[i, ], x[rev(i), 2:3]), x[i, ] %*% x[1L, ]), picks, 2L)
  expect_mapped(function(i) sum(y[i] * y[i]) - drop(y[i] %*% y[i]), replace(picks, 900, 601L), 2L)
  expect_mapped(function(i) tabulate(i - 2L, 9L), picks, 2L)
  square <- as_host(apply(as_gpu(picks), 2L, function(i) crossprod(x[i, ])))[, 40L]
  expect_true(isSymmetric(matrix(square, 7L), tol = 0))
  many <- gpu_eval(as_gpu(picks[, rep(1:40, 20L)]))
  for (f in c(function(i) crossprod(x[i, ]), function(i) t(x[i, ]) %*% x[i, ])) {
    bytes <- counted("bytes_allocated", gpu_eval(apply(many, 2L, f)))
    expect_product_takes_under(bytes, 8 * length(many) * ncol(x) / 2)
  }
  x[3L, 2L] <- Inf
  x[5L, 1L] <- NA
  expect_mapped(function(i) crossprod(x[i, ]), picks, 2L)
})

test_that("many chains of Hamiltonian Monte Carlo find their target", {
  energy <- gpu_gradient(function(q) sum((q - 1:2)^2 / c(1, 4)) / 2)
  set.seed(4)
  ends <- mapped_replicate(4000, {
    q <- c(0, 0)
    for (round in 1:80) {
      p <- rnorm(2)
      start <- energy(q)
      half <- p - 0.6 * start$gradient
      end <- energy(q + 1.2 * half)
      if (log(runif(1)) < start$value - end$value + sum(p^2 - (half - 0.6 * end$gradient)^2) / 2) {
        q <- q + 1.2 * half
      }
    }
    q
  })
  expect_equal(rowMeans(ends), c(1, 2), tolerance = 0.06)
  expect_equal(base::apply(ends, 1L, sd), c(1, 2), tolerance = 0.05)
})

test_that("replicates have replicate()'s shape, and R's stream where they cannot be mapped", {
  labelled <- matrix(1, 2, 3, dimnames = list(c("a", "b"), NULL))
  for (value in list(1, c(a = 1), c(a = 1, b = 2), labelled, matrix(1))) {
    for (n in c(0, 1, 3)) {
      expect_identical(gpu_replicate(n, value + 0 * runif(1)), replicate(n, value + 0 * runif(1)))
    }
  }
  for (code in expression(rcauchy(1), paste(runif(1)), rwilcox(1, 2, 3), sample(letters, 2))) {
    set.seed(5)
    found <- eval(call("gpu_replicate", 50, code))
    set.seed(5)
    expect_identical(found, eval(call("replicate", 50, code)))
  }
})

test_that("a caller's argument is drawn once", {
  totals <- function(x) gpu_replicate(50, sum(x) + 0 * runif(1))
  set.seed(6)
  found <- totals(rnorm(3))
  set.seed(6)
  expect_equal(found, rep(sum(rnorm(3)), 50))
  weigh <- function(x, w, unused) apply(x, 1, function(r) if (r[1] > 9) unused else sum(r * w))
  set.seed(6)
  found <- weigh(as_gpu(diag(3)), rnorm(3), 0)
  expect_true(is_gpu(found))
  set.seed(6)
  expect_equal(as_host(found), rnorm(3))
  expect_identical(as_host(weigh(as_gpu(diag(3)), 1:3, stop("never"))), c(1, 2, 3))
})

test_that("long permutations are whole, even and independent", {
  set.seed(6)
  for (count in c(1000, 1022, 1024)) {
    orders <- mapped_replicate(2000, sample(count))
    expect_true(all(base::apply(orders, 2L, sort) == seq_len(count)))
    scaled <- (orders - runif(length(orders))) / count
    expect_draws_from(scaled[c(1L, count), ], "unif")
    expect_independent(c(scaled[c(TRUE, FALSE), ][1:400, ]), c(scaled[c(FALSE, TRUE), ][1:400, ]))
    expect_independent(c(scaled[, -1L]), c(scaled[, -2000L]))
    fixed <- colSums(orders == seq_len(count))
    expect_counts(tabulate(pmin(fixed, 3) + 1), c(dpois(0:2, 1), ppois(2, 1, FALSE)))
    expect_draws_from(c(cor(seq_len(count), orders)) * sqrt(count - 1), "norm")
    inversions <- base::apply(orders[, 1:100], 2L, function(order) {
      sum(outer(order, order, ">") & upper.tri(diag(count)))
    })
    expect_counts(tabulate(inversions %% 2 + 1, 2L), c(1, 1))
  }
  picks <- mapped_replicate(500, sample(1e9, 30))
  expect_false(any(base::apply(picks, 2L, anyDuplicated) > 0))
  expect_draws_from(c(picks), "unif", 0, 1e9)
})

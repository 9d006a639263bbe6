test_that("cor, cov, var and sd follow R", {
  set.seed(25)
  awkward <- cbind(
    constant = 0.1, a = rnorm(12), missing = c(NA, rnorm(11)), b = rnorm(12) + 1e9,
    nan = c(rnorm(11), NaN)
  )
  cases <- list(
    random_array(c(12, 4), named = TRUE), random_array(c(12, 3), "integer"),
    random_array(c(12, 2), "logical"), awkward, rnorm(12), c(NA, rnorm(11)), random_array(c(12, 1)),
    rep(2, 12)
  )
  for (x in cases) {
    alone <- expression(
      cor(x), cov(x), var(x), sd(x), var(x, na.rm = TRUE), sd(x, na.rm = TRUE),
      cor(x, use = "complete"), cov(x, use = "all")
    )
    expect_like_base(alone, list(x = x), tolerance = 1e-12, absolute = TRUE)
    for (y in cases) {
      expect_like_base(
        expression(cor(x, y), cov(x, y), var(x, y, na.rm = TRUE)), list(x = x, y = y),
        tolerance = 1e-12, absolute = TRUE
      )
    }
  }
})

test_that("too few observations, and bad arguments, follow R", {
  for (x in list(
    matrix(1:3, 1), 5, matrix(c(1, NA, NA, 2), 2), matrix(c(1, NA, 3, 2), 2), c(1, Inf, 2),
    c(Inf, -Inf, 1), c(1e154, -1e154, 0)
  )) {
    expect_like_base(
      expression(
        cor(x), cov(x), var(x), sd(x), cor(x, x), cor(x, use = "complete.obs"),
        cor(x, use = "na.or.complete"), cor(x, 1:7), cor(x, use = "no")
      ),
      list(x = x)
    )
  }
  for (x in list(numeric(), matrix(0, 0, 2), matrix(0, 2, 0), c(1i, 2, 3))) {
    expect_like_base(expression(cor(x), cov(x), var(x), sd(x)), list(x = x), on_device = FALSE)
  }
})

test_that("a variance keeps its digits far from the origin, after an outlier, and at any scale", {
  set.seed(27)
  for (count in c(3, 700, 2e5)) {
    noise <- rnorm(count)
    barely_varying <- list(
      2^52 + round(1000 * noise), 1.7e9 + noise * 1e-6, c(0.1 + 0.2, rep(0.3, count - 1))
    )
    for (x in barely_varying) {
      expect_equal(var(as_gpu(x)) / var(x), 1, tolerance = 1e-15)
    }
    x <- cbind(
      1e8 + noise, c(1e9, noise[-1L]), c(1.1, rep(0.1, count - 1)), 1e300, noise * 1e-150,
      noise * 1e150, c(noise[-1L], 1e154), c(1e-150, noise[-1L] * 1e130),
      sign(noise - mean(noise)) * 1e308, c(NA, noise[-1L]), c(Inf, noise[-1L]),
      c(noise[-1L], NaN)
    )
    for (na.rm in c(FALSE, TRUE)) {
      expected <- apply(x, 2, var, na.rm = na.rm)
      ways <- list(
        apply(as_gpu(x), 2, var, na.rm = na.rm), apply(as_gpu(t(x)), 1, var, na.rm = na.rm),
        apply(x, 2, function(column) var(as_gpu(column), na.rm = na.rm))
      )
      for (found in lapply(ways, as_host)) {
        is_ordinary <- is.finite(expected) & expected > 0
        expect_identical(found[!is_ordinary], expected[!is_ordinary])
        expect_lt(max(abs(found / expected - 1)[is_ordinary]), 1e-14)
      }
    }
  }
})

test_that("correlations stay within -1 and 1, at any scale", {
  x <- outer(c(0.1, 0.7, 0.3, 1.9), c(1, 3, -7, 1e-150, 1e150))
  r <- as_host(cor(as_gpu(x)))
  expect_true(all(abs(r) <= 1))
  expect_null(difference(r, cor(x), 1e-15))
  expect_identical(diag(r), rep(1, 5))
})

test_that("other rules and methods give R's values", {
  set.seed(26)
  data <- list(
    x = random_array(c(15, 3), missing = 0.1), y = cbind(rnorm(15), 1),
    frame = data.frame(a = rnorm(15))
  )
  expect_like_base(
    expression(
      cor(x, use = "pairwise"), cor(y, use = "pairwise"), cov(y, use = "pairwise"),
      cor(y, method = "spearman"), cor(y, y, method = "kendall"), cor(y, frame)
    ),
    data,
    moved = c("x", "y"),
    on_device = FALSE,
    tolerance = 1e-13
  )
})

test_that("the co-expression network needs one download", {
  network <- function(x) {
    a <- abs(cor(x))^6
    diag(a) <- 0
    k <- colSums(a)
    (crossprod(a) + a) / (outer(k, k, pmin) + 1 - a)
  }
  x <- t(as.matrix(datasets::USJudgeRatings))
  withr::local_options(cuarray.fallback = "error")
  expect_identical(counted("downloads", result <- as_host(network(as_gpu(x)))), 1)
  expect_null(difference(result, network(x), 1e-10))
})

test_that("an array of three dimensions is one variable", {
  a <- array(as.matrix(airquality), c(51, 3, 6))
  expect_like_base(
    expression(
      cor(a, sqrt(a), "complete.obs"), cor(a, -c(a), "pairwise", "spearman"),
      var(a, use = "complete.obs"), cov(a, a[, , 1])
    ),
    list(a = a),
    tolerance = 1e-13
  )
})

test_that("floats give floats with every method and rule", {
  x <- as_gpu(airquality, "float")
  for (use in c("everything", "complete.obs", "pairwise.complete.obs")) {
    for (method in c("pearson", "spearman")) {
      expect_identical(gpu_type(cor(x, use = use, method = method)), "float")
    }
  }
})

test_that("correlations and scores overflow and vanish where R's do", {
  x <- cbind(c(1, 2, 4, 3) * 1e200, c(1, 3, 4, 9) * 1e160, c(2, 1, 7, 3), c(5, 3, 4, 1) * 1e-200)
  expect_like_base(
    expression(
      cor(x), cor(x, x), cor(x[, 1], x[, 3]), cor(x, use = "complete.obs"),
      cor(x, use = "pairwise.complete.obs"), scale(x), scale(x, FALSE)
    ),
    list(x = x), tolerance = 1e-14
  )
  blocks <- gpu_blocks(x, 3)
  expect_equal(as_host(cor(blocks)), suppressWarnings(cor(x)))
  expect_equal(as_host(scale(blocks)), scale(x))
})

test_that("apply() maps closures of vectors", {
  set.seed(1)
  x <- matrix(rnorm(1200), 200)
  g <- rep(c(TRUE, FALSE), 3)
  w <- rnorm(6)
  helper <- function(v, power = 2) sum(abs(v)^power)
  for (f in list(
    function(r) mean(r), function(r) r, function(r) 1L, function(r) sum(r > 0),
    function(r) any(r > 1),
    function(r) (mean(r[g]) - mean(r[!g])) / sqrt(var(r[g]) / sum(g) + var(r[!g]) / sum(!g)),
    function(r) max(abs(r - median(r))) / mad(r), function(r) quantile(r, c(0.1, 0.75)),
    function(r) sum(r[r > 0]), function(r) rank(r), function(r) cor(r, w),
    function(r) sort(r, TRUE),
    function(r) cor(r, w, method = "spearman"), function(r) order(r), function(r) cumsum(rev(r)),
    function(r) c(low = min(r), high = max(0, r)), function(r) w[which.max(r)], function(r) diff(r),
    function(r) helper(r) / helper(r, 1), function(r) sum(dnorm(r, mean(r), sd(r), log = TRUE)),
    function(r) replace(r, which.min(r), 0), function(r) ifelse(r > 0, r, 0), function(r) IQR(r),
    function(r) rowsum(r, g), function(r) findInterval(r, sort(w)), function(r) mean(r, trim = 0.2),
    function(r) sapply(1:3, function(k) sum(r^k)), range, function(r) sum(cummax(r) * w)
  )) {
    expect_mapped(f, x)
  }
  expect_mapped(function(r, k) sum(r^k), x, 2L, k = 2)
  expect_mapped(function(r) c(median(r), order(r)[1:2]), x, 2L)
  tied <- matrix(sample(c(1:9, NA), 3 * 2100, TRUE), 3)
  for (part in list(tied, tied[, 1:300], t(tied))) {
    expect_mapped(
      function(r) c(order(r, rev(r), decreasing = TRUE), order(r, na.last = FALSE)), part
    )
  }
  expect_mapped(function(r) sum(r) %% 3L, matrix(1:600, 100))
  expect_mapped(function(r) sum(r), matrix(1:600 * 1000000L, 100))
  x[sample(1200, 100)] <- NA
  expect_mapped(function(r) c(median(r, na.rm = TRUE), median(r), sd(r, na.rm = TRUE), order(r)), x)
})

test_that("apply() maps algebra on small matrices", {
  set.seed(2)
  x <- array(rnorm(30 * 12 * 10), c(12, 10, 30))
  w <- matrix(rnorm(100), 10)
  for (f in list(
    function(m) crossprod(m), function(m) tcrossprod(m[1:2, 1:3]), function(m) m %*% w,
    function(m) w %*% t(m), function(m) m %*% m[1, ], function(m) solve(crossprod(m), m[1, ]),
    function(m) solve(w, t(m)), function(m) chol(crossprod(m)), function(m) det(m[1:3, 1:3]),
    function(m) determinant(crossprod(m))$modulus, function(m) chol2inv(chol(crossprod(m))),
    function(m) forwardsolve(crossprod(m), w), function(m) backsolve(crossprod(w), m[1, ]),
    function(m) cor(m[, 1:3]), function(m) colMeans(scale(m)^4), function(m) outer(m[1, ], m[, 1]),
    function(m) apply(m, 2, function(v) max(v) - v[1]), function(m) diag(m)
  )) {
    expect_mapped(f, x, 3L, tolerance = 1e-8)
  }
})

test_that("apply() maps symmetric eigensystems and singular values", {
  set.seed(2)
  x <- array(rnorm(30 * 6 * 4), c(6, 4, 30))
  for (f in list(
    function(m) eigen(m[1:4, ], symmetric = TRUE, only.values = TRUE)$values,
    function(m) eigen(crossprod(m))$values, function(m) abs(eigen(cov(m), TRUE)$vectors),
    function(m) svd(m, 0, 0)$d, function(m) abs(svd(t(m))$v), function(m) norm(m, "2"),
    function(m) {
      parts <- svd(m)
      tcrossprod(parts$u, parts$v)
    }
  )) {
    expect_mapped(f, x, 3L, tolerance = 1e-8)
  }
  x[2L, 1L, 9L] <- NA
  expect_error(apply(as_gpu(x), 3L, function(m) svd(m)$d), "in slice 9: infinite or missing")
})

test_that("a map has apply()'s shapes and names", {
  set.seed(3)
  labels <- list(a = letters[1:3], b = LETTERS[1:4], c = c("u", "v"))
  for (given in list(NULL, labels, unname(labels), list(NULL, labels$b, NULL))) {
    x <- array(rnorm(24), c(3, 4, 2), given)
    for (margin in list(1L, 3L, 1:2, c(3L, 1L), 1:3)) {
      for (f in list(function(v) sum(v), function(v) v * 2, function(v) c(one = v[[1]], two = 2))) {
        expect_mapped(f, x, margin)
      }
    }
  }
  x <- matrix(rnorm(2000), 400, dimnames = list(paste0("g", 1:400), letters[1:5]))
  expect_mapped(function(r) mean(sort(r)[2:4]) + sum(r[r > 0]), x)
  expect_mapped(function(r) r[["b"]] - r["a"], x)
  expect_mapped(function(r) sum(r[names(r) != "c"]), x)
  expect_mapped(function(r) sum(r), x[1L, , drop = FALSE])
  expect_equal(as_host(apply(as_gpu(x), 1, function(r) sort(r))), apply(x, 1, function(r) sort(r)))
})

test_that("branches and loops on values are mapped", {
  set.seed(4)
  x <- matrix(rnorm(3000), 500)
  expect_mapped(function(r) if (r[1] > 0) median(r) else if (r[2] > 0) NA else 1L, x)
  expect_mapped(function(r) if (r[1] > 0 && r[2] > 0) return(1) else 2, x)
  expect_mapped(x = x, function(r) {
    halvings <- 0
    while (sum(r^2) > 1) {
      r <- r / 2
      halvings <- halvings + 1
    }
    halvings + r[1]
  })
  walk <- function(r) {
    best <- 0
    path <- numeric(2)
    for (value in r) {
      if (value > best) {
        gain <- value - best
        path[1] <- path[1] + sqrt(gain)
        best <- value
      } else if (value < -1) {
        path <- path / 2 + c(0, 1)
      }
    }
    c(best, path)
  }
  expect_mapped(walk, matrix(rnorm(300 * 400), 300), 2L)
  expect_identical(recordings(apply(as_gpu(t(x[1:40, ])), 1, walk)), 1L)
})

test_that("what cannot be mapped runs in R, once for each slice and in order", {
  set.seed(5)
  x <- matrix(rnorm(600), 100)
  seen <- numeric()
  expect_identical(apply(as_gpu(x), 1, function(r) seen <<- c(seen, r[1]))[[100L]], x[, 1L])
  reasons <- list(
    "calls `runif`" = function(r) r[1] + runif(1), "differ in length" = function(r) r[r > 0],
    "not a vector of numbers" = function(r) list(r), "leave the GPU" = function(r) paste(r[1]),
    "cannot be done" = function(r) findInterval(0, sort(r)),
    "too many steps" = function(r) {
      round <- 0
      while ((round <- round + 1) < 3000) r <- r / 2 + 1
      r
    },
    "too many different" = function(r) sum(seq_len(floor(1000 * abs(r[1]))))
  )
  for (reason in names(reasons)) {
    set.seed(1)
    given <- host_reasons(found <- apply(as_gpu(x), 1, reasons[[reason]]))
    expect_match(given, reason, fixed = TRUE)
    set.seed(1)
    expect_identical(found, apply(x, 1, reasons[[reason]]))
  }
  warns <- function(r) if (r[1] > 1) nchar(warning("large")) else 0L
  expect_length(capture_warnings(apply(as_gpu(x), 1, warns)), sum(x[, 1L] > 1))
})

test_that("an error names the first slice that failed", {
  x <- as_gpu(matrix(replace(rep(1, 400), c(57, 90), -1), 100))
  picky <- function(r) if (r[1] < 0) stop(errorCondition("negative", class = "mine")) else r[2]
  expect_error(apply(x, 1, picky), "slice 57: negative", class = "mine")
  expect_error(
    apply(x, 1, function(r) chol(diag(r))), "slice 57: .*not positive", class = "cuarray_error"
  )
  expect_false(.Call(C_is_recording))
})

test_that("a map goes in pieces that fit in memory", {
  outcome <- in_new_process(variables = c(CUARRAY_MEMORY_LIMIT = "6.4e7"), quote({
    x <- matrix(sin(1:4e5), 4000)
    f <- function(r) sum(sort(abs(outer(r, r, "-")) %*% r)[1:3]) + (if (r[1] > 0) median(r) else 0)
    found <- apply(as_gpu(x), 1, f)
    list(is_gpu(found), all.equal(as_host(found), apply(x, 1, f)))
  }))
  expect_identical(outcome, list(TRUE, TRUE))
})

test_that("gpu_sapply() is sapply()", {
  y <- faithful$eruptions
  m <- matrix(sin(1:600), 100, dimnames = list(paste0("row", 1:100), NULL))
  for (X in list(1:100, setNames(as.double(1:100), paste0("k", 1:100)), 7L)) {
    for (f in list(
      function(k) sum(dt(y, k, log = TRUE)), function(k) c(a = k, b = k^2), function(k) c(z = k),
      function(k) mean(m[k, ]), function(k) y[k] - y[k + 1], function(k) diag(2) * k,
      function(k) y[[k]], function(k) scale(m[k, ]), sqrt
    )) {
      expect_identical(host_reasons(found <- gpu_sapply(X, f)), character())
      expect_equal(found, sapply(X, f))
    }
  }
  expect_true(is_gpu(gpu_sapply(as_gpu(1:3), "+", 1)))
  expect_identical(gpu_sapply(c("a", "bb"), nchar), c(a = 1L, bb = 2L))
  expect_identical(gpu_sapply(integer(), sqrt), list())
})

test_that("with_gpu() maps pure closures, and leaves R the rest", {
  set.seed(6)
  data <- list(x = matrix(rnorm(6000), 1000), i = setNames(1:1000, paste0("k", 1:1000)))
  expect_same_in_scope(data = data, expression(
    apply(x, 1, function(r) mad(r)), apply(as.data.frame(x), 1, function(r) r / sum(r)),
    sapply(i, function(k) sd(x[k, ])), sapply(x[, 1], function(v) c(a = v, b = v^2)),
    vapply(i, function(k) sum(x[k, ] > 0), 0), vapply(i, function(k) range(x[k, ]), c(u = 0, v = 0))
  ))
  expect_same_in_scope(data = data, on_device = FALSE, expression(
    sapply(i, function(k) x[k, 1] + runif(1)), sapply(i, function(k) x[k, x[k, ] > 0]),
    vapply(i, function(k) x[k, 1], 0L), sapply(i, function(k, code) x[k], stop("unused")),
    sapply(i, function(k) x[k], simplify = FALSE), sapply(i, function(k) x[k], USE.NAMES = FALSE),
    sapply(i, function(k) if (k == 700) stop("late") else x[k]), sapply(i, function(k) x[[k * 7]])
  ))
})

test_that("a map evaluates only the further arguments that R does", {
  x <- matrix(as.double(1:1200), 400)
  for (run in list(
    function(v) apply(v, 1, function(r, unused) sum(r), unused = stop("evaluated")),
    function(v) apply(v, 1, function(r, unused) sum(r), unused = no_such_variable),
    function(v) apply(v, 1, function(r, e) eval(substitute(e), list(a = r[1])), e = a * 2),
    function(v) apply(v, 1, function(r, unused) sum(r), unused = runif(1)),
    function(v) apply(v, 1, function(r, k) if (r[1] > 9) k else 0, k = runif(1)),
    function(v) apply(v, 1, function(r, a, b) sum(r * b) - a, a = runif(1), b = runif(3))
  )) {
    set.seed(1)
    expected <- list(run(x), runif(1))
    set.seed(1)
    expect_equal(list(as_host(run(as_gpu(x))), runif(1)), expected)
  }
  expect_identical(gpu_sapply(1:3, function(i, unused) i * 2, stop("evaluated")), c(2, 4, 6))
  expect_mapped(function(r, k, w) sum(r * w) / k, x, 1L, k = 1 + 1, c(1, 2, 3))
})

test_that("slices of any length are ordered stably, with ties and missing values", {
  set.seed(9)
  for (length in c(1, 2, 3, 31, 64, 85, 86, 128, 129)) {
    x <- matrix(sample(c(-3:3, -0, NA, NaN, Inf, -Inf), 301 * length, TRUE), 301)
    for (values in list(x, x > 0)) {
      expect_mapped(function(r) c(order(r), order(r, decreasing = TRUE, na.last = FALSE)), values)
      expect_mapped(function(r) order(abs(r), rev(r)), values)
      medians <- apply(as_gpu(values), 1, median, na.rm = TRUE)
      expect_equal(as_host(medians), apply(values, 1, median, na.rm = TRUE))
    }
  }
})

test_that("tall slices are multiplied where they lie, and a gather is done once", {
  set.seed(12)
  design <- matrix(rnorm(600 * 5), 600)
  y <- rnorm(600)
  rows <- matrix(sample(600, 600 * 40, TRUE), 600)
  fit <- function(i) {
    drawn <- design[i, ]
    c(solve(crossprod(drawn), crossprod(drawn, y[i])), colSums(drawn), drawn[2L, ])
  }
  expect_mapped(fit, rows, 2L)
  expect_mapped(fit, t(rows), 1L)
  tall <- array(sample(-9:9, 600 * 3 * 7, TRUE), c(600, 3, 7))
  expect_mapped(function(m) crossprod(m, m[, 2L] * 2L), replace(tall, 2000L, NA), 3L)
})

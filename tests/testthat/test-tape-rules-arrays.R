test_that("indexing, reshaping and joining have their derivatives", {
  set.seed(1)
  x <- matrix(rnorm(12), 3, dimnames = list(letters[1:3], NULL))
  expect_gradients(expression(
    x[5], x[[7]], x[2, 3], x["b", ], x[, 2:3], x[-1, -4], x[c(1, 1, 9, 2)], x[12:2],
    x[seq(1, 12, 5)],
    x[c(3, 1), c(4, 4, 1)], x[x > 0], x[cbind(1:3, c(2, 2, 4))], x[which.max(x)], t(x), rev(x),
    aperm(array(x, c(2, 3, 2)), c(3, 1, 2)), rep(x[1:3], each = 2, times = 2), rep_len(x, 17),
    rep_len(x, 5), matrix(x, 4, byrow = TRUE), diag(x), diag(x[, 1]), c(1, x, 2),
    cbind(1, x, x[, 1]),
    rbind(x, 0), outer(x[1, ], x[, 1]), outer(x[1, ], 1:2, "-"), sweep(x, 2, x[1, ], "*"),
    kronecker(x[1:2, 1:2], x[, 3]), head(x, 2), as.vector(x), as.numeric(x), as.matrix(x[, 1]),
    unlist(list(1, list(x[1], x[2:3]))), sapply(1:3, function(k) sum(x[k, ]^2)), x[lower.tri(x)],
    vapply(c(u = 1, v = 2), function(k) x[k, 1:2], c(0, 0)),
    vapply(c("a", "c"), function(k) x[k, 1], 0),
    diff(x[1, ]), toeplitz(x[1, ]), Reduce(`+`, as.list(x)), c(x[c(1, NA, 20)], 1)[-(2:3)]
  ), x)
})

test_that("assignment has its derivatives, also into plain data", {
  set.seed(2)
  changed <- function(start, change) call("{", call("<-", quote(m), start), change, quote(m))
  changes <- expression(
    m[2] <- x[1]^2, m[[3]] <- x[2], m[, 2] <- x[1:3], m[2:3, 1:2] <- x[4], m[c(1, 5, 1)] <- x[1:3],
    m[x > 0] <- x[x > 0]^2, m[x > 0] <- 0.5 * x[1], diag(m) <- exp(x[1:3]),
    m[upper.tri(m)] <- x[4:6], m[order(x)[c(1, 2, 1)]] <- x[7:9], m[which.min(x)] <- 3,
    for (k in 2:9) m[k] <- m[k - 1] * x[k], for (value in x) m <- m / 2 + value
  )
  expect_gradients(at = c(1, 2), expression(
    {
      r <- NULL
      for (k in 1:2) r[k] <- x[k]^2
      r
    },
    {
      r <- list(u = numeric(2), numeric(2))
      for (k in 1:2) r[[k]][2] <- r$u[1] <- x[k]^2
      unlist(r)
    }
  ))
  for (start in expression(matrix(1, 3, 3), x * 2)) {
    expect_gradients(lapply(changes, changed, start = start), matrix(rnorm(9), 3))
  }
})

test_that("summaries, scans and sorts have their derivatives", {
  set.seed(3)
  x <- matrix(rnorm(12), 4)
  g <- c("b", "a", "b", "c")
  expect_gradients(expression(
    sum(x), sum(1, x, x[1]), mean(x), prod(x), min(x), max(0, x), range(x), var(c(x)), sd(x),
    rowSums(x), colMeans(x), apply(x, 1, max), apply(x, 2, var), apply(x, 1, prod), norm(x, "F"),
    scale(x), cov(x), cor(x), cor(x[, 1], x[, 2]), rowsum(x, g), cumsum(x), cumprod(x), cummax(x),
    cummin(x), apply(x, 2, cumsum), sort(x), sort(x, decreasing = TRUE), x[order(x[, 1]), ],
    median(x), mad(x), quantile(x, c(0.1, 0.5, 1)), mean(x, trim = 0.2), x * rank(x),
    weighted.mean(x[, 1], x[, 2]^2), apply(x, 1, function(r) log(sum(exp(r)))),
    sd(replace(x, 2, NA), na.rm = TRUE), apply(x, 1, function(r) var(r[-1L])),
    apply(x, 1, function(r) if (r[1] > 0) r[2] else sum(r[r < 0]))
  ), x)
})

test_that("a gather's derivative sums long groups", {
  set.seed(4)
  g <- sample(3, 5000, TRUE)
  y <- rnorm(5000)
  expect_gradient(function(x) mean((y - x[g])^2), c(0.1, 0.2, 0.3, 0.4))
  expect_gradient(function(x) sum(rowsum(sin(y * x), g)^2), 0.3)
})

# Base R keeps the attributes of labels and of extents in some functions, and drops them in others.
labelled_data <- function(dress) {
  set.seed(5)
  x <- matrix(rnorm(120), 30, dimnames = lapply(list(paste0("r", 1:30), letters[1:4]), dress))
  list(x = x, s = crossprod(x), v = drop(x %*% 1:4), k = rbinom(30, 1, 0.5))
}

uses_of_labels <- expression(
  x[, 1], x[1, ], x[2:3, ], x[, 2:3], x[-1, ], x[c(3, 1), ], x[x[, 1] > 0, ], x[, , drop = FALSE],
  x[1, 1, drop = FALSE], x[, 1, drop = FALSE][2, ], v[-1], v[v > 0], diag(s), t(x), x + 1, v + 1,
  drop(x %*% 1:4), rev(v), sort(v), rank(v), rep(v, 2), c(v, v), cumsum(v), diff(x), unique(x),
  which(v > 0), which(x > 1, arr.ind = TRUE), cbind(x, x), cbind(v, 1), outer(v, v), p.adjust(v^2),
  rowSums(x), colMeans(x), rowSums(x + 1i), apply(x, 1, sum), apply(x, 2, median),
  apply(x, 2, cumsum), apply(x, 1, function(r) r[1] * r[2]), apply(x, 1, function(r) r / sum(r)),
  scale(x), cor(x), solve(s), solve(s, x[1, ]), chol(s), qr.R(qr(x)), qr.coef(qr(x), k * v),
  mahalanobis(x, colMeans(x), s), prcomp(x)$center,
  kmeans(x, x[1:2, ], algorithm = "Lloyd")$cluster,
  rowsum(x, k), lm.fit(x, v + k)[c("coefficients", "residuals", "fitted.values")],
  glm.fit(x, v + k)[c("coefficients", "residuals", "weights", "linear.predictors")]
)

dresses <- list(names = function(labels) setNames(labels, toupper(labels)), `a class` = I)
for (what in names(dresses)) {
  test_that(paste("labels that have", what, "come out as in base R"), {
    data <- labelled_data(dresses[[what]])
    expect_like_base(uses_of_labels, data, tolerance = 1e-9)
    # The scope leaves small subscripts on the host.
    expect_same_in_scope(uses_of_labels, data, on_device = FALSE, min_size = 16)
  })
}

test_that("the row statistics of matrixStats treat such labels as it does", {
  skip_if_not_installed("matrixStats")
  expect_same_in_scope(
    expression(
      matrixStats::rowVars(x, useNames = TRUE), matrixStats::colMedians(x, useNames = TRUE),
      matrixStats::rowRanks(x, useNames = TRUE), matrixStats::colCumsums(x, useNames = TRUE),
      matrixStats::rowRanges(x, useNames = TRUE), matrixStats::rowQuantiles(x, useNames = TRUE)
    ),
    labelled_data(dresses$names)
  )
})

test_that("extents that have names come out as in base R", {
  data <- lapply(labelled_data(identity)[c("x", "s")], function(x) {
    `dim<-`(x, c(rows = nrow(x), columns = ncol(x)))
  })
  expect_like_base(
    expression(
      solve(s), solve(s, s^2), backsolve(s, s), qr.coef(qr(x), x + 1), rowsum(x, rep(1:2, 15)),
      kronecker(s, x), kronecker(diag(2), s), kronecker(s, 1:2)
    ),
    data, tolerance = 1e-9
  )
})

test_that("a triangular factor keeps the class of its matrix in with_gpu()", {
  expect_same_in_scope(
    expression(qr.R(qr(I(x))), qr.R(qr(as.table(x)))), scope_data(), on_device = FALSE
  )
})

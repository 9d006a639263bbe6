# Components with each axis turned so that its largest loading is positive.
oriented <- function(fit) {
  fit <- as_host(fit)
  signs <- apply(fit$rotation, 2L, function(axis) sign(axis[[which.max(abs(axis))]]))
  for (part in intersect(c("rotation", "x"), names(fit))) {
    fit[[part]] <- sweep(fit[[part]], 2L, signs, "*")
  }
  fit
}

expect_same_components <- function(x, ..., tolerance = 1e-10) {
  expect_identical(counted("downloads", fit <- prcomp(as_gpu(x), ...)), 0)
  expect_null(difference(oriented(fit), oriented(prcomp(x, ...)), tolerance, absolute = TRUE))
}

test_that("prcomp() gives base R's components", {
  set.seed(1)
  x <- as.matrix(USArrests)
  expect_same_components(x)
  expect_same_components(x, scale. = TRUE)
  expect_same_components(x, center = FALSE, retx = FALSE)
  expect_same_components(x, center = 1:4, scale. = 4:1, rank. = 2)
  expect_same_components(x, tol = 0.05)
  expect_same_components(x, rank. = 9)
  expect_same_components(random_array(c(12, 200), named = TRUE), rank. = 3)
  expect_same_components(random_array(c(12, 200), "integer"), center = FALSE)
  expect_same_components(precip)
  expect_like_base(
    expression(
      prcomp(x / 0), prcomp(cbind(x, 1), scale. = TRUE), prcomp(x, rank. = 0),
      dim(prcomp(t(x))$rotation)
    ),
    list(x = x)
  )
})

test_that("prcomp() keeps small components that a cross-product would lose", {
  set.seed(2)
  x <- random_array(c(300, 4)) %*% diag(10^c(0, -3, -6, -9)) %*% qr.Q(qr(random_array(c(4, 4))))
  expect_like_base(quote(prcomp(x, rank. = 2)$sdev), list(x = x), tolerance = 1e-6)
})

test_that("base R's methods accept the components", {
  x <- as.matrix(USArrests)
  fit <- prcomp(as_gpu(x))
  expect_equal(as_host(summary(fit)$importance), summary(prcomp(x))$importance)
  expect_equal(as_host(predict(fit, x[1:3, ])), as_host(fit$x[1:3, ]))
  withr::local_pdf(NULL)
  expect_no_error(biplot(fit))
})

test_that("mahalanobis() and cov2cor() match base R", {
  x <- as.matrix(USArrests)
  data <- list(x = x, centre = colMeans(x), spread = cov(x))
  code <- expression(
    mahalanobis(x, centre, spread), mahalanobis(x[2, ], centre, spread),
    mahalanobis(x, FALSE, spread, inverted = TRUE), mahalanobis(x, centre, spread * 0)
  )
  for (moved in list(names(data), "x", "spread")) {
    expect_like_base(code, data, moved, tolerance = 1e-12)
  }
  expect_like_base(
    expression(cov2cor(spread), cov2cor(spread * c(0, 1, 1, 1)), cov2cor(x), cov2cor(centre)), data,
    tolerance = 1e-15
  )
})

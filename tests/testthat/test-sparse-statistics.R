skip_if_not_installed("Matrix")

expect_like_dense <- function(codes, data, tolerance = 1e-12) {
  dense <- lapply(data, function(x) if (isS4(x)) as.matrix(x) else x)
  moved <- lapply(data, function(x) if (isS4(x)) as_gpu(x) else x)
  for (code in codes) {
    downloads <- counted("downloads", actual <- suppressWarnings(eval(code, moved)))
    expected <- suppressWarnings(eval(code, dense))
    problem <- difference(as_host(actual), expected, tolerance, TRUE, TRUE)
    expect_null(problem, label = deparse1(code))
    expect_identical(downloads, 0, label = deparse1(code))
  }
}

test_that("sums by group and covariances are those of the dense matrix", {
  set.seed(1)
  full <- random_sparse(300, 6, named = TRUE)
  full[, 2L] <- 1e8 + rnorm(300)
  thin <- random_sparse(3000, 12, 0.006, named = TRUE)
  thin[, 3L] <- 0
  gaps <- random_sparse(300, 6, named = TRUE)
  gaps[c(5, 400)] <- NA
  for (s in list(full, thin, gaps)) {
    data <- list(s = s, g = sample(c("z", "b", "k"), nrow(s), TRUE), v = rnorm(nrow(s)))
    expect_like_dense(data = data, expression(
      rowsum(s, g), rowsum(s, factor(g), reorder = FALSE, na.rm = TRUE),
      rowsum(s, 1 + (v > 0)), cov(s), cor(s), var(s), sd(s), cor(s, v), cov(v, s),
      cor(s[, 1:2], s[, 4:6]), cor(s, use = "complete"), cor(s, use = "pairwise"),
      var(s, na.rm = TRUE), cor(s, method = "spearman"), cov(s, v, method = "spearman")
    ))
  }
})

test_that("a covariance never makes the whole matrix dense", {
  set.seed(2)
  s <- gpu_sparse(rnorm(4000), sample(2e6, 4000), sample(300, 4000, TRUE), dims = c(2e6, 300))
  expect_lt(counted("bytes_allocated", r <- gpu_eval(cov(s))), length(s) * 8 / 10)
  expect_equal(as_host(diag(r))[1:3], base::apply(as.matrix(s[, 1:3]), 2L, var))
})

test_that("Diagonal() of an array is a sparse matrix on the device", {
  set.seed(3)
  data <- list(s = abs(random_sparse(9, 5, 0.9)), v = c(a = 2, b = 5))
  expect_like_matrix(data = data, expression(
    s %*% Matrix::Diagonal(x = 1 / colSums(s)), Matrix::Diagonal(x = sqrt(rowSums(s))) %*% s,
    Matrix::Diagonal(3, v), Matrix::Diagonal(x = v, names = TRUE), Matrix::Diagonal(x = v > 3)
  ))
  expect_identical(length(as_gpu(1:3)), 3L)
})

test_that("what a sparse matrix or blocks cannot do is refused, with what to do", {
  s <- gpu_sparse(diag(3))
  unsupported <- expression(
    p.adjust(s), tapply(s, 1:9, sum), ave(s), cor(s, method = "kendall"), pnorm(s), unique(s),
    fft(s), which.max(s), match(1, s), lm.fit(s, 1:3), cov2cor(s), split(s, 1:3), rcond(s)
  )
  for (code in unsupported) {
    expect_error(eval(code), "as.matrix", class = "cuarray_error")
  }
  s <- gpu_blocks(diag(3))
  for (code in expression(p.adjust(s), tapply(s, 1:9, sum), ave(s), as.dist(s), rowsum(s, 1:3))) {
    expect_error(eval(code), "as_host", class = "cuarray_error")
  }
})

test_that("pairwise covariances and correlations match base R", {
  set.seed(1)
  samples <- list(
    as.matrix(airquality), random_array(c(12, 9), missing = 0.6, named = TRUE),
    random_array(c(8, 9), "logical", missing = 0.3),
    random_array(c(30, 4), "integer", missing = 0.1)
  )
  for (x in samples) {
    expect_like_base(
      expression(
        cor(x, use = "pairwise"), cov(x, use = "pairwise"), var(x, y, use = "pairwise"),
        cor(x, y, "pairwise"), cor(x[, 1], x[, 2], "pairwise"),
        cor(x, use = "pair", method = "spear"), cor(y, x, "pairwise", "spearman"),
        cov(x, use = "pairwise", method = "spearman")
      ),
      list(x = x, y = x[rev(seq_len(nrow(x))), 1:3]),
      tolerance = 1e-12,
      absolute = TRUE
    )
  }
})

test_that("a pair whose rows lie far from the column's mean is still exact", {
  set.seed(2)
  x <- cbind(
    far = c(1e9 + rnorm(20), rnorm(20)), first = c(rnorm(20), rep(NA, 20)),
    steps = rep(c(0.25, 7), each = 20), flat = 2, huge = c(NA, 1e150 * rnorm(39)),
    tiny = 1e-140 * rnorm(40), infinite = c(rnorm(39), Inf), absent = NA
  )
  expect_like_base(
    expression(cor(x, use = "pairwise"), cov(x, use = "pairwise")), list(x = x), tolerance = 1e-11,
    nan_is_na = TRUE
  )
})

test_that("Spearman's correlation matches base R with every use", {
  x <- as.matrix(airquality)
  for (use in c("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise")) {
    expect_like_base(
      expression(
        cor(x, use = use, method = "spearman"), cor(x[, 3:6], use = use, method = "spearman"),
        cov(x, x[, 2:3], use, "spearman"), cor(x[, 1], x[, 4], use, "spearman")
      ),
      list(x = x, use = use),
      "x",
      tolerance = 1e-12
    )
  }
})

test_that("a column's pairwise correlation with itself is exactly one, or NA", {
  full <- cbind(as.matrix(mtcars), constant = 0.1)
  data <- list(full = full, gaps = `[<-`(full, seq(1, length(full), by = 13), NA))
  for (method in c("pearson", "spearman")) {
    for (x in data) {
      r <- cor(as_gpu(x), use = "pairwise.complete.obs", method = method)
      expect_identical(unname(as_host(diag(r))), c(rep(1, 11), NA))
    }
  }
})

data <- block_data()

test_that("lm.fit() and lm.wfit() give base R's fit", {
  data$aliased <- cbind(data$x[, 1:2], twice = 2 * data$x[, 2], data$x[, 3:4])
  expect_blocks_like_base(
    lapply(
      expression(
        lm.fit(x, y), lm.fit(aliased, y), lm.fit(x[, -2], x[, 2], offset = w),
        lm.fit(x, cbind(p = y, q = w)), lm.fit(counts, event), lm.wfit(x, y, w), lm.fit(gaps, y),
        lm.fit(x, y[-1]), lm.wfit(x, y, -w), lm.fit(aliased, y, singular.ok = FALSE)
      ),
      function(code) call("comparable_fit", code)
    ),
    data,
    c("x", "aliased", "counts", "gaps"),
    tolerance = 1e-10
  )
  expect_blocks_like_base(expression(lm.wfit(x, y, w)$coefficients), data, "y", tolerance = 1e-10)
  expect_error(lm.fit(gpu_blocks(data$x, 9), replace(data$y, 20, NA)), "block 3: NA/NaN/Inf in 'y'")
})

test_that("the tall QR is stable where the normal equations fail", {
  x <- outer(0:20, 0:5, `^`)
  fit <- lm.fit(gpu_blocks(x, 4), rowSums(x))
  expect_lt(max(abs(as_host(fit$coefficients) - 1)), 1e-12)
  design <- model.matrix(Employed ~ ., longley)
  fit <- lm.fit(gpu_blocks(design, 5), longley$Employed)
  expected <- lm.fit(design, longley$Employed)
  expect_null(difference(as_host(fit$coefficients), expected$coefficients, 1e-11))
  expect_identical(fit$assign, expected$assign)
})

test_that("which follows R", {
  set.seed(1)
  code <- expression(
    which(x > 1), which(x > 1, arr.ind = TRUE), which(x > 1, TRUE, FALSE), which(x > 99, TRUE),
    which(x > 1, useNames = FALSE), which(x + 1)
  )
  for (x in ordering_samples()) {
    expect_like_base(code, list(x = x))
  }
})

test_that("max.col follows R", {
  set.seed(5)
  code <- expression(max.col(x, "first"), max.col(x, "last"))
  for (type in c("logical", "integer", "double")) {
    expect_like_base(code, list(x = random_array(c(50, 6), type, 0.02, named = TRUE)))
  }
  expect_like_base(code, list(x = rbind(c(-Inf, -Inf), c(Inf, Inf), c(1, NaN), c(1, 1 + 1e-9))))
  expect_like_base(code, list(x = c(1, 2)))
  expect_like_base(quote(max.col(x)), list(x = rbind(c(1, 3, 2), c(NA, 1, 1), c(Inf, 0, 0))))
})

test_that("max.col picks evenly among near ties, and repeats with the seed", {
  x <- as_gpu(matrix(c(5, 1, 5 - 1e-6, 4.99, 5), 3000, 5, byrow = TRUE))
  picked <- function() withr::with_seed(6, as_host(max.col(x)))
  expect_setequal(picked(), c(1L, 3L, 5L))
  expect_gt(chisq.test(table(picked()))$p.value, 1e-3)
  expect_identical(picked(), picked())
})

test_that("max.col breaks ties with R's own draws", {
  set.seed(8)
  tied <- matrix(sample(3, 600, TRUE), 100)
  code <- quote(withr::with_seed(1, list(max.col(x), runif(1))))
  special <- replace(tied, 1:9 * 7, c(NA, Inf, -Inf))
  for (x in list(tied, tied + runif(600) * 4e-5, special, 0 * tied)) {
    expect_like_base(code, list(x = x))
  }
})

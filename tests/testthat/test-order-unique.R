repeats <- expression(
  unique(x), duplicated(x), anyDuplicated(x), unique(x, fromLast = TRUE),
  duplicated(x, fromLast = TRUE), anyDuplicated(x, fromLast = TRUE)
)

test_that("repeated values are found as in R", {
  set.seed(1)
  for (x in ordering_samples()) {
    expect_like_base(
      repeats, list(x = x), on_device = length(dim(x)) < 3L && !identical(dim(x), c(0L, 3L))
    )
  }
  expect_like_base(quote(1 / unique(x)), list(x = c(-0, 0, 1)))
  expect_floats_like_base(repeats, float_sample())
})

test_that("so are repeated rows and columns", {
  set.seed(2)
  by_column <- expression(
    unique(x, MARGIN = 2), duplicated(x, MARGIN = 2), anyDuplicated(x, MARGIN = 2)
  )
  for (columns in c(1, 2, 3, 7, 12)) {
    x <- random_array(c(60, columns), named = columns != 3)
    x[] <- sample(c(0, -0, NA, NaN, 1 + 2e-16, 1), length(x), TRUE, c(9, 9, 1, 1, 1, 1))
    expect_like_base(repeats, list(x = x))
    expect_like_base(by_column, list(x = t(x)))
  }
})

test_that("rare arguments go through the host", {
  code <- expression(
    unique(x, 1), duplicated(x, FALSE, TRUE), unique(x * 1i), duplicated(x, fromLast = NA),
    duplicated(cbind(x, 1), FALSE, 2), unique(cbind(x), MARGIN = 3)
  )
  expect_like_base(code, list(x = c(1, 2, 1, 2)), on_device = FALSE)
})

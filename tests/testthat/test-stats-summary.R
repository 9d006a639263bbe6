summaries <- expression(
  sum(x, na.rm = r), prod(x, na.rm = r), min(x, na.rm = r), max(x, na.rm = r), range(x, na.rm = r),
  any(x, na.rm = r), all(x, na.rm = r), mean(x, na.rm = r)
)

test_that("summaries follow R for every type, with and without missing values", {
  set.seed(6)
  for (type in names(special_values)) {
    cases <- list(
      random_values(0, type), random_values(1, type), random_values(300, type),
      random_values(40, type, 0.3), random_values(3, type, 1)
    )
    for (x in cases) {
      for (r in c(FALSE, TRUE)) {
        expect_like_base(summaries, list(x = x, r = r), moved = "x", tolerance = 1e-13)
      }
      if (type != "complex") {
        expect_like_base(
          expression(which.max(x), which.min(x), range(x, finite = TRUE)), list(x = x)
        )
      }
    }
  }
})

test_that("infinities, NaN and NA are told apart", {
  for (x in list(
    c(1, NaN), c(NaN, NA, 1), c(NA, NaN), c(Inf, 1), c(Inf, -Inf), c(-Inf, NaN, -Inf), Inf,
    c(0, Inf), c(2, NA, Inf)
  )) {
    for (r in c(FALSE, TRUE)) {
      # Which of NA and NaN a sum of both gives differs between builds of R.
      mixed <- any(is.nan(x)) && any(is.na(x) & !is.nan(x))
      expect_like_base(summaries[c(1L, 8L)], list(x = x, r = r), moved = "x", nan_is_na = mixed)
      expect_like_base(summaries[3:7], list(x = x, r = r), moved = "x")
      expect_like_base(
        expression(prod(x, na.rm = r), sum(x, 1, na.rm = r)), list(x = x, r = r), moved = "x",
        nan_is_na = TRUE
      )
    }
    expect_like_base(expression(which.max(x), which.min(x), range(x, finite = TRUE)), list(x = x))
  }
})

test_that("sums and products have the range and accuracy of R's long doubles", {
  cases <- list(
    c(1e308, 1e308), c(1e308, 1e308, -1e308), c(1e200, 1e200, 1e-200), c(1e-200, 1e-200, 1e200),
    c(1e16, 1, -1e16), c(5e-324, 5e-324)
  )
  for (x in cases) {
    expect_like_base(expression(sum(x), prod(x)), list(x = x), tolerance = 1e-15)
  }
  expect_identical(mean(as_gpu(c(1e308, 1e308))), 1e308)
  expect_identical(mean(as_gpu(c(1e16, 3, -1e16))), 1)
  expect_identical(sum(as_gpu(c(0, rep(0.1, 2e6)))), 0.1 * 2e6)
  expect_identical(mean(as_gpu(rep(0.1, 12345))), 0.1)
  expect_like_base(expression(sum(x), sum(-x), mean(x)), list(x = rep(.Machine$integer.max, 3L)))
})

test_that("several arguments are combined", {
  data <- list(x = c(2L, NA, 5L), y = c(0.5, -1), z = integer())
  expect_like_base(
    expression(
      sum(x, y, 3, na.rm = TRUE), max(z, x, na.rm = TRUE), min(y, x), range(x, y, 10, na.rm = TRUE),
      prod(y, y), all(x > 1, y > 0), any(z > 0, NA), max(z, z), sum(x, "a"), sum(x, list(1)),
      range(y, Inf, finite = TRUE), sum(z, NULL)
    ),
    data
  )
})

test_that("reductions are right across the sizes at which their work is split", {
  set.seed(7)
  for (size in c(31, 33, 511, 513, 1025, 65535, 65537, 3e6 + 1)) {
    x <- round(rnorm(size), 1)
    expect_like_base(
      expression(sum(x), mean(x * x), max(x), which.max(x), which.min(x), all(x < 9), sum(x > 0)),
      list(x = x), tolerance = 1e-13
    )
  }
})

test_that("a reduction gives the same bits each time, as a plain scalar", {
  x <- as_gpu(matrix(rnorm(1e6), 1000, dimnames = list(NULL, 1:1000)))
  expect_length(unique(replicate(10, sum(x * x))), 1L)
  expect_null(attributes(sum(x)))
})

test_that("which.max keeps names, and a trimmed mean is R's", {
  expect_like_base(expression(which.max(x), which.min(x > 1)), list(x = c(a = 1, b = 3, c = 3)))
  expect_like_base(quote(mean(x, trim = 0.2)), list(x = c(1, 2, 3, 5, 100)), on_device = FALSE)
})

test_that("range takes any true `finite`, and compares with text as R does", {
  expect_like_base(quote(range(x, finite = 1)), list(x = c(1, NA, 3)))
  expect_like_base(
    expression(range(x, "5"), max(x, "5")), list(x = c(9, 10, 100)), on_device = FALSE
  )
})

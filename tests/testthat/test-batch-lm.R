fits_by_base <- function(x, y, group) {
  fits <- lapply(split(seq_along(y), group, drop = TRUE), function(rows) {
    summary(lm(y[rows] ~ 0 + x[rows, , drop = FALSE]))
  })
  column <- function(k) {
    `colnames<-`(do.call(rbind, lapply(fits, function(fit) coef(fit)[, k])), colnames(x))
  }
  list(coefficients = column(1L), std_errors = column(2L), sigma = vapply(fits, `[[`, 0, "sigma"))
}

test_that("batch_lm() matches lm() in each group", {
  x <- cbind(one = 1, wind = airquality$Wind, day = airquality$Day)
  y <- airquality$Temp
  months <- airquality$Month
  shuffled <- rep_len(c(3, 1, NA, 2.5, 1), length(y))
  groups <- list(
    months, month.name[months], factor(months, 12:1), shuffled, y > 80,
    as.Date("2020-01-01") + months
  )
  for (group in groups) {
    expect_identical(counted("downloads", fit <- batch_lm(x, y, group)), 0)
    expect_null(difference(as_host(fit), fits_by_base(x, y, group), 1e-10))
  }
  expect_identical(
    as_host(batch_lm(as.data.frame(x), as_gpu(y), as_gpu(months))), as_host(batch_lm(x, y, months))
  )
  single <- batch_lm(as_gpu(x, "float"), y, months)
  expect_identical(gpu_type(single$sigma), "float")
  expect_equal(as_host(single), fits_by_base(x, y, months), tolerance = 1e-4)
})

test_that("groups may differ greatly in size", {
  set.seed(1)
  group <- sample(rep(1:8, c(3, 4, 5, 9, 30, 100, 700, 9000)))
  x <- cbind(a = 1, b = 1000 + rnorm(length(group)))
  y <- group * x[, 2L] + rnorm(length(group))
  expect_null(difference(as_host(batch_lm(x, y, group)), fits_by_base(x, y, group), 1e-8))
})

test_that("groups that cannot be fitted are named", {
  x <- cbind(1, c(1, 2, 3, 5, 5, 5, 1, 1, 2, 3, 1, 2))
  y <- c(1, 3, 2, 1, 2, 3, 4, 1, NA, 2, 5, 7)
  group <- rep(c("fine", "flat", "lone", "missing", "pair"), c(3, 3, 1, 3, 2))
  expect_error(
    batch_lm(x, y, group), "group missing: non-finite; group flat, lone: singular",
    class = "cuarray_numerical_error"
  )
  fit <- batch_lm(x, y, group, on_error = "na")
  expect_identical(batch_status(fit), c("ok", "singular", "singular", "non-finite", "ok"))
  expect_equal(
    as_host(fit$coefficients)[, "x2"], c(fine = 0.5, flat = NA, lone = NA, missing = NA, pair = 2)
  )
  expect_identical(fit$sigma[["pair"]], NaN)
  expect_identical(dim(batch_lm(x[0, ], y[0], group[0])$coefficients), c(0L, 2L))
  expect_error(batch_lm(x, y[-1], group), "12 rows", class = "cuarray_shape_error")
  expect_error(batch_lm(iris, 1:150, 1:150), "Species", class = "cuarray_argument_error")
})

test_that("numbers that differ only by rounding are one group, as in factor()", {
  group <- c(0.3, 0.1 + 0.2, 1, 0.3, 1, 0.1 + 0.2)
  y <- c(1, 3, 2, 5, 4, 9)
  fit <- as_host(batch_lm(rep(1, 6), y, group))
  expect_equal(fit$coefficients[, 1L], c(tapply(y, group, mean)))
  expect_equal(as_host(batch_lm(rep(1, 6), matrix(y, 3), group)), fit)
  for (bad in list(data.frame(group), as.raw(1:6))) {
    expect_error(batch_lm(rep(1, 6), y, bad), "'group' must be a", class = "cuarray_argument_error")
  }
})

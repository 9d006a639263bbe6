test_that("beta() and lbeta() are R's", {
  values <- c(NA, NaN, -Inf, -1, 0, 1e-200, 1e-3, 0.5, 1, 2, 9.9, 10, 22, 150, 1e8, 1e200, Inf)
  data <- combinations(a = values, b = values)
  expect_distribution(alist(beta(a, b), lbeta(a, b)), data)
})

test_that("choose() and lchoose() are R's, and exact where a double can be", {
  data <- combinations(
    n = c(NA, NaN, -Inf, -40, -2.5, -1, 0, 0.3, 1, 7, 3 + 1e-10, 45.5, 60, 1000, 1e15, Inf),
    k = c(NA, -1, 0, 0.6, 1, 2, 3, 7, 29, 30, 31, 46, 47, 58, 500, Inf)
  )
  expect_distribution(quote(choose(n, k)), data)
  expect_distribution(quote(lchoose(n, k)), data, floor = 1)
  pascal <- Reduce(function(row, n) c(row, 0) + c(0, row), 1:50, 1, accumulate = TRUE)
  n <- rep(0:50, 1:51)
  expect_identical(as_host(choose(as_gpu(n), sequence(1:51) - 1L)), unlist(pascal))
})

test_that("choose() takes a number for a whole one where R does", {
  near <- outer(c(-40, -3, -1, 0, 29, 60), c(1e-10, -1e-10, 1e-6, -1e-6), `+`)
  data <- combinations(n = near[near < 0], k = c(2, 29, 30, 31, 500))
  # Closer to zero, R's reflection of a small n costs digits.
  data <- lapply(data, `[`, data$n < -0.5 | data$n > -1e-9)
  data <- Map(c, data, list(n = c(29 + 1e-6, 60 + 1e-10, 60 - 1e-10), k = c(20, 58, 58)))
  expect_distribution(quote(choose(n, k)), data)
  expect_distribution(quote(lchoose(n, k)), data, floor = 1)
  expect_distribution(alist(choose(n, k), lchoose(n, k)), list(n = c(-0.25, -1.25), k = 1e10))
})

test_that("besselJ() and besselK() end where R's do", {
  data <- combinations(x = c(1e5, 1e5 + 1, 1e8, 1e8 + 1), nu = c(0, 1, -1, 0.5, -0.5, -2.3, 2e7))
  expect_distribution(quote(besselJ(x, nu)), data, floor = 1e-3)
  data <- combinations(x = c(705.342, 705.3421, 750), nu = c(150, 400, -400))
  expect_distribution(alist(besselK(x, nu), besselK(x, nu, TRUE)), data, floor = 0)
})

test_that("besselJ() and besselK() are R's for every kind of order", {
  orders <- c(0, 1e-9, 0.3, 0.5, 1, 1.5, 2, 4.7, 12, 60.2, 199.5, 201, 450)
  x <- c(1e-4, 0.1, 1, 1.99, 2.01, 4.9, 5.1, 11, 40, 200.5, 600)
  data <- combinations(x = c(NA, NaN, -1, 0, x, Inf), nu = c(NA, NaN, orders, -orders))
  expect_distribution(alist(besselK(x, nu), besselK(x, nu, expon.scaled = TRUE)), data)
  data <- combinations(x = c(NA, NaN, -1, 0, x, 9000, Inf), nu = c(NA, NaN, orders))
  expect_distribution(quote(besselJ(x, nu)), data, floor = 1e-250)
  data <- combinations(x = c(0, x[-1L]), nu = -c(0.3, 0.5, 1, 1.5, 2, 2.5, 4.7, 12, 60.2))
  expect_distribution(quote(besselJ(x, nu)), data)
  expect_like_base(
    quote(besselK(x, 1, c(a = TRUE, b = FALSE, c = NA))), list(x = c(1, 2, 3)), tolerance = 1e-12
  )
})

test_that("values that R gets wrong are those of mpmath at 60 digits", {
  actual <- as_host(besselJ(as_gpu(c(0.125, 6)), c(-7 - 2^-40, -20 - 2^-40)))
  certified <- c(-0.1758957356374909, 5.128724004652524e-5)
  expect_null(difference(actual, certified, tolerance = 1e-11))
  expect_identical(as_host(besselJ(as_gpu(c(1, 1e8)), 2e7)), c(NaN, NaN))
})

# Code compares and truncates such results, so one unit in the last place is a wrong answer.

test_that("a power that is a double is exact", {
  whole <- as.double(1:20000)
  grid <- expand.grid(x = c(-20:20, 0.5, 1.5), y = as.double(0:12))
  expect_like_base(quote(2^k), list(k = as.double(-1080:1030)))
  expect_like_base(quote(10^k), list(k = -22:22))
  expect_like_base(quote(x^y), as.list(grid))
  expect_like_base(quote(x^3), list(x = whole))
  expect_like_base(quote(x^0.5), list(x = whole^2))
  expect_like_base(quote(x^1), list(x = whole / 7))
  expect_like_base(quote(x^(1 / 3) == round(x^(1 / 3))), list(x = whole^3))
  expect_identical(as_host(gpu_kernel(function(x, y) x^y)(grid$x, grid$y)), grid$x^grid$y)
})

test_that("so are the logarithms of powers of the base", {
  expect_like_base(quote(c(log2(x), log(x, 2))), list(x = 2^(-1074:1023)))
  expect_like_base(quote(c(log10(x), log(x, 10))), list(x = 10^(-300:300)))
  expect_like_base(quote(floor(log2(x))), list(x = c(2^(1:48) - 1, 2^(1:48) + 1)))
})

test_that("and those of floats", {
  single <- function(x) as_gpu(x, "float")
  grid <- expand.grid(x = as.double(-9:9), y = as.double(0:7))
  expect_identical(as_host(2^single(-126:127)), 2^(-126:127))
  expect_identical(as_host(single(grid$x)^single(grid$y)), grid$x^grid$y)
  expect_identical(as_host(single((1:4000)^2)^0.5), as.double(1:4000))
  expect_identical(as_host(log2(single(2^(-126:127)))), as.double(-126:127))
  expect_identical(as_host(log10(single(10^(0:10)))), as.double(0:10))
})

test_that("whole moduli and Minkowski distances are exact", {
  sides <- expand.grid(m = as.double(1:60), n = as.double(0:60))
  z <- complex(real = sides$m^2 - sides$n^2, imaginary = 2 * sides$m * sides$n)
  expect_like_base(quote(Mod(z)), list(z = z))
  points <- cbind(3 * (1:90), 4 * (1:90))
  for (p in 1:2) {
    found <- dist(as_gpu(points), "minkowski", p = p)
    expect_identical(c(found), c(dist(points, "minkowski", p = p)))
  }
})

test_that("other powers and logarithms are within two units in the last place", {
  set.seed(8)
  x <- c(runif(5000, 0, 100), exp(runif(5000, -140, 140)), 1 + runif(5000, -1e-9, 1e-9))
  y <- runif(15000, -5, 5)
  units <- function(found, expected) max(abs(as_host(found) / expected - 1)) / .Machine$double.eps
  expect_lte(units(as_gpu(x)^y, x^y), 2)
  expect_lte(units(log2(as_gpu(x)), log2(x)), 2)
  expect_lte(units(log10(as_gpu(x)), log10(x)), 2)
})

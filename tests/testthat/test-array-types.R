single <- function(x) {
  readBin(writeBin(as.vector(x), raw(), size = 4L), "double", length(x), size = 4L)
}

test_that("floats are rounded once, keep NA, and take half the memory", {
  x <- c(0.1, 1 / 3, 1e10, Inf, NaN)
  expect_identical(as_host(as_gpu(x, "float")), single(x))
  expect_null(difference(as_host(exp(as_gpu(c(NA, NaN, 0), "float") * 2 + 0L)), c(NA, NaN, 1)))
  expect_identical(
    as_host(as_gpu(c(0.1 + 0.2i, 2), "cfloat")),
    complex(real = single(c(0.1, 2)), imaginary = single(c(0.2, 0)))
  )
  gc()
  expect_identical(counted("bytes_live", kept <- as_gpu(numeric(1000), "float")), 4000)
  expect_identical(typeof(kept), "double")
})

test_that("only double data widens a float", {
  f <- as_gpu(matrix(c(1, 2, 3, 5), 2), "float")
  stay <- expression(
    f * 2, 0.5 - f, f^2L, f + (f > 2), f * 1:4, sqrt(f), round(f, 1), t(f), f[1, ],
    `[<-`(f, 1, value = 0.1), `[<-`(f, 6, value = 0.1), `diag<-`(f, 0), ifelse(f > 2, f, 0),
    pmax(f, 2.5), colSums(f), f %*% f, crossprod(f), cor(f), cov(f), scale(f), c(f, 1), cbind(f, 1),
    rep(f, 2), outer(f[, 1], f[, 2]), sweep(f, 1, 2), outer(f[, 1], 2), diag(f[, 1]), Mod(f * 1i),
    f[0] + 1, log(f, 3)
  )
  for (code in stay) {
    expect_identical(gpu_type(eval(code)), "float", label = deparse1(code))
    expect_null(
      difference(as_host(eval(code)), eval(code, list(f = as_host(f))), 1e-6),
      label = deparse1(code)
    )
  }
  for (code in expression(f + c(1, 2), f * as_gpu(2), f %*% diag(2))) {
    expect_identical(gpu_type(eval(code)), "double", label = deparse1(code))
  }
  expect_identical(gpu_type(f * 1i), "cfloat")
  expect_identical(gpu_type(as_gpu(f, "cfloat") + c(1, 2)), "complex")
})

test_that("float arithmetic is IEEE single precision, and sums do not drift", {
  set.seed(27)
  x <- single(rnorm(1000))
  y <- single(runif(1000))
  expect_identical(
    as_host(as_gpu(x, "float") * as_gpu(y, "float") + 0.1), single(single(x * y) + single(0.1))
  )
  expect_identical(sum(as_gpu(rep(0.1, 2e6), "float")), single(0.1) * 2e6)
})

test_that("every maths function works in single precision", {
  x <- single(c(0.125, 0.3, 0.9, NA))
  for (name in setdiff(
    getGroupMembers("Math"), c("cumsum", "cumprod", "cummax", "cummin", "acosh")
  )) {
    result <- get(name)(as_gpu(x, "float"))
    expect_identical(gpu_type(result), "float")
    expect_null(difference(as_host(result), get(name)(x), 1e-6), label = name)
  }
})

test_that("a float that has lost its class is a double", {
  f <- as_gpu(c(0.1, 0.2, 0.3, 0.4, 0.5), "float")
  expect_identical(as_host(as_gpu(unclass(f)) * 0.1), as_host(f) * 0.1)
  expect_true(all(unclass(f) * 0.1 == as_host(f) * 0.1))
})

test_that("NA stays NA in the libraries' routines", {
  m <- matrix(c(2, NA, 0, 1, 4, 0, 3, 1, 8), 3)
  code <- expression(
    crossprod(m), tcrossprod(m), m %*% m, m %*% 1:3, crossprod(m[, 1]), backsolve(t(m) * 1, 1:3),
    Re(mvfft(m))[1, ], gpu_conv2(m, m[2:3, 2:3])
  )
  for (each in code) {
    single <- eval(each, list(m = as_gpu(m, "float")))
    expect_identical(gpu_type(single), "float")
    expected <- as_host(eval(each, list(m = m)))
    expect_null(difference(as_host(single), expected, 1e-6), label = deparse1(each))
  }
})

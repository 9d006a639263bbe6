test_that("NA and NaN meet as they do in R, in whatever order a compiler would put them", {
  data <- expand.grid(a = c(NA, NaN, 1), b = c(NA, NaN, Inf))
  codes <- expression(
    a + b, b + a, a - b, -a + b, a * b, b * a, a / b, a + NA_real_, NaN * a, NA_real_ - b,
    (a * 2) + b, b * (a + 1), a^b, (b - b) + a, a + (b * 0), 2 / a, a / 3, 1 - a, 0 * a + b, a - Inf
  )
  for (code in codes) {
    on_device <- function() eval(code, lapply(data, as_gpu))
    expect_same_bits(on_device(), deparse1(code))
    expect_identical(is.na(as_host(on_device())), is.na(eval(code, data)))
  }
  if (on_cuda()) {
    kept <- as_host(as_gpu(data$a) * as_gpu(data$b))
    expect_identical(is.nan(kept), is.nan(ifelse(is.na(data$a), data$a, data$b)))
  }
})

test_that("reductions, views and writes give the same bits either way", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  for (extents in list(c(3, 5), c(1001, 37), c(40, 20011), c(2500, 2500))) {
    x <- gpu_eval(gpu_array(gpu_rnorm(prod(extents)), extents))
    rows <- sample(extents[[1L]], replace = TRUE)
    expect_same_bits(list(
      sum(exp(x)), mean(x / 3), prod(1 + x / 1e4), norm(x, "F"), range(x), which.max(x),
      which.min(x), any(x > 4), all(x < 9), sum(x * 1i), mean(x + 1i), prod(1 + x * 1e-4i),
      colSums(sin(x)), rowMeans(x^3), colSums(t(x)), rowSums(t(x)),
      sum(as_gpu(x, "float")), sum(dnorm(x)), var(c(x)), apply(x, 1, sd), apply(x, 2, var)
    ))
    expect_same_bits(list(
      t(x) + 1, x[rows, ], `[<-`(x, rows, 2, x[, 1]), `[<-`(x, 2:3, -1, 0), rbind(x, 1L)
    ))
  }
  # The longest expressions, and those that keep the most values alive.
  z <- as_gpu(complex(real = rnorm(99), imaginary = rnorm(99)))
  expect_same_bits(Reduce(function(a, k) a * 0.9 + k, 1:200, Re(z)))
  expect_same_bits(Reduce(function(a, k) Conj(z) + a, 1:200, z))
})

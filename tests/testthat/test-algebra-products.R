products <- expression(x %*% y, crossprod(x, y), tcrossprod(x, y))

test_that("shapes and dimnames of products follow R", {
  shapes <- c(
    assorted_shapes(),
    list(
      c(1, 2), matrix(c(1, 2, 3), 1, dimnames = list("r", NULL)), matrix(c(1, 2, 3), 3),
      matrix(0, 3, 0)
    )
  )
  # R multiplies an array of three dimensions as a vector, but then fails on its dimnames.
  shapes$cube <- unname(shapes$cube)
  for (x in shapes) {
    for (y in shapes) {
      expect_like_base(products, list(x = x, y = y))
    }
    expect_like_base(expression(crossprod(x), tcrossprod(x)), list(x = x))
  }
})

test_that("products follow R for every type, and for plain operands", {
  set.seed(22)
  for (first in names(special_values)) {
    for (second in c("integer", "complex")) {
      data <- list(x = random_array(c(33, 33), first), y = random_array(c(33, 33), second))
      expect_like_base(
        c(products, quote(crossprod(x)), quote(tcrossprod(x))), data, tolerance = 1e-13,
        absolute = TRUE
      )
    }
  }
  data <- list(x = random_array(c(5, 5)), y = random_array(c(5, 5)))
  for (moved in names(data)) {
    expect_like_base(products, data, moved = moved, tolerance = 1e-13, absolute = TRUE)
  }
})

test_that("missing and infinite values spread as in R", {
  for (order in c(3, 200)) {
    x <- matrix(1, order, order)
    x[cbind(1:3, 1:3)] <- c(NA, Inf, 0)
    y <- diag(order)
    y[3L, 1L] <- NaN
    expect_like_base(
      c(products, quote(crossprod(x)), quote(x %*% y[, 2])), list(x = x, y = y), nan_is_na = TRUE
    )
    expect_like_base(expression(x %*% x, x %*% x[, 3]), list(x = replace(x, is.infinite(x), 1)))
  }
  # A BLAS may skip zeros, which these must not hide behind.
  for (hidden in list(NA_integer_, NaN, Inf)) {
    x <- rbind(c(hidden, 1L), 0:1)
    expect_like_base(expression(tcrossprod(x), x %*% t(x), crossprod(t(x) * 1)), list(x = x))
  }
})

test_that("transposes and blocks are multiplied where they lie", {
  set.seed(23)
  data <- list(x = random_array(c(40, 30)), y = random_array(c(40, 20)))
  expect_like_base(
    expression(
      t(x) %*% y, t(x) %*% x, x %*% t(x), x[3:20, 2:9] %*% t(y[1:5, 3:10]),
      crossprod(x[, 2:4], x[, 5:7]), crossprod(t(x * 2)), x[2, ] %*% t(x), crossprod(x[, 3], y),
      x[40:1, ] %*% x[1:30, 30:1], crossprod(x[1:30, ], x[2:31, ]),
      `dim<-`(t(x), c(40, 30)) %*% x[1, ]
    ),
    data,
    tolerance = 1e-13,
    absolute = TRUE
  )
  x <- as_gpu(data$x)
  y <- as_gpu(data$y)
  expect_identical(counted("launches", t(x) %*% y), 1)
})

test_that("crossprod is exactly symmetric on both sides of the switch to syrk", {
  set.seed(24)
  for (order in c(70, 2050)) {
    x <- random_array(c(5, order))
    product <- as_host(crossprod(as_gpu(x)))
    expect_identical(product, t(product))
    expect_null(difference(product, crossprod(x), 1e-13, absolute = TRUE))
    expect_null(difference(
      as_host(tcrossprod(as_gpu(t(x) * 1i, "cfloat"))), crossprod(x * 1i), 1e-5, absolute = TRUE
    ))
  }
})

test_that("the cross-product of a tall matrix is exact on whole numbers, at every kind of order", {
  set.seed(33)
  for (order in c(1, 2, 7, 8, 9, 16, 17, 32, 33, 64, 65, 100, 129, 161, 200, 225, 256, 257)) {
    x <- matrix(sample(-99:99, 4611 * order, replace = TRUE) + 0, 4611)
    expect_like_base(expression(crossprod(x), crossprod(x[2:4097, , drop = FALSE])), list(x = x))
  }
  # Many rounds for each block; and a buffer of bytes, whose panels are added to the result.
  x <- matrix(sample(0:99, 300007 * 5, replace = TRUE), 300007)
  expect_identical(as_host(crossprod(as_gpu(x))), crossprod(x))
  expect_identical(as_host(crossprod(gpu_buffer(x, type = "uint8"))), crossprod(x))
  x[cbind(c(1, 300007), c(2, 5))] <- c(NA, Inf)
  expect_like_base(quote(crossprod(x + 1)), list(x = x))
})

weighted_products <- expression(
  crossprod(x, x * w), crossprod(w * x, x), t(x) %*% (w * x), t(x * w) %*% x
)

test_that("a weighted cross-product is exact on whole numbers, at every kind of order", {
  set.seed(34)
  for (order in c(1, 2, 8, 9, 17, 33, 64, 70, 129, 135, 200, 255, 256, 257)) {
    rows <- 4610 + order %% 3
    x <- matrix(sample(-99:99, rows * order, replace = TRUE) + 0, rows)
    expect_like_base(weighted_products, list(x = x, w = sample(-9:9, rows, replace = TRUE) + 0))
  }
  x <- matrix(sample(0:99, 300007 * 5, replace = TRUE) + 0, 300007, dimnames = list(NULL, 1:5))
  w <- sample(0:9, 300007, replace = TRUE)
  for (moved in list("x", c("x", "w"))) {
    expect_like_base(weighted_products, list(x = x, w = w / 2), moved = moved)
  }
  x[cbind(c(1, 300007), c(2, 5))] <- c(NA, Inf)
  for (last in c(0, 2, NA)) {
    data <- list(x = x, w = replace(w, 300007, last))
    expect_like_base(weighted_products, data, nan_is_na = TRUE)
  }
})

test_that("a weighted cross-product overflows and underflows where R's does", {
  set.seed(37)
  x <- matrix(sample(-9:9, 15000, replace = TRUE) + 0, 5000)
  w <- sample(0:9, 5000, replace = TRUE) + 0
  x[, 2L] <- 0
  x[7L, ] <- c(2^700, 2^-700, 0)
  for (extreme in c(2^500, 2^-700)) {
    expect_like_base(weighted_products, list(x = x, w = replace(w, 7L, extreme)))
  }
})

test_that("a long product of floats keeps a float's digits", {
  set.seed(38)
  expect_digits <- function(found, expected) {
    expect_lt(max(Mod(as_host(found) / expected - 1)), 3e-6)
  }
  for (shape in list(c(1e7 + 3, 2), c(2^17, 1), c(40001, 90))) {
    floats <- as_gpu(matrix(runif(prod(shape)), shape[[1L]]), "float")
    x <- as_host(floats)
    expected <- crossprod(x)
    expect_digits(crossprod(floats), expected)
    expect_digits(tcrossprod(gpu_eval(t(floats))), expected)
    expect_digits(crossprod(floats, floats[, 1L]), expected[, 1L])
  }
  waves <- as_gpu(x + 1i * x[, 90:1], "cfloat")
  expect_digits(t(waves) %*% waves[, 1:7], t(as_host(waves)) %*% as_host(waves)[, 1:7])
  counts <- matrix(sample(0:9, 6e5, replace = TRUE), ncol = 2L)
  weights <- as_gpu(runif(3e5), "float")
  expect_digits(weights %*% gpu_buffer(counts, type = "uint8"), as_host(weights) %*% counts)
})

test_that("a long product of floats is right where the result outgrows the scratch memory", {
  skip_if_not(gpu_info()$backend == "cuda", "the CPU multiplies floats as doubles")
  x <- as_gpu(matrix(gpu_runif(20001 * 2100), 20001), "float")
  ratios <- as_gpu(crossprod(x), "double") / crossprod(as_gpu(x, "double"))
  expect_lt(max(abs(ratios - 1)), 3e-6)
})

test_that("products that only look like a weighted cross-product are not taken for one", {
  set.seed(35)
  whole <- function(count) sample(-9:9, count, replace = TRUE) + 0
  data <- list(x = matrix(whole(20000), 5000), y = matrix(whole(20000), 5000), w = whole(10000))
  expect_like_base(
    expression(
      crossprod(x, y * w[1:5000]), crossprod(x, x + w[1:5000]), crossprod(x, x * w),
      crossprod(x, x * w[1:4]), crossprod(x, x * w[1:2500]), crossprod(x, x * y),
      crossprod(x, x * x), crossprod(x, x * 2), crossprod(x, sweep(x, 2, w[1:4], "*")),
      crossprod(x, (x * w[1:5000])[, 4:1]), crossprod(x[, 1:2], (x * w[1:5000])[, 3:4]),
      crossprod(x[-1, ], (x * w[1:5000])[-5000, ]), crossprod(x, x * w[5000:1]),
      crossprod(x, sweep(x, 1, w[2:5001], "*")), tcrossprod(t(x), t(x) * w[1:5000]),
      `dim<-`(x, c(4, 5000)) %*% (x * w[1:5000]), crossprod(x, x * w[1:5000] * w[5001:10000])
    ),
    data
  )
})

test_that("a weighted cross-product reads buffers as they were when they were weighted", {
  set.seed(36)
  x <- matrix(sample(0:9, 20000, replace = TRUE) + 0, 5000)
  w <- sample(0:9, 5000, replace = TRUE) + 0
  for (type in c("double", "uint8", "uint32")) {
    b <- gpu_buffer(x, type = type)
    weights <- gpu_buffer(w, type = type)
    weighted <- b * c(as_gpu(weights))
    expect_identical(as_host(crossprod(b, weighted)), crossprod(x, x * w))
    b[1L, 1L] <- 77
    weights[2L] <- 55
    expect_identical(as_host(crossprod(b, weighted)), crossprod(replace(x, 1L, 77), x * w))
  }
})

test_that("a weighted cross-product makes no weighted copy", {
  skip_unless_rows_are_weighted()
  x <- gpu_eval(matrix(gpu_runif(1e6), 5e4))
  w <- gpu_eval(gpu_runif(5e4))
  for (code in weighted_products) {
    expect_lt(counted("bytes_allocated", eval(code)), 1e6)
  }
})

test_that("a symmetric product is right beyond the switch to panels", {
  skip_on_cran()
  set.seed(32)
  x <- random_array(c(3, 8300))
  probe <- rnorm(8300)
  for (product in list(crossprod(as_gpu(x)), tcrossprod(as_gpu(t(x))))) {
    expect_true(all(product == t(product)))
    expect_null(difference(
      as_host(product %*% probe), crossprod(x, x %*% probe), 1e-10, absolute = TRUE
    ))
  }
})

test_that("bad operands are refused by name", {
  x <- as_gpu(matrix(1:6, 2))
  expect_error(x %*% x, "non-conformable arguments: 2 x 3 and 2 x 3", class = "cuarray_shape_error")
  expect_error(x %*% letters[1:3], "requires numeric", class = "cuarray_argument_error")
})

test_that("small products of every shape agree with R's, and cross-products are symmetric", {
  set.seed(1)
  for (rows in c(1, 5, 33, 300)) {
    for (depth in c(1, 17, 129, 2049, 16385)) {
      columns <- pick_one(c(1, 3, 12))
      data <- list(x = random_array(c(rows, depth)), y = random_array(c(depth, columns)))
      data$x[[1L]] <- if (rows > 1) NA else 0
      data[c("tx", "ty")] <- lapply(data, t)
      codes <- expression(x %*% y, crossprod(tx, y), tcrossprod(x, ty), t(tx) %*% t(ty))
      expect_like_base(codes, data, tolerance = 1e-11, absolute = TRUE)
      square <- as_host(crossprod(as_gpu(data$y)))
      expect_identical(square, t(square))
    }
  }
})

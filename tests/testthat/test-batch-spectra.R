expect_orthonormal <- function(vectors, type) {
  expect_slices(
    lapply(vectors, function(v) adjoint(v) %*% v), lapply(vectors, function(v) diag(ncol(v))), type
  )
}

expect_eigen <- function(a, type) {
  lower <- lapply(a, function(m) m * lower.tri(m, TRUE))
  parts <- lapply(on_batches(batch_eigen, type, list(lower)), as_slices)
  values <- lapply(a, function(m) eigen(m, TRUE, TRUE)$values)
  expect_slices(parts$values, values, type)
  expect_slices(Map(function(v, d) v %*% (c(d) * adjoint(v)), parts$vectors, parts$values), a, type)
  expect_orthonormal(parts$vectors, type)
  expect_slices(on_batches(batch_eigen, type, list(lower), only.values = TRUE)$values, values, type)
}

expect_svd <- function(a, type) {
  parts <- lapply(on_batches(batch_svd, type, list(a)), as_slices)
  values <- lapply(a, function(m) svd(m)$d)
  expect_slices(parts$d, values, type)
  expect_slices(
    Map(function(u, d, v) u %*% (c(d) * adjoint(v)), parts$u, parts$d, parts$v), a, type
  )
  expect_orthonormal(parts$u, type)
  expect_orthonormal(parts$v, type)
  expect_slices(on_batches(batch_svd, type, list(a), only.values = TRUE)$d, values, type)
}

test_that("batch_eigen() matches eigen() for every order and type", {
  set.seed(1)
  for_batches(function(orders, type) expect_eigen(lapply(orders, hermitian_slice, type), type))
})

test_that("batch_svd() matches svd() for every order and type", {
  set.seed(2)
  for_batches(function(orders, type) {
    expect_svd(lapply(orders, function(n) random_slice(n + 2, n, type)), type)
  })
  for (type in c("double", "cfloat")) {
    expect_svd(Map(random_slice, c(3, 1, 200, 4, 7), c(8, 6, 3, 50, 7), type), type)
  }
})

test_that("repeated, vanishing, graded and extreme values are found", {
  wilkinson <- diag(abs(-10:10)) + (abs(outer(1:21, 1:21, "-")) == 1)
  hard <- list(
    matrix(0, 4, 4), diag(5), matrix(1, 9, 9), wilkinson, diag(c(1, 3, 2)), 1 - diag(2),
    outer(10^-(0:11 * 3), 10^-(0:11 * 3)) * (1 + diag(12)), 1 / outer(1:12, 0:11, "+")
  )
  for (type in c("double", "float")) {
    expect_eigen(hard, type)
    expect_svd(c(hard, list(cbind(1:4, 0, 2 * 1:4))), type)
  }
  expect_eigen(list(matrix(1, 30, 30), matrix(1, 31, 31)), "float")
  extreme <- lapply(c(1e300, 1e-300), `*`, kronecker(diag(2), wilkinson))
  expect_eigen(extreme, "double")
  expect_svd(extreme, "double")
})

test_that("vectors are orthogonal where a matrix of low rank leaves subnormal numbers", {
  for (type in batch_types) {
    ones <- lapply(c(2:32, 40, 60), function(order) 0 * random_slice(order, order, type) + 1)
    expect_eigen(ones, type)
    expect_svd(ones, type)
    tiny <- rbind(c(1, 1, 1), c(0, 1, 2), c(0, 1, 5)) *
      c(1, rep(if (type %in% c("float", "cfloat")) 2^-149 else 2^-1074, 2))
    expect_orthonormal(as_slices(on_batches(batch_qr, type, list(c(ones, list(tiny))))$q), type)
  }
})

test_that("one large slice, empty slices and values that are not finite", {
  set.seed(3)
  expect_eigen(list(hermitian_slice(70, "complex")), "complex")
  expect_svd(list(random_slice(70, 90, "double")), "double")
  expect_identical(dim(batch_eigen(array(0, c(0, 0, 3)))$values), c(0L, 3L))
  expect_identical(dim(batch_svd(array(0, c(4, 0, 3)))$u), c(4L, 0L, 3L))
  for (order in c(3, 40)) {
    a <- outer(diag(order), c(1, NA, 2))
    for (f in list(batch_eigen, batch_svd)) {
      expect_error(f(a), "slice 2: non-finite", class = "cuarray_numerical_error")
      expect_identical(as_host(f(a, on_error = "na")[[1L]][1L, ]), c(1, NA, 2))
    }
  }
})

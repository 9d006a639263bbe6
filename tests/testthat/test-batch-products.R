test_that("batch_matmul() matches %*% for every order and type", {
  set.seed(1)
  for_batches(function(orders, type) {
    a <- lapply(orders, function(n) random_slice(n, n, type))
    b <- lapply(orders, function(n) random_slice(n, n, type))
    product <- on_batches(batch_matmul, type, list(a, b))
    expect_identical(gpu_type(product), type)
    expect_slices(product, Map(`%*%`, a, b), type)
  })
})

test_that("products take transposes, any shape, factors and a single matrix", {
  set.seed(2)
  shapes <- list(c(3, 5, 2), c(1, 20, 7), c(40, 3, 35), c(2, 100, 2), c(3, 0, 4), c(0, 2, 3))
  for (type in c("double", "cfloat")) {
    for (sizes in c(lapply(shapes, function(shape) list(shape, shape)), list(shapes))) {
      a <- lapply(sizes, function(size) random_slice(size[[1L]], size[[2L]], type))
      b <- lapply(sizes, function(size) random_slice(size[[2L]], size[[3L]], type))
      expected <- Map(`%*%`, a, b)
      expect_slices(on_batches(batch_crossprod, type, list(lapply(a, t), b)), expected, type)
      expect_slices(on_batches(batch_tcrossprod, type, list(a, lapply(b, t))), expected, type)
      expect_slices(
        on_batches(batch_matmul, type, list(lapply(a, t), lapply(b, t)), TRUE, TRUE, alpha = -2),
        lapply(expected, `*`, -2), type
      )
      expect_identical(as_slices(on_batches(batch_t, type, list(a))), lapply(a, t))
    }
  }
  a <- replicate(4, random_slice(3, 3, "double"), simplify = FALSE)
  expect_slices(batch_matmul(a, 1:3), lapply(a, `%*%`, 1:3), "double")
  expect_slices(
    batch_matmul(a[[1L]], a, alpha = 1i), lapply(a, function(m) 1i * a[[1L]] %*% m), "complex"
  )
  expect_slices(batch_crossprod(a), lapply(a, crossprod), "double")
})

test_that("integers, missing values and names are treated as by %*%", {
  a <- array(c(1:7, NA), c(2, 2, 2), list(c("a", "b"), NULL, c("first", "second")))
  b <- cbind(u = c(Inf, 1), v = c(2, 3))
  expected <- sapply(dimnames(a)[[3L]], function(k) a[, , k] %*% b, simplify = "array")
  expect_null(difference(as_host(batch_matmul(a, b)), expected, nan_is_na = TRUE))
  expect_error(
    batch_matmul(a, diag(3)), "non-conformable arguments: 2 and 3", class = "cuarray_shape_error"
  )
  expect_error(batch_matmul(a, array(0, c(2, 2, 3))), "2, 3", class = "cuarray_shape_error")
  expect_error(batch_matmul(list(diag(2), diag(3)), b), "in slice 2", class = "cuarray_shape_error")
  expect_error(batch_matmul(a, b, beta = 1), "'out'", class = "cuarray_argument_error")
  expect_error(batch_matmul(a, "b"), "'b'", class = "cuarray_argument_error")
})

test_that("symmetric, triangular and rank-k products match their definitions", {
  set.seed(3)
  for (orders in list(c(4, 4), c(3, 35))) {
    a <- lapply(orders, function(n) random_slice(n, n, "complex"))
    b <- lapply(orders, function(n) random_slice(n, n, "complex"))
    check <- function(f, definition, ..., operands = list(a, b)) {
      expect_slices(on_batches(f, "complex", operands, ...), Map(definition, a, b), "complex")
    }
    upper <- function(m) m * upper.tri(m)
    on_diagonal <- function(m) diag(diag(m))
    check(batch_symm, function(a, b) (upper(a) + t(upper(a)) + on_diagonal(a)) %*% b)
    check(
      batch_symm, function(a, b) b %*% (t(upper(t(a))) + Conj(upper(t(a))) + on_diagonal(Re(a))),
      side = "right", upper.tri = FALSE, hermitian = TRUE
    )
    check(batch_trmm, function(a, b) (upper(a) + on_diagonal(a)) %*% b)
    check(
      batch_trmm, function(a, b) (upper(t(a)) + diag(nrow(a))) %*% b, upper.tri = FALSE,
      transpose = TRUE, unit_diagonal = TRUE
    )
    check(batch_syrk, function(a, b) a %*% adjoint(a), hermitian = TRUE, operands = list(a))
    check(
      batch_syrk, function(a, b) 2 * (crossprod(a, b) + crossprod(b, a)), transpose = TRUE,
      alpha = 2
    )
    out <- gpu_batch(a)
    batch_syrk(a, b, hermitian = TRUE, alpha = 1i, beta = 3, out = out)
    expect_slices(
      out, Map(function(a, b) 3 * a + 1i * a %*% adjoint(b) - 1i * b %*% adjoint(a), a, b),
      "complex"
    )
  }
})

test_that("`out` is written in place, and earlier values keep what they had", {
  set.seed(4)
  for (order in c(3, 34)) {
    a <- replicate(2, random_slice(order, order, "double"), simplify = FALSE)
    buffer <- creategpu(rep(NA_real_, 2 * (order + 1)^2))
    out <- batch_view(buffer, order, order, 2, ld = order + 1, stride = (order + 1)^2, row = 2)
    factors <- gpu_batch(a)
    batch_matmul(factors, factors, out = out)
    squares <- Map(`%*%`, a, a)
    expect_slices(out, squares, "double")
    expect_lt(counted("bytes_allocated", batch_matmul(factors, factors, beta = 1, out = out)), 100)
    recorded <- buffer * 2
    first <- out[[1L]]
    batch_matmul(out, factors, beta = -1, out = out)
    expect_slices(out, Map(function(s, m) 2 * s %*% m - 2 * s, squares, a), "double")
    expect_equal(as_host(first), 2 * squares[[1L]])
    expect_equal(as_host(recorded[1 + seq_len(order)]), 4 * squares[[1L]][, 1L])
    expect_equal(sum(is.na(buffer)), 2 * (2 * order + 1))
  }
})

test_that("an empty product still scales `out`", {
  out <- gpu_batch(list(matrix(1, 2, 2), matrix(2, 3, 1)))
  batch_matmul(
    list(matrix(0, 2, 0), matrix(1, 3, 1)), list(matrix(0, 0, 2), matrix(1)), beta = 5, out = out
  )
  expect_identical(as_host(out), list(matrix(5, 2, 2), matrix(11, 3, 1)))
})

test_that("an `out` that cannot take the result is refused and left alone", {
  out <- gpu_batch(array(1, c(2, 2, 2)))
  expect_error(batch_matmul(diag(3), diag(3), out = out), "rows", class = "cuarray_shape_error")
  expect_error(
    batch_matmul(diag(2) * 1i, diag(2), out = out), "cannot hold", class = "cuarray_argument_error"
  )
  expect_error(
    batch_matmul(diag(2), diag(2), out = out[c(1, 1)]), "overlap", class = "cuarray_argument_error"
  )
  expect_error(
    batch_matmul(diag(2), diag(2), out = as_gpu(diag(2))), "gpuBatch",
    class = "cuarray_argument_error"
  )
  expect_identical(as_host(out), rep(list(matrix(1, 2, 2)), 2))
  buffer <- creategpu(numeric(8))
  expect_error(
    batch_matmul(diag(2), diag(2), out = batch_view(buffer, 2, 2, 2, stride = 3)), "overlap"
  )
  batch_matmul(diag(2), diag(2), out = batch_view(buffer, 2, 2, 2, ld = 4, stride = 2))
  expect_identical(gathergpu(buffer), c(1, 0, 1, 0, 0, 1, 0, 1))
})

test_that("views and in-place products factor a batch by blocks", {
  set.seed(5)
  a <- replicate(5, definite_slice(12, "double"), simplify = FALSE)
  work <- batch_view(creategpu(unlist(a)), 12, 12, 5)
  for (first in c(1, 5, 9)) {
    corner <- batch_block(work, first, first, 4, 4)
    right <- batch_block(work, first, first + 4, 4)
    batch_matmul(batch_chol(corner), diag(4), out = corner)
    batch_crossprod(batch_solve(corner), right, out = right)
    batch_crossprod(right, alpha = -1, beta = 1, out = batch_block(work, first + 4, first + 4))
    below <- batch_block(work, first + 4, first, ncol = 4)
    batch_matmul(below, diag(0, 4), out = below)
  }
  expect_slices(work, lapply(a, chol), "double")
})

test_that("single matrices serve for every slice of `out` in a rank-2k product", {
  a <- matrix(1:6, 2)
  b <- matrix(c(2, 0, 1, 5, 3, 1), 2)
  out <- gpu_batch(array(1:8 + 0, c(2, 2, 2)))
  expected <- lapply(out, function(m) 2 * m + tcrossprod(a, b) + tcrossprod(b, a))
  expect_identical(as_host(batch_syrk(a, b, beta = 2, out = out)), expected)
  expect_error(batch_syrk(a, alpha = Sys.Date()), "'alpha'", class = "cuarray_argument_error")
})

test_that("a result too long to count is refused", {
  a <- array(0, c(2^30, 0, 2^20))
  expect_error(batch_tcrossprod(a), class = "cuarray_memory_error")
})

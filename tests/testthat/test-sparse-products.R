skip_if_not_installed("Matrix")
set.seed(5)
data <- list(
  a = random_sparse(9, 6, named = TRUE), b = random_sparse(6, 9), m = matrix(rnorm(18), 6),
  n = matrix(1:18, 2, dimnames = list(c("x", "y"), NULL)), v = rnorm(6), w = 1:9
)
products <- expression(
  a %*% v, a %*% v, w %*% a, a %*% m, n %*% a, crossprod(a, w), crossprod(a, w), crossprod(w, a),
  crossprod(b, m), crossprod(m, b), tcrossprod(a, t(m)), tcrossprod(n, b), a %*% b, crossprod(a),
  tcrossprod(a), crossprod(a, Matrix::t(b)), a[, 1, drop = FALSE] %*% v, a %*% m[, 0]
)

test_that("products are Matrix's, with either operand on the device", {
  expect_like_matrix(products, data)
  withr::with_package("Matrix", expect_like_matrix(products, data, "a", both_forms = FALSE))
  expect_like_matrix(expression(Matrix::Diagonal(x = w) %*% a), data, "a", both_forms = FALSE)
  x <- as_gpu(data$a)
  for (code in expression(x %*% x, x %*% 1:5, crossprod(x, 1:6), diag(2) %*% x)) {
    expect_error(eval(code), "non-conformable", class = "cuarray_shape_error")
  }
})

test_that("empty matrices, stored zeros and missing values multiply as in Matrix", {
  code <- expression(a %*% v, a %*% m, a %*% b, crossprod(a))
  odd <- data
  odd$a@x[1:2] <- c(0, NA)
  odd$v[[1L]] <- Inf
  expect_like_matrix(code, odd)
  for (a in list(random_sparse(4, 6, 0), random_sparse(0, 6))) {
    expect_like_matrix(code, modifyList(data, list(a = a)), both_forms = FALSE)
  }
})

test_that("rows of every length are summed whole", {
  lengths <- c(0, 1, 6, 7, 49, 0, 300, 1600, 9000, 2, 5000)
  for (others in c(0, 4000)) {
    counts <- c(lengths, rep(1, others))
    j <- unlist(lapply(counts, sample.int, n = 9000))
    a <- Matrix::sparseMatrix(rep(seq_along(counts), counts), j, x = sample(9, length(j), TRUE) + 0)
    whole <- list(a = a, v = sample(9, 9000, TRUE) + 0)
    expect_like_matrix(
      expression(a %*% v, a %*% cbind(v, 1), rowSums(a)), whole, tolerance = 0, both_forms = FALSE
    )
  }
})

test_that("a product in blocks is the same", {
  for (limits in list(list(products = 20), list(lines = 4))) {
    with_sparse_limits(limits, expect_like_matrix(expression(a %*% b), data))
  }
})

test_that("a Boolean product says where the entries are", {
  pattern <- as.matrix(data$a) != 0
  expect_identical(as.matrix(crossprod(as_gpu(data$a), boolArith = TRUE)), crossprod(pattern) > 0)
})

test_that("patterns multiply as patterns, and a sparse vector's zeros add nothing", {
  odd <- data$a
  odd@x[[1L]] <- NA
  expect_like_matrix(
    expression(n %*% t(n), crossprod(n[1:5, ]), n %*% v, tcrossprod(rbind(n, n))),
    list(n = as(data$a, "nMatrix"), v = data$v)
  )
  picks <- Matrix::sparseVector(2, 6, 6)
  expect_identical(as.vector(as_gpu(odd) %*% picks), as.vector(odd %*% picks))
})

test_that("complex products do not conjugate", {
  z <- as.matrix(data$a) + 1i * t(as.matrix(data$b))
  x <- gpu_sparse(z)
  expect_equal(as.matrix(crossprod(x)), crossprod(z))
  expect_equal(as_host(x %*% data$m), z %*% data$m)
  expect_equal(as_host(as_gpu(data$a) %*% (data$v * 1i)), as.matrix(data$a) %*% (data$v * 1i))
})

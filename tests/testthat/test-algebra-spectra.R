# Vectors are fixed only up to a factor of modulus 1.
phased <- function(vectors) {
  if (is.null(vectors)) {
    return(NULL)
  }
  weights <- c(crossprod(sin(seq_len(nrow(vectors))), vectors))
  vectors * rep(Conj(weights) / abs(weights), each = nrow(vectors))
}

with_phased <- function(parts, names) {
  for (name in intersect(names, names(Filter(Negate(is.null), parts)))) {
    parts[[name]] <- phased(parts[[name]])
  }
  parts
}

rebuilt <- function(s) s$u %*% (s$d * Conj(t(s$v)))

gram <- function(x) crossprod(Conj(x), x)

test_that("svd follows R", {
  set.seed(1)
  fixed <- function(...) with_phased(svd(...), c("u", "v"))
  for (type in c("double", "complex")) {
    for (extents in list(c(1, 1), c(6, 6), c(40, 5), c(5, 40), c(1, 4), c(90, 70))) {
      data <- list(x = random_array(extents, type = type, named = TRUE))
      expect_algebra(
        expression(
          fixed(x), svd(x, 0, 0), fixed(x, nu = 1, nv = 0), fixed(x, nu = 0), rebuilt(svd(x)),
          gram(svd(x, nu = nrow(x))$u), gram(svd(x, 0, ncol(x) + 1)$v)
        ),
        data,
        tolerance = 1e-9
      )
      expect_single(expression(svd(x, 0, 0)$d, rebuilt(svd(x))), data)
    }
  }
  for (x in c(assorted_shapes(), spoilt(diag(2)), list(diag(3) > 0, matrix(1:6, 2)))) {
    expect_algebra(expression(svd(x)$d, svd(x, -1)), list(x = x))
  }
})

test_that("svd copes with singular, graded and extreme matrices", {
  set.seed(2)
  code <- expression(svd(x)$d, rebuilt(svd(x)), crossprod(svd(x)$u), crossprod(svd(x)$v))
  for (x in list(matrix(0, 5, 3), matrix(1, 6, 6), tcrossprod(random_matrix(60, 7)), diag(4))) {
    expect_algebra(code, list(x = x))
  }
  x <- random_matrix(30, 6)
  for (size in list(1e-250, 1e250, rep(10^(-3 * 0:5), each = 30))) {
    expect_like_base(expression(svd(x)$d, svd(x, 0, 0)$d), list(x = x * size), tolerance = 1e-9)
  }
})

test_that("svd takes a very tall matrix with an aliased column", {
  set.seed(6)
  x <- random_matrix(50000, 2)
  code <- expression(svd(x)$d, rebuilt(svd(x)), crossprod(svd(x)$u), rebuilt(svd(t(x))))
  expect_algebra(code, list(x = cbind(x, x[, 1L])))
})

test_that("svd of a very tall matrix is accurate however its columns are scaled or related", {
  set.seed(10)
  x <- random_matrix(84000, 12)
  expect_rebuilds <- function(x) {
    expect_identical(counted("downloads", found <- gpu_eval(svd(as_gpu(x)))), 0)
    found <- as_host(found)
    expect_lt(norm(rebuilt(found) - x, "F") / norm(x, "F"), 100 * .Machine$double.eps)
    expect_lt(max(abs(c(gram(found$u), gram(found$v)) - c(diag(min(dim(x)))))), 1e-13)
  }
  # The cross-product is used up to a shift of about 100.
  for (shift in c(0, 20, 80, 1e3)) {
    expect_rebuilds(x + shift)
    expect_rebuilds(t(x + shift))
    expect_algebra(quote(svd(x, 0, 0)$d), list(x = x + shift), tolerance = 1e-13)
  }
  # Rounding fixes singular values only to within a share of the largest, which here is 1e12.
  expect_algebra(quote(svd(x, 0, 0)$d / 1e12), list(x = x + 1e9), tolerance = 1e-13)
  expect_rebuilds(x + 1e9)
  expect_rebuilds(cbind(x, 0))
  expect_algebra(expression(abs(svd(x, 2, 0)$u), abs(svd(x, 0, 3)$v)), list(x = x))
  for (size in list(1e-250, 1e-80, 1e80, 1e250, rep(10^-(0:11), each = 84000))) {
    expect_like_base(expression(svd(x)$d, svd(x, 0, 0)$d), list(x = x * size), tolerance = 1e-9)
  }
  expect_equal(as_host(gram(svd(as_gpu(x), 13)$u)), diag(13), tolerance = 1e-12)
})

test_that("vectors stay orthogonal where equal columns leave remainders that underflow", {
  for (one in list(1, 1 + 0i)) {
    data <- list(x = matrix(one, 34, 17))
    code <- expression(gram(svd(x)$u), rebuilt(svd(x)), gram(qr.Q(qr(x, LAPACK = TRUE))))
    expect_algebra(code, data)
    expect_single(code, data)
  }
})

test_that("matrices that the polar method cannot resolve keep their small singular values", {
  set.seed(7)
  for (x in list(matrix(0, 20, 20), matrix(0i, 45, 20), tcrossprod(random_matrix(24, 3)))) {
    code <- expression(svd(x)$d, rebuilt(svd(x)), gram(svd(x)$u))
    expect_algebra(code, list(x = x))
    if (any(x != 0)) expect_single(code, list(x = x))
  }
  for (type in c("double", "float")) {
    sizes <- 10^seq(0, if (type == "float") -7 else -15, length.out = 20)
    x <- as_gpu(random_matrix(30, 20) * rep(sizes, each = 30), type)
    errors <- as_host(svd(x)$d) / svd(as_host(x))$d - 1
    expect_lt(max(abs(errors)), if (type == "float") 1e-3 else 1e-9)
  }
})

test_that("eigen follows R", {
  set.seed(3)
  fixed <- function(...) with_phased(eigen(...), "vectors")
  code <- expression(
    fixed(s), fixed(x), eigen(s, only.values = TRUE), eigen(x, only.values = TRUE),
    fixed(s, symmetric = FALSE)
  )
  for (type in c("double", "complex")) {
    for (order in c(1, 2, 7, 60)) {
      data <- list(x = random_matrix(order, type = type, named = TRUE))
      data$s <- data$x + Conj(t(data$x))
      expect_algebra(code, data, tolerance = 1e-8)
      expect_single(
        expression(eigen(s)$values, abs(eigen(x)$values), colSums(abs(eigen(x)$vectors)^2)), data
      )
    }
  }
  for (type in c("double", "complex")) {
    expect_algebra(quote(fixed(x, symmetric = TRUE)), list(x = random_matrix(5, type = type)))
  }
  odd <- list(
    matrix(0, 0, 0), diag(c(1, -2)), matrix(c(0, 1, -1, 0), 2), matrix(c(1L, 0L, 5L, -3L), 2),
    matrix(0, 3, 3), matrix(c(2, 0, 1, 2), 2), diag(2) > 0
  )
  for (x in c(assorted_shapes(), spoilt(diag(2)), odd)) {
    expect_algebra(expression(eigen(x)$values, class(eigen(x))), list(x = x))
  }
})

test_that("eigen copes with extreme and badly balanced matrices", {
  set.seed(4)
  x <- random_matrix(6)
  sizes <- 10^(3 * 0:5)
  for (scaled in list(1e-250 * x, 1e250 * x, 1e250 * (x + t(x)), x * outer(sizes, sizes, "/"))) {
    expect_like_base(quote(eigen(x, FALSE)$values), list(x = scaled), tolerance = 1e-9)
  }
  expect_like_base(quote(eigen(x, TRUE)$values), list(x = 1e-250 * x), tolerance = 1e-9)
})

test_that("eigen copes with defective matrices, and with elements whose squares underflow", {
  jordan <- diag(40) + (row(diag(40)) + 1L == col(diag(40)))
  kernel <- exp(-3 * outer(1:40, 1:40, "-")^2)
  residual <- function(x) with(eigen(x), x %*% vectors - vectors * rep(values, each = 40) + 1)
  for (x in list(jordan, jordan + 0i, kernel, kernel + 0i, matrix(1 + 0i, 40, 40))) {
    expect_algebra(expression(eigen(x)$values, residual(x)), list(x = x))
  }
})

test_that("general eigenvectors have R's normalisation", {
  set.seed(5)
  for (type in c("double", "complex")) {
    x <- random_matrix(12, type = type)
    expect_algebra(quote(abs(Re(eigen(x)$vectors))), list(x = x), tolerance = 1e-8)
  }
})

test_that("floats are not taken to be symmetric for being small", {
  x <- matrix(c(1, 2, 3, 4) * 1e-6, 2)
  expect_false(isSymmetric(as_gpu(x, "float")))
  expect_true(isSymmetric(as_gpu(x + t(x) * (1 + 1e-6), "float")))
  expect_equal(
    as_host(eigen(as_gpu(x, "float"))$values) * 1e6, eigen(x)$values * 1e6, tolerance = 1e-5
  )
})

test_that("a large decomposition's vectors are checked against the matrix", {
  set.seed(9)
  x <- as_gpu(random_array(c(12, 8), "complex"))
  found <- svd(x)
  expect_no_error(cuarray:::require_rebuilds(found, x))
  found$v[, 8L] <- 0
  expect_error(cuarray:::require_rebuilds(found, x), class = "cuarray_numerical_error")
  x <- random_array(c(520, 501))
  expect_equal(as_host(svd(as_gpu(x), nu = 520)$d), svd(x, 0, 0)$d, tolerance = 1e-12)
  expect_equal(as_host(svd(as_gpu(x, "float"))$d), svd(x, 0, 0)$d, tolerance = 1e-4)
})

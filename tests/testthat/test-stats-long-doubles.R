# R's running long doubles, where they give more than a last digit's difference.

test_that("a constant's sum and margins have R's bits", {
  skip_if_not(identical(.Machine$longdouble.digits, 64L), "R does not sum in x86's long doubles")
  set.seed(1)
  terms <- c(
    0.1, -1 / 3, 1, 0, 2 - 2^-52, 1 + 2^-52, 1 + 3 * 2^-51, 1e270, 5e-324, 1e-310, Inf,
    rnorm(40) * 10^(-20:19)
  )
  for (rows in c(2048, 2049, 4097, 12345, 1e5)) {
    x <- matrix(terms, rows, length(terms), byrow = TRUE)
    expect_like_base(
      expression(
        colSums(x), colMeans(x), rowSums(t(x)), rowMeans(t(x)), apply(x, 2, sum), apply(x, 2, mean),
        sum(x[, 1]), mean(x[, 1]), colMeans(x, TRUE, 1)
      ),
      list(x = x),
      tolerance = 0
    )
    x[sample(length(x), length(x) / 3)] <- NA
    x[-1L, 2L] <- NaN
    expect_like_base(
      expression(colSums(x, TRUE), colMeans(x, TRUE), rowMeans(t(x), TRUE), colMeans(x)),
      list(x = x),
      tolerance = 0, nan_is_na = TRUE
    )
  }
  expect_identical(sum(gpu_array(0.1, 3e7)), sum(rep(0.1, 3e7)))
  x <- matrix(1e308, 12345)
  expect_like_base(expression(colMeans(x), sum(x)), list(x = x), tolerance = 0)
})

test_that("a constant column is centred and scaled as in R", {
  set.seed(2)
  x <- cbind(0.1, 1 / 3, matrix(rnorm(4e4), 2e4))
  skip_if(anyNA(scale(x)), "this R's mean of a constant is exact")
  expect_like_base(quote(scale(x)), list(x = x))
  expect_equal(as_host(scale(gpu_blocks(x, 3000))), scale(x))
  expect_identical(as_host(colSums(gpu_blocks(x, 3000)))[1:2], colSums(x)[1:2])
  expect_same_in_scope(
    expression(
      svd(scale(x), 0, 0)$d[1:3], prcomp(x, scale. = TRUE)$sdev[1:3],
      sign(sweep(x, 2, colMeans(x))), sign(t(x) - rowSums(t(x)) / nrow(x)),
      sign(diag(cov.wt(x)$cov)), sign(x[, 1] - sum(x[, 1]) / nrow(x))
    ),
    list(x = x),
    stays = TRUE
  )
  expect_error(gpu_svds(x, 1, TRUE, TRUE), "constant", class = "cuarray_argument_error")
})

test_that("a constant column has R's pairwise correlations", {
  set.seed(3)
  x <- cbind(0.1, rnorm(1e4), -1 / 3, 0, 2.5, rnorm(1e4))
  gaps <- replace(x, sample(length(x), 2e3), NA)
  code <- expression(
    cor(x, use = "pairwise"), cor(gaps, use = "pairwise"), cor(gaps[, 2], x, "pairwise"),
    cor(x[, 1], x[, 2], "pairwise"), cor(x, use = "pairwise", method = "spearman"), cor(x)
  )
  withr::local_options(cuarray.min_size = 50)
  plain <- list(x = x, gaps = gaps)
  arrays <- lapply(plain, as_gpu)
  for (each in code) {
    expected <- suppressWarnings(eval(each))
    expect_equal(as_host(eval(each, arrays)), expected)
    # R would warn of a column of zeros.
    expect_equal(eval(call("with_gpu", each), plain, globalenv()), expected)
  }
  before <- gpu_stats()$downloads
  cor(arrays$gaps[, -c(1, 3)], use = "pairwise")
  expect_identical(gpu_stats()$downloads, before)
})

test_that("long sums have their derivatives, and are mapped", {
  x <- matrix(0.1, 5000, 3)
  slopes <- gpu_gradient(function(x) sum(x) + sum(colMeans(x)))(x)$gradient
  expect_equal(as_host(slopes), matrix(1 + 1 / 5000, 5000, 3))
  centred <- function(v) sum(v) / 5000 - v[[1L]]
  x <- matrix(seq(0.1, 0.9, length.out = 40), 5000, 40, byrow = TRUE)
  expect_like_base(quote(apply(x, 2, centred)), list(x = x, centred = centred), "x", tolerance = 0)
})

test_that("prod() does not come back once it has left the range of long doubles", {
  up <- rep(-1e300, 17)
  down <- rep(1e-300, 17)
  series <- list(
    c(up, down), c(down, up), c(up, down, down, down), c(up, 0, 2), c(down, Inf), c(0, up),
    c(up[-1L], down[-1L]), c(up, NA, down), c(NA, down, up), c(1:2000, 0L), c(rbind(up, down)),
    rep(c(1e300, 1e-300), each = 1e5)
  )
  for (x in series) {
    expect_like_base(
      expression(prod(x), prod(x, na.rm = TRUE), prod(x, 2)), list(x = x),
      tolerance = 1e-14, nan_is_na = TRUE
    )
  }
  x <- cbind(c(up, down), c(down, up), 2, c(rbind(up, down)))
  expect_like_base(
    expression(apply(x, 2, prod), apply(t(x), 1, prod), apply(x, 2, function(v) 2 * prod(v))),
    list(x = x),
    tolerance = 1e-14
  )
  expect_same_in_scope(quote(prod(rep(x[, 1], each = 1e4))), list(x = x), stays = TRUE)
  floats <- as_gpu(rep(c(2^100, 2^-100), each = 200), "float")
  expect_identical(prod(floats), prod(as_host(floats)))
  for (z in list(c(down, up) * 1i, c(up, down) * 1i)) {
    expect_identical(Mod(prod(as_gpu(z))) < 1e-300, Mod(prod(z)) < 1e-300)
    expect_identical(is.finite(as_host(cumprod(as_gpu(z)))), is.finite(cumprod(z)))
  }
})

test_that("a sparse matrix's product is zero however large its entries", {
  skip_if_not_installed("Matrix")
  for (entries in list(rep(1e300, 4), rep(1e300, 40), c(1e300, 1e300, Inf), c(2, NA, 3))) {
    x <- Matrix::sparseMatrix(seq_along(entries), seq_along(entries), x = entries)
    for (na.rm in c(FALSE, TRUE)) {
      expect_identical(prod(as_gpu(x), na.rm = na.rm), prod(as.matrix(x), na.rm = na.rm))
    }
  }
})

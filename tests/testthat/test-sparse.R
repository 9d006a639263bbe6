skip_if_not_installed("Matrix")
set.seed(1)

test_that("every sparse class of Matrix goes up and comes back with its type", {
  a <- random_sparse(6, 6, 0.5, named = TRUE)
  unit <- Matrix::tril(a, -1)
  unit@diag <- "U"
  repeats <- Matrix::sparseMatrix(c(1, 1, 2), c(2, 2, 1), x = c(TRUE, TRUE, NA), repr = "T")
  kinds <- list(a, Matrix::forceSymmetric(a), Matrix::triu(a), unit, a > 0, as(a, "nMatrix"))
  forms <- lapply(c("CsparseMatrix", "RsparseMatrix", "TsparseMatrix"), function(form) {
    lapply(kinds, as, form)
  })
  others <- list(
    Matrix::Diagonal(3), Matrix::Diagonal(x = c(2, 0, NA)), as(c(2L, 3L, 1L), "pMatrix"), repeats
  )
  for (x in c(unlist(forms), others)) {
    back <- as_host(as_gpu(x))
    expect_s4_class(back, if (is(x, "dMatrix")) "dgCMatrix" else "lgCMatrix")
    expect_identical(sparse_facts(back)$values, sparse_facts(x)$values)
  }
  expect_identical(as_host(list(a = as_gpu(a))), list(a = a))
  expect_identical(Matrix::Matrix(as_gpu(a), sparse = TRUE), a)
  expect_true(is_gpu(gpu_eval(as_gpu(a))))
})

test_that("a dense matrix keeps every element that is not zero", {
  m <- matrix(c(0, -1, 5e-324, NA, 0, NaN, 0, 0, -Inf), 3, dimnames = list(letters[1:3], NULL))
  for (x in list(m, as_gpu(m))) {
    expect_identical(as.matrix(gpu_sparse(x)), m)
    expect_length(as_host(gpu_sparse(x))@x, 5L)
  }
  expect_identical(as.matrix(gpu_sparse(c(TRUE, NA, FALSE))), matrix(c(TRUE, NA, FALSE)))
  expect_identical(as.matrix(gpu_sparse(data.frame(a = 0:1))), cbind(a = c(0, 1)))
  expect_identical(dim(gpu_sparse(matrix(0, 0, 3))), c(0L, 3L))
  expect_error(gpu_sparse(array(0, c(1, 1, 1))), "must be a matrix", class = "cuarray_shape_error")
  expect_error(gpu_sparse("a"), class = "cuarray_argument_error")
})

test_that("triplets may be unsorted and repeated", {
  i <- sample(9L, 60L, TRUE)
  j <- sample(7, 60L, TRUE)
  x <- sample(-3:3, 60L, TRUE)
  expected <- Matrix::sparseMatrix(i, j, x = as.double(x), dims = c(12, 7))
  expect_identical(as_host(gpu_sparse(i = i, j = j, x = x, dims = c(12, 7))), expected)
  expect_identical(as_host(gpu_sparse(i = as_gpu(i), j = j, x = x)), expected[1:9, ])
  expect_identical(as.matrix(gpu_sparse(i = 2:1, j = 1:2)), 1 - diag(2))
  expect_identical(as.matrix(gpu_sparse(dims = c(2, 3))), matrix(0, 2, 3))
  expect_identical(dim(gpu_sparse(i = integer(), j = integer(), x = numeric())), c(0L, 0L))
  for (bad in list(0, 3, NA_real_, "a")) {
    expect_error(
      gpu_sparse(i = bad, j = 1, dims = c(2, 2)), "'i'", class = "cuarray_argument_error"
    )
  }
  expect_error(gpu_sparse(i = 1:2, j = 1, x = 1), class = "cuarray_shape_error")
  expect_error(gpu_sparse(i = 1), class = "cuarray_argument_error")
})

test_that("floats and complex values keep their types", {
  m <- matrix(c(0, 1.5, 0, -2), 2)
  single <- gpu_sparse(m, type = "float")
  results <- list(
    single * 2, t(single) %*% single, single %*% as_gpu(1:2, "float"), rowSums(single)
  )
  expect_identical(vapply(results, gpu_type, ""), rep("float", 4L))
  expect_identical(as.matrix(results[[2L]]), crossprod(m))
  z <- gpu_sparse(m * (1 + 2i))
  expect_identical(as.matrix(do.call(gpu_sparse, as_host(z))), m * (1 + 2i))
  expect_equal(as_host(colSums(z)), colSums(m * (1 + 2i)))
  expect_error(as_gpu(z, "double"), "imaginary", class = "cuarray_argument_error")
  expect_error(as_gpu(single, "integer"), class = "cuarray_argument_error")
})

test_that("a saved matrix opens, with only its own entries in the file", {
  file <- withr::local_tempfile()
  a <- random_sparse(20, 9, named = TRUE)
  for (x in list(as_gpu(a), t(as_gpu(a, "float")), gpu_sparse(as.matrix(a) * 1i))) {
    size <- length(serialize(x, NULL))
    list(rowSums(x), colSums(x))
    expect_identical(length(serialize(x, NULL)), size)
    saveRDS(x, file)
    expect_identical(gpu_type(readRDS(file)), gpu_type(x))
    expect_identical(as_host(readRDS(file)), as_host(x))
  }
})

test_that("a matrix can be measured and compared", {
  a <- random_sparse(20, 9)
  x <- as_gpu(a)
  expect_gt(as.double(object.size(x)), 12 * length(a@x))
  for (compare in c(all.equal, Matrix::all.equal)) {
    expect_true(compare(x, t(as_gpu(Matrix::t(a)))))
    expect_true(compare(x, a))
    expect_true(compare(x > 0, a > 0))
    expect_identical(compare(x, a * 2), Matrix::all.equal(a, a * 2))
  }
  expect_true(Matrix::all.equal(a, x))
})

test_that("format 1 stays readable, and anything else is refused", {
  saved <- function(...) {
    cell <- .Call(cuarray:::C_new_cell, list(...))
    new("gpuSparse", ptr = cell, by_column = TRUE, Dim = 3:2, Dimnames = list(NULL, NULL))
  }
  expect_identical(
    as.matrix(saved(1L, c(0L, 1L, 2L), c(2L, 0L), c(5, 7))), cbind(c(0, 0, 5), c(7, 0, 0))
  )
  expect_error(sum(saved(2L, c(0L, 1L, 2L), c(2L, 0L), c(5, 7))), "newer cuarray")
  expect_error(sum(saved(1L, c(0L, 1L, 2L), c(3L, 0L), c(5, 7))), "damaged")
  for (unordered in list(c(2L, 0L), c(1L, 1L))) {
    expect_error(sum(saved(1L, c(0L, 2L, 2L), unordered, c(5, 7))), "damaged")
  }
})

test_that("printing shows a corner, and a dense form that cannot be stored is refused", {
  huge <- gpu_sparse(i = c(2, 3e6), j = c(1, 3e6), x = c(-2.5, 1))
  shown <- capture.output(print(huge, n = 2L))
  expect_match(shown[[1L]], "<gpuSparse: 3000000 x 3000000, 2 entries, double, on ")
  expect_identical(substring(shown[3:4], 5L), c("    .    .", " -2.5    ."))
  for (code in expression(as.matrix(huge), huge + 1, exp(huge))) {
    expect_error(eval(code), "3000000 x 3000000 .65.48 TiB", class = "cuarray_memory_error")
  }
})

test_that("text is made of every element, or refused", {
  dense <- matrix(c(1.5, 0, 0, 2), 2)
  x <- gpu_sparse(dense)
  expect_identical(format(x), format(dense))
  for (form in c("%g", "%s")) {
    expect_error(sprintf(form, x), "as.matrix", class = "cuarray_argument_error")
  }
})

test_that("a time series is made of every element", {
  dense <- matrix(c(1.5, 0, 0, 2), 2)
  expect_identical(as.ts(gpu_sparse(dense)), as.ts(dense))
})

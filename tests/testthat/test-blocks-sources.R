data <- block_data()

test_that("a data frame, an array on the device and a large matrix are cut into rows", {
  expect_identical(as_host(gpu_blocks(mtcars, 7)), as.matrix(mtcars))
  expect_identical(as_host(gpu_blocks(as_gpu(data$counts), 7)), data$counts)
  # These blocks are large enough to be copied by several threads.
  large <- matrix(seq_len(2.4e6) + 0.5, ncol = 5)
  expect_identical(as_host(gpu_blocks(large, 150001)), large)
})

test_that("blocks of different types give what their rbind() gives", {
  expect_mixed_like_base(gpu_blocks)
  turning <- gpu_blocks(read = function(i) list(1, 1i)[[i]], count = 2)
  expect_error(mean(turning), "block 2: it is of type complex", class = "cuarray_argument_error")
})

test_that("a real HDF5 file is read a block at a time", {
  # Bioconductor's packages would slow the collector in every later test, so none is loaded here.
  skip_if(system.file(package = "HDF5Array") == "", "HDF5Array is not installed")
  found <- in_new_process(bquote({
    file <- tempfile(fileext = ".h5")
    x <- gpu_blocks(HDF5Array::writeHDF5Array(.(data$x), file, "x", with.dimnames = TRUE), 13)
    results <- as_host(list(crossprod(x), lm.fit(x, .(data$y))$coefficients))
    unlink(file)
    c(results, tryCatch(sum(x), cuarray_error = conditionMessage))
  }))
  expect_equal(
    found[1:2], list(crossprod(data$x), lm.fit(data$x, data$y)$coefficients), tolerance = 1e-11
  )
  expect_match(found[[3L]], "^block 1: ")
})

test_that("a block that cannot be read or does not fit is named", {
  second <- function(block) gpu_blocks(read = function(i) if (i == 2) block else data$x, count = 3)
  expect_error(sum(second(stop("no such file"))), "block 2: no such file", class = "cuarray_error")
  expect_error(
    sum(second(data$x[, 1:3])), "block 2: it has 3 columns, but block 1 has 4",
    class = "cuarray_shape_error"
  )
  expect_error(dim(second(data$y)), "block 2: it is a vector", class = "cuarray_shape_error")
  expect_error(
    sum(second(data$x[, 4:1])), "block 2: its column 1 is \"c\"", class = "cuarray_shape_error"
  )
  expect_error(
    sum(second(iris)), "block 2: .* not numeric: Species", class = "cuarray_argument_error"
  )
  expect_error(sum(second(NULL)), "block 2: ", class = "cuarray_argument_error")
  rows <- 2
  growing <- gpu_blocks(read = function(i) matrix(1, rows, 2), count = 1)
  expect_identical(sum(growing), 4)
  rows <- 3
  expect_error(sum(growing), "block 1: it has 3 rows, but had 2", class = "cuarray_shape_error")
})

test_that("bad arguments are refused", {
  refused <- expression(
    gpu_blocks(), gpu_blocks(data$x, 0), gpu_blocks(data$x, 1.5), gpu_blocks(letters),
    gpu_blocks(iris), gpu_blocks(Titanic), gpu_blocks(read = 1, count = 1),
    gpu_blocks(read = identity), gpu_blocks(data$x, read = identity, count = 1),
    gpu_blocks(read_in_pieces(data$x), 5), gpu_distribute(data$x, 2), gpu_info(2), gpu_set_device(0)
  )
  for (code in refused) {
    expect_error(eval(code), class = "cuarray_error")
  }
})

test_that("data of ten times the memory limit are read once, within it", {
  found <- in_new_process(
    quote({
      x <- matrix(rnorm(5e6), ncol = 10)
      y <- drop(x %*% 1:10) + rnorm(nrow(x))
      blocks <- gpu_blocks(x)
      product <- as_host(crossprod(blocks))
      uploaded <- gpu_stats()$bytes_uploaded
      list(
        actual = list(product, as_host(lm.fit(blocks, y)$coefficients)), uploaded = uploaded,
        expected = list(crossprod(x), lm.fit(x, y)$coefficients), peak = gpu_stats()$bytes_peak,
        whole = inherits(try(as_gpu(x), silent = TRUE), "try-error")
      )
    }),
    c(CUARRAY_MEMORY_LIMIT = "4e6")
  )
  expect_equal(found$actual, found$expected, tolerance = 1e-12)
  expect_identical(found$uploaded, 4e7)
  expect_lte(found$peak, 4e6)
  expect_true(found$whole)
})

test_that("bytes count as integers", {
  bytes <- matrix(as.raw(c(0, 1, 255, 2, 0, 200)), 3)
  expect_identical(as_host(colSums(gpu_blocks(bytes, 2))), c(256, 202))
  expect_identical(sum(gpu_blocks(c(bytes), 2)), 458L)
  skip_if_not_installed("DelayedArray")
  expect_identical(as_host(colSums(gpu_blocks(DelayedArray::DelayedArray(bytes)))), c(256, 202))
})

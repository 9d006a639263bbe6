mixed <- list(
  a = matrix(c(1, 2, 3, 4), 2, dimnames = list(c("r", "s"), NULL)), b = matrix(c(NA, 6:13) + 0, 3),
  none = matrix(0, 0, 2), c = matrix(14)
)

test_that("a list of matrices goes up in one upload, and comes back whole", {
  expect_identical(counted("uploads", batch <- gpu_batch(mixed)), 1)
  expect_identical(counted("downloads", back <- as_host(batch)), 1)
  expect_identical(back, mixed)
  expect_identical(as_host(list(inner = batch)), list(inner = mixed))
  expect_identical(as_host(gpu_batch(lapply(mixed, as_gpu))), mixed)
  expect_identical(as_host(gpu_batch(mixed, "float")), mixed)
  expect_identical(as_host(gpu_batch(batch[2:1])), mixed[2:1])
  expect_identical(
    as_host(gpu_batch(list(1:2, data.frame(x = 3L)))), list(matrix(1:2), cbind(x = 3L))
  )
  expect_identical(
    as_host(gpu_batch(list(TRUE, c(FALSE, NA)))), list(matrix(TRUE), matrix(c(FALSE, NA)))
  )
  expect_identical(as_host(gpu_batch(list(1i, 1:2))), list(matrix(1i), matrix(1:2 + 0i)))
  expect_true(is_gpu(batch))
  expect_error(gpu_batch(list(diag(2), "a")), "character", class = "cuarray_argument_error")
  expect_error(gpu_batch(list(1, array(0, 1:3))), "element 2", class = "cuarray_shape_error")
  expect_error(gpu_batch(array(0, 1:4)), "three dimensions", class = "cuarray_shape_error")
})

test_that("an array gives its slices", {
  expect_identical(
    as_host(gpu_batch(iris3)),
    sapply(dimnames(iris3)[[3L]], function(k) iris3[, , k], simplify = FALSE)
  )
  expect_identical(length(gpu_batch(array(0, c(2, 2, 0)))), 0L)
})

test_that("length, [ and [[ work as on a list", {
  batch <- gpu_batch(mixed)
  expect_identical(length(batch), 4L)
  for (i in list(2, c(4, 1, 1), -1, c(TRUE, FALSE), c("c", "a"), 0)) {
    expect_identical(as_host(batch[i]), mixed[i])
  }
  expect_identical(as_host(batch[as_gpu(c(2L, 1L))]), mixed[2:1])
  expect_identical(as_host(batch[["a"]]), mixed$a)
  expect_identical(as_host(batch[[3L]]), mixed$none)
  expect_identical(lapply(batch, dim), lapply(mixed, dim))
  for (i in list(5, "z", NA)) {
    expect_error(batch[i], "out of bounds", class = "cuarray_argument_error")
  }
  expect_error(batch[[1:2]], "one matrix", class = "cuarray_argument_error")
})

test_that("printing shows the sizes and the first matrices", {
  expect_output(
    print(gpu_batch(mixed)), "<gpuBatch: 4 matrices of 0..3 x 1..3, double, on .*\\$a.*1 more"
  )
  expect_output(show(gpu_batch(diag(2))), "1 matrix of 2 x 2")
})

test_that("a view addresses a buffer as MAGMA's set_pointer does", {
  whole <- array(as.double(1:60), c(4, 5, 3))
  buffer <- creategpu(whole)
  expect_identical(counted("bytes_allocated", view <- batch_view(buffer, 2, 3, 3, 4, 20, 2, 3)), 0)
  expect_identical(as_host(view), as_slices(whole[2:3, 3:5, ]))
  buffer[10] <- -1
  expect_identical(view[[1L]][[1L]], -1)
  rm(buffer)
  gc()
  expect_identical(view[[3L]][[6L]], whole[3, 5, 3])
  buffer <- creategpu(1:12)
  expect_error(batch_view(buffer, 2, 2, 4), "needs 16", class = "cuarray_shape_error")
  expect_error(batch_view(buffer, 2, 2, 1, row = 2), "out of bounds", class = "cuarray_shape_error")
  expect_error(batch_view(buffer, 2, 2, 1, col = 0), "out of bounds", class = "cuarray_shape_error")
  expect_error(batch_view(buffer, 2, 2, -1), "'count'", class = "cuarray_argument_error")
  expect_error(batch_view(1:4, 2, 2, 1), "gpuBuffer", class = "cuarray_argument_error")
})

test_that("views and blocks are laid without a download", {
  buffer <- creategpu(1:18)
  downloads <- counted("downloads", block <- batch_block(batch_view(buffer, 3, 3, 2), 2, 2))
  expect_identical(downloads, 0)
  expect_identical(as_host(block), as_slices(array(1:18 + 0, c(3, 3, 2))[-1, -1, ]))
})

test_that("a block moves by one offset, or by one for each matrix", {
  slices <- list(matrix(1:9 + 0, 3), matrix(10:29 + 0, 4), matrix(30:35 + 0, 2))
  batch <- gpu_batch(slices)
  expect_identical(
    as_host(batch_block(batch, 2, 2)), lapply(slices, function(m) m[-1, -1, drop = FALSE])
  )
  moved <- batch_block(batch, c(1, 3, 2), as_gpu(c(3, 2, 1)), c(3, 2, 1), 1)
  expect_identical(as_host(moved), list(matrix(c(7, 8, 9)), matrix(c(16, 17)), matrix(31)))
  expect_identical(as_host(batch_block(moved[2:1], 2)), list(matrix(17), matrix(c(8, 9))))
  expect_equal(as_host(batch_det(batch_block(batch, 1, 2, 2, 2))), c(-3, -4, -2))
  expect_identical(
    as_host(batch_block(array(1:8, c(2, 2, 2)), 1:2, 2, 1, 1)), list(matrix(3L), matrix(8L))
  )
  expect_error(
    batch_block(batch, 2, 1, 2, 1), "out of bounds in slice 3", class = "cuarray_shape_error"
  )
  expect_error(batch_block(batch, 0), "out of bounds", class = "cuarray_shape_error")
  expect_error(batch_block(batch, 1:2), "'row'", class = "cuarray_argument_error")
})

test_that("a write to a batch does not change the array that it was made from", {
  array <- as_gpu(array(1, c(2, 2, 2)))
  batch <- gpu_batch(array)
  batch_matmul(diag(2), diag(2), out = batch)
  expect_identical(c(sum(array), sum(batch[[2L]])), c(8, 2))
})

test_that("a saved batch opens whole, and can be computed on", {
  for (type in c("double", "float")) {
    copy <- unserialize(serialize(gpu_batch(mixed, type)[-3], NULL))
    expect_identical(gpu_type(copy), type)
    expect_identical(as_host(batch_t(copy)), lapply(mixed[-3], t))
  }
})

test_that("sizes are exact where floats could not count them", {
  rows <- 2^24 + 1
  batch <- gpu_batch(list(gpu_array(1, c(rows, 1), "float"), gpu_array(2, c(1, 1), "float")))
  expect_identical(dim(batch[[1L]]), as.integer(c(rows, 1)))
  expect_identical(batch[[2L]][[1L]], 2)
})

test_that("a copy of a batch keeps its type", {
  for (value in list(c(TRUE, NA), c(1L, NA))) {
    batch <- gpu_batch(gpu_batch(list(value, value[1L])))
    expect_identical(as_host(batch), list(matrix(value), matrix(value[1L])))
  }
  floats <- as_gpu(diag(2), "float")
  expect_identical(gpu_type(batch_trmm(matrix(1:4, 2), floats)), "float")
  expect_identical(gpu_type(batch_matmul(matrix(1:4, 2), floats, alpha = 1i)), "cfloat")
})

test_that("any list of matrices is a batch, and an error names the element at fault", {
  spreads <- by(iris[1:2], iris[5], cov)
  expect_equal(as_host(batch_det(spreads)), sapply(spreads, det))
  expect_identical(as_host(batch_t(mixed)), lapply(mixed, t))
  expect_error(
    batch_solve(diag(2), list(1:2, NULL)), "'b[[2]]'", fixed = TRUE,
    class = "cuarray_argument_error"
  )
})

test_that("a batch of no matrices conforms with any matrix", {
  for (none in list(gpu_batch(list()), gpu_batch(mixed)[0])) {
    expect_length(batch_matmul(none, diag(2)), 0L)
    expect_length(batch_band_solve(none, 1:2, 1, 1), 0L)
    expect_length(as_host(batch_block(none, 2, 2)), 0L)
  }
})

test_that("a gpuBatch is compared by its values, and renamed as a list is", {
  batch <- gpu_batch(mixed)
  expect_true(all.equal(batch, gpu_batch(mixed)))
  expect_false(isTRUE(all.equal(batch, gpu_batch(lapply(mixed, `*`, 2)))))
  expect_identical(c(anyNA(batch), anyNA(batch[-2])), c(TRUE, FALSE))
  expect_identical(as_host(unname(batch)), unname(mixed))
  expect_identical(as_host(setNames(batch, LETTERS[1:4])["B"]), list(B = mixed$b))
  expect_output(str(list(x = batch)), "x: <gpuBatch: 4 matrices")
})

test_that("functions for arrays and lists refuse a gpuBatch", {
  batch <- gpu_batch(mixed)
  calls <- expression(
    batch + 1, abs(batch), sum(batch), c(batch, batch), mean(batch), is.na(batch), unlist(batch),
    t(batch), solve(batch), det(batch), batch$a, batch[1, 1], batch[, 1], batch[[1, 1]],
    batch[[1L]] <- 0, batch[1L] <- 0, as.ts(batch)
  )
  for (call in calls) {
    expect_error(eval(call), "gpuBatch", class = "cuarray_argument_error", label = deparse1(call))
  }
})

test_that("a result takes the range of its sizes from its operands, and opens when saved", {
  set.seed(3)
  square <- gpu_batch(lapply(2:5, definite_slice, "double"))
  wide <- gpu_batch(Map(random_slice, 2:5, c(9, 7, 8, 6), "double"))
  calls <- expression(
    batch_chol(square), batch_solve(square), batch_solve(square, wide), batch_t(wide),
    batch_matmul(square, wide), batch_crossprod(wide, square), batch_tcrossprod(wide),
    batch_lu(wide)$lu, batch_eigen(square)$values, batch_eigen(square)$vectors
  )
  for (call in calls) {
    result <- eval(call)
    slices <- as_host(result)
    extents <- c(range(vapply(slices, NROW, 0)), range(vapply(slices, NCOL, 0)))
    expect_identical(result@table$range, extents, label = deparse1(call))
    expect_identical(as_host(unserialize(serialize(result, NULL))), slices)
  }
})

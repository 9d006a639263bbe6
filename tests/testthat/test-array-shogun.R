test_that("Shogun's matrix and vector cases hold in every type", {
  for (type in all_buffer_types) {
    for (extents in list(c(3, 4), c(9, 1))) {
      size <- prod(extents)
      counted_up <- matrix(seq_len(size) - 1, extents[[1L]])
      b <- gpu_buffer(0, extents[[1L]], extents[[2L]], type)
      for (k in seq_len(size)) {
        b[row(counted_up)[[k]], col(counted_up)[[k]]] <- k - 1
      }
      expect_identical(numbers_in(b), counted_up)
      expect_identical(numbers_in(gpu_fill(b, 0)), 0 * counted_up)
      expect_identical(numbers_in(gpu_fill(b, 3)), 0 * counted_up + 3)
      b[size] <- 5
      if (!type %in% c("int64", "uint64")) {
        expect_true(b[[size]] == 5 && b[extents[[1L]], extents[[2L]]] == 5 && b[1] == 3)
      }
      view <- gpu_view(gpu_buffer(0:24, 5, 5, type), extents[[1L]], extents[[2L]], 7)
      expect_identical(numbers_in(view), counted_up + 7)
    }
  }
  expect_output(print(gpu_buffer(1:2, 1, type = "int8")), "gpuBuffer: 1 x 2, int8.*1 +2")
})

test_that("gpu_array() fills as array() does", {
  expect_identical(as_host(gpu_array(1:4, c(2, 3))), array(1:4, c(2, 3)))
  expect_identical(as_host(gpu_array(c(a = TRUE), 3)), rep(TRUE, 3))
  expect_identical(as_host(gpu_array(numeric(), c(1, 2, 1))), array(numeric(), c(1, 2, 1)))
  expect_identical(as_host(gpu_array(1i, c(0, 2))), array(1i, c(0, 2)))
  expect_identical(as_host(gpu_array(as_gpu(1:6), 4, "double")), c(1, 2, 3, 4))
  expect_identical(gpu_type(gpu_array(0, 5, "float")), "float")
  expect_identical(counted("uploads", gpu_eval(gpu_array(2, c(100, 100)))), 0)
})

test_that("impossible sizes are refused at once", {
  for (dim in list(1e15, 2^62, c(1e6, 1e6), c(2^31, 2), rep(2^16, 4), rep(2^31 - 1, 3))) {
    expect_error(gpu_array(0, dim), class = "cuarray_memory_error")
  }
  for (dim in list(-1, NA, "a", numeric(), Inf)) {
    expect_error(gpu_array(0, dim), "'dim'", class = "cuarray_argument_error")
  }
  x <- gpu_array(1, 1e7)
  for (code in expression(
    gpu_seq(1, 1e15), rep(x, 1e12), outer(x, x), tcrossprod(x), diag(x), as_gpu(1:1e13),
    x[1:1e12] <- 0, x[1:1e12]
  )) {
    expect_error(eval(code), class = "cuarray_memory_error")
  }
  expect_identical(sum(x), 1e7)
})

test_that("gpu_seq() gives seq()'s values and types", {
  cases <- alist(
    seq(7), seq(0), seq(c(4, 4, 4)), seq(2, 9), seq(9L, -2L), seq(0.5, 6), seq(1, 5.9), seq(to = 6),
    seq(1, 10, 2), seq(1L, 10L, 2L), seq(1L, 10, 2L), seq(1, 10L, 2L), seq(1L, 10L, by = 0.5),
    seq(0, 1, 0.1), seq(5, -1, by = -0.7), seq(1, 1, 0), seq(1, 2, 5), seq(1, 9, -1), seq(1, 9, 0),
    seq(0, 1, length.out = 11), seq(1, 9, length.out = 5), seq(1L, 9L, length.out = 5L),
    seq(1L, 10L, length.out = 5), seq(0.1, 0.7, length.out = 97), seq(3, 3, length.out = 6),
    seq(length.out = 6), seq(length.out = 0), seq(2, length.out = 6), seq(2L, length.out = 6),
    seq(2.5, length.out = 6), seq(to = 2, length.out = 6), seq(to = 0.3, length.out = 6),
    seq(2, by = 3, length.out = 6), seq(2L, by = 3L, length.out = 6),
    seq(to = 1, by = 0.1, length.out = 6), seq(by = 2L, length.out = 5), seq(along.with = letters),
    seq(0, 1, along.with = letters), seq(1, 2, length.out = 4.5), seq(1, 2, 1, 5), seq(1, NA),
    seq(1:2, 5), seq(length.out = -1), seq(-1e308, 1e308, length.out = 5), seq(2^31 - 3, 2^31 + 3),
    seq(2^31 - 3, length.out = 6), seq(1, 1e10, length.out = 4), seq(-2e9, 2e9, by = 5e8)
  )
  for (case in cases) {
    expected <- tryCatch(eval(case), error = identity)
    case[[1L]] <- quote(gpu_seq)
    if (inherits(expected, "error")) {
      expect_error(eval(case), class = "cuarray_argument_error")
    } else {
      expect_identical(as_host(eval(case)), expected, label = deparse1(case))
    }
  }
  expect_identical(counted("uploads", gpu_eval(gpu_seq(0, 1, length.out = 1e4))), 0)
})

test_that("arrays may have more than 2^32 elements", {
  skip_on_cran()
  skip_if(gpu_info()$devices$memory[[1L]] < 2^34 + 2^20, "the back end has under 16 GiB")
  x <- gpu_array(FALSE, 2^32 + 3)
  x[2^32 + 2] <- TRUE
  expect_identical(length(x), 2^32 + 3)
  expect_identical(as_host(x[c(1, 2^32 + 2, 2^32 + 4)]), c(FALSE, TRUE, NA))
  expect_identical(as_host(rev(x)[1:3]), c(FALSE, TRUE, FALSE))
  expect_identical(sum(gpu_array(TRUE, 2^32 + 3)), 4294967299)
})

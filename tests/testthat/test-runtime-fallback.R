implicit <- expression(
  besselI(x, 1),
  paste(x),
  summary(x),
  lowess(x),
  runmed(x, 3),
  lm(x ~ rev(x)),
  for (value in x) {
    NULL
  },
  x + Sys.Date(),
  (1:20)[x > 5],
  split(x, 1:2),
  matrix(x, 2, 3),
  sum(0, x)
)
explicit <- expression(
  as_host(x), gathergpu(x), as.vector(x), as.numeric(x), as.integer(x), as.logical(x),
  as.character(x), as.matrix(x), as.list(x), as.data.frame(x), as(x, "numeric"),
  lapply(list(x), as.numeric), capture.output(print(x), str(x), x), serialize(x, NULL),
  if (x[1] > 0) 1, x[[3]], isTRUE(x[2] == 2), sum(x), x[x > 3]
)

test_that("\"error\" refuses implicit downloads, and the array still works", {
  withr::local_options(cuarray.fallback = "error")
  for (code in implicit) {
    x <- as_gpu(as.double(1:20))
    expect_error(
      eval(code), "implicit download of 20 elements", class = "cuarray_fallback_error",
      label = deparse1(code)
    )
    expect_identical(sum(x), 210)
  }
  for (code in explicit) {
    x <- as_gpu(setNames(as.double(1:20), letters[1:20]))
    expect_no_condition(eval(code))
  }
})

test_that("\"warn\" warns, names the call, and gives the right value", {
  withr::local_options(cuarray.fallback = "warn")
  x <- as_gpu(as.double(1:20))
  at_top_level <- function(code) eval(code, list(x = x), globalenv())
  expect_warning(
    value <- at_top_level(quote(besselI(x, 1))), "20 elements for `besselI\\(x, 1\\)`",
    class = "cuarray_fallback_warning"
  )
  expect_identical(as_host(value), besselI(1:20, 1))
  expect_warning(value <- split(x, 1), "`split`", class = "cuarray_fallback_warning")
  expect_identical(value, list("1" = as.double(1:20)))
})

test_that("the default is silent, and a bad setting is named", {
  expect_no_condition(besselI(as_gpu(as.double(1:20)), 1))
  withr::local_options(cuarray.fallback = "never")
  expect_error(
    split(as_gpu(1:20), 1), "'cuarray.fallback' must be", class = "cuarray_argument_error"
  )
})

test_that("a conversion inside a package is an implicit download", {
  skip_if_not_installed("Matrix")
  withr::local_options(cuarray.fallback = "error")
  in_package <- function(code) as.function(c(alist(x = ), code), asNamespace("Matrix")) # nolint
  m <- matrix(c(2, 1, 4, 3, 7, 5), 3)
  conversions <- expression(
    as.matrix(x), as.vector(x), as.numeric(x), as.data.frame(x), as(x, "matrix"),
    sapply(list(x), as.numeric), do.call(as.matrix, list(x))
  )
  for (x in list(as_gpu(m), gpu_buffer(m), gpu_sparse(m), gpu_blocks(m))) {
    for (code in conversions[if (is(x, "gpuBlocks")) -5L else TRUE]) {
      expect_error(in_package(code)(x), class = "cuarray_fallback_error", label = deparse1(code))
      expect_no_condition(eval(code))
    }
    expect_no_condition(in_package(quote(cuarray::as_host(x)))(x))
  }
  x <- as_gpu(m)
  distances <- dist(rbind(x, x))
  unseen <- expression(in_package(quote(format(x)))(x), cmdscale(distances), quantile(x, x / 9))
  for (code in unseen) {
    expect_error(eval(code), class = "cuarray_fallback_error", label = deparse1(code))
  }
  expect_output(print(list(ts(x), as.matrix(distances), list2DF(list(a = c(x))))))
})

test_that("data of every type and shape comes back identical", {
  for (x in c(special_values, assorted_shapes())) {
    on_device <- as_gpu(x)
    expect_true(is_gpu(on_device))
    expect_s3_class(on_device, "gpuArray")
    expect_identical(gpu_type(on_device), typeof(x))
    expect_identical(
      list(typeof(on_device), length(on_device), dim(on_device), names(on_device)),
      list(typeof(x), length(x), dim(x), names(x))
    )
    expect_true(identical(as_host(on_device), x))
    expect_false(isS4(as_host(on_device)))
  }
})

test_that("large transfers are whole on both sides of the switch to threads", {
  for (size in c(2^19 - 1, 2^19, 2^19 + 1, 5e6 + 3)) {
    x <- runif(size)
    expect_true(identical(as_host(as_gpu(x)), x))
  }
})

test_that("a numeric data frame becomes a matrix", {
  expect_identical(as_host(as_gpu(mtcars)), as.matrix(mtcars))
  expect_identical(
    as_host(as_gpu(data.frame(a = 1:2, b = c(TRUE, NA)))), cbind(a = 1:2, b = c(1L, NA))
  )
  expect_identical(as_host(as_gpu(mtcars[1L, ])), as.matrix(mtcars[1L, ]))
  expect_identical(dim(as_gpu(mtcars[0L, ])), c(0L, 11L))
})

test_that("types are converted as R converts them", {
  for (x in special_values[1:3]) {
    for (type in c("logical", "integer", "double", "complex")) {
      expect_null(difference(as_host(as_gpu(x, type)), suppressWarnings(as.vector(x, type))))
      expect_null(difference(
        Im(as_host(as_gpu(as_gpu(x), type))), Im(suppressWarnings(as.vector(x, type)))
      ))
    }
  }
})

test_that("what would lose its meaning is refused by name", {
  refused <- list(
    character = "a", list = list(1), factor = factor(1:2), Date = Sys.Date(), ts = ts(1:3),
    table = table(1), raw = as.raw(1), "NULL" = NULL, closure = identity, Species = iris
  )
  for (name in names(refused)) {
    expect_error(as_gpu(refused[[name]]), name, class = "cuarray_argument_error")
  }
  expect_error(as_gpu(1, "half"), "'type' must be one of", class = "cuarray_argument_error")
  expect_error(as_gpu(1i, "double"), "imaginary", class = "cuarray_argument_error")
  expect_error(gpu_type(1), "gpuArray", class = "cuarray_argument_error")
})

test_that("as_host() looks inside lists and attributes, and leaves the rest alone", {
  x <- as_gpu(1:3)
  nested <- structure(
    list(a = x, b = list(x * 2L, "text", NULL), c = structure(1, note = x)), class = "mine"
  )
  expect_identical(
    as_host(nested),
    structure(
      list(a = 1:3, b = list(c(2L, 4L, 6L), "text", NULL), c = structure(1, note = 1:3)),
      class = "mine"
    )
  )
  frame <- data.frame(a = 1:3)
  frame$b <- x
  expect_identical(as_host(frame), data.frame(a = 1:3, b = 1:3))
  for (other in list(
    iris, NULL, identity, quote(a + b), globalenv(), as.POSIXlt("2020-01-01"),
    numeric_version("1.2")
  )) {
    expect_identical(as_host(other), other)
  }
})

test_that("gpu_eval() computes once and returns its argument", {
  x <- as_gpu(c(1, 2)) * 3
  expect_identical(counted("launches", same <- gpu_eval(list(x))), 1)
  expect_identical(counted("launches", expect_identical(as_host(gpu_eval(x)), c(3, 6))), 0)
  expect_identical(as_host(same), list(c(3, 6)))
  expect_identical(gpu_eval("plain"), "plain")
})

test_that("as_host() also restores what has lost the class on the way", {
  x <- as_gpu(c(1, 2))
  expect_true(identical(as_host(list(ts(x), unclass(x))), list(ts(c(1, 2)), c(1, 2))))
  expect_true(identical(as_host(pairlist(a = x)), pairlist(a = c(1, 2))))
  expect_true(identical(as_host(structure(1, note = list(x))), structure(1, note = list(c(1, 2)))))
})

test_that("a refusal of another class says what to call", {
  skip_if_not_installed("Matrix")
  advice <- list(
    "as.matrix" = Matrix::Matrix(1:4, 2), unclass = Sys.Date(), unclass = table(1:2),
    "as.integer" = factor(1), "data.matrix" = iris, "as.numeric" = Matrix::sparseVector(1, 1, 2)
  )
  if (requireNamespace("DelayedArray", quietly = TRUE)) {
    advice$gpu_blocks <- DelayedArray::DelayedArray(diag(2))
  }
  for (k in seq_along(advice)) {
    expect_error(
      as_gpu(advice[[k]]), paste0(names(advice)[[k]], "()"), fixed = TRUE,
      class = "cuarray_argument_error"
    )
  }
})

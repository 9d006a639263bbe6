test_that("arrays of R's own types are saved as plain data", {
  file <- withr::local_tempfile()
  values <- c(special_values, list(matrix(rnorm(200), 20, dimnames = list(NULL, letters[1:10]))))
  withr::with_options(
    list(cuarray.fallback = "error"), saveRDS(lapply(values, function(x) as_gpu(x)[]), file)
  )
  expect_identical(as_host(readRDS(file)), values)
  without_cuarray <- bquote({
    values <- lapply(readRDS(.(file)), function(x) asS4(unclass(x), FALSE, FALSE))
    list(values, isNamespaceLoaded("cuarray"))
  })
  expect_identical(in_new_process(without_cuarray, attach = FALSE), list(values, FALSE))
  expect_identical(as_host(readRDS(file)[[5L]] * 2), values[[5L]] * 2)
})

test_that("floats, lazy results and buffers come back whole in another process", {
  file <- withr::local_tempfile()
  wrapped <- as_gpu(runif(100), "float")
  names(wrapped) <- 1:100
  saved <- list(
    as_gpu(c(a = 0.1, b = NA), "float") * 2, as_gpu(matrix(1i, 2, 2), "cfloat"),
    creategpu(1:6, 2, 3), wrapped, as_gpu(1:3) + 1L
  )
  saveRDS(saved, file)
  reread <- in_new_process(
    bquote(lapply(readRDS(.(file)), function(x) list(gpu_type(x), as_host(x)))),
    c(CUARRAY_BACKEND = "cpu")
  )
  expect_identical(reread, lapply(saved, function(x) list(gpu_type(x), as_host(x))))
})

test_that("a float from a newer format is refused", {
  text <- rawToChar(serialize(as_gpu(1, "float"), NULL, ascii = TRUE))
  newer <- sub("19\n3\n13\n1\n1\n", "19\n3\n13\n1\n2\n", text, fixed = TRUE)
  expect_error(
    unserialize(charToRaw(newer)), "needs a newer cuarray", class = "cuarray_argument_error"
  )
})

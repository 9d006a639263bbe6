test_that("arrays of R's own types are saved as plain data", {
  file <- withr::local_tempfile()
  values <- c(special_values, list(matrix(rnorm(200), 20, dimnames = list(NULL, letters[1:10]))))
  withr::with_options(
    list(cuarray.fallback = "error"), saveRDS(lapply(values, function(x) as_gpu(x)[]), file)
  )
  expect_identical(as_host(readRDS(file)), values)
  without_cuarray <- bquote({
    values <- lapply(readRDS(.(file)), unclass)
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

test_that("objects that each back end saved in each format open here", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("bit64")
  files <- list.files(test_path("fixtures"), full.names = TRUE)
  expect_gt(length(files), 0L)
  for (file in files) {
    saved <- readRDS(file)
    expect_identical(as_host(saved$objects), saved$expected, label = basename(file))
    expect_identical(vapply(saved$objects, gpu_type, ""), saved$types)
    objects <- saved$objects
    expect_identical(as_host(objects$sparse %*% c(1, 10)), rbind(a = 2, b = -40, c = 6))
    expect_equal(as_host(batch_det(objects$batch)), c(small = 3, large = 8))
    expect_identical(as_host(saved$kernel(c(-1, 3))), c(0, 6))
    gpu_fill(objects$view, 9)
    expect_identical(as_host(objects$buffer), matrix(c(1, 2, 9, 9, 9, 9, 7, 8), 2))
    expect_identical(as_host(objects$batch_view[[1L]]), matrix(c(1, 2, 9, 9), 2))
  }
})

test_that("arrays that were saved with one class open as today's", {
  file <- test_path("fixtures", "format-1-cuda.rds")
  skip_if_not_installed("Matrix")
  as_saved <- base::readRDS(file)$objects[c("double", "float", "integer")]
  expect_true(all(vapply(as_saved, isS4, NA)))
  image <- withr::local_tempfile()
  scaled <- structure(1, class = "holder", part = as_saved$double)
  save(as_saved, scaled, file = image)
  load(image, loaded <- new.env())
  opened <- list(readRDS(file)$objects, loaded$as_saved, unserialize(serialize(as_saved, NULL)))
  for (arrays in opened) {
    expect_identical(class(arrays$float), class(as_gpu(diag(2))))
    expect_identical(gpu_type(arrays$float), "float")
    expect_identical(as_host(diff(ts(arrays$double))), diff(ts(as_host(arrays$double))))
    expect_true(inherits(arrays$integer, "integer"))
  }
  expect_true(inherits(attr(loaded$scaled, "part"), "matrix"))
  expect_identical(class(as_saved$double * 2), class(as_gpu(diag(2))))
})

test_that("reading and using a saved array attaches no package", {
  file <- withr::local_tempfile()
  saveRDS(list(as_gpu(diag(2)), as_gpu(diag(2), "float")), file)
  added <- in_new_process(attach = FALSE, bquote({
    before <- search()
    capture.output(lapply(readRDS(.(file)), function(x) print(x %*% x + 1)))
    setdiff(search(), before)
  }))
  expect_identical(added, character())
})

test_that("a saved batch whose table does not fit its values is refused", {
  reread <- function(x) unserialize(serialize(x, NULL))
  uniform <- gpu_batch(outer(diag(2), 1:3))
  mixed <- gpu_batch(list(diag(2), diag(3), matrix(0, 0, 0)))
  for (sound in list(uniform, mixed, mixed[0], mixed[3:1], batch_block(uniform, 2, c(1, 2, 2)))) {
    expect_identical(as_host(batch_t(reread(sound))), as_host(batch_t(sound)))
  }
  faults <- list(
    list(count = 4L), list(offset = 1e9), list(offset = -1), list(offset = as_gpu(c(0, 4))),
    list(offset = as_gpu(c(0, 9, 0))), list(stride = NA), list(rows = 1e3), list(leading = 1),
    list(columns = as_gpu(c(2L, NA, 0L))), list(range = c(1, 1, 1, 1)), list(range = 2),
    list(stride = NULL), list(leading = "2")
  )
  for (fault in faults) {
    for (damaged in list(uniform, mixed)) {
      damaged@table <- modifyList(damaged@table, fault)
      expect_error(batch_det(reread(damaged)), "damaged", class = "cuarray_argument_error")
    }
  }
})

test_that("a float from a newer format is refused", {
  text <- rawToChar(serialize(as_gpu(1, "float"), NULL, ascii = TRUE))
  newer <- sub("19\n3\n13\n1\n1\n", "19\n3\n13\n1\n2\n", text, fixed = TRUE)
  expect_error(
    unserialize(charToRaw(newer)), "needs a newer cuarray", class = "cuarray_argument_error"
  )
})

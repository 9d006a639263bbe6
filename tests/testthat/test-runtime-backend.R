test_that("gpu_info() describes the back end", {
  info <- gpu_info()
  expect_true(info$backend %in% c("cpu", "cuda"))
  expect_named(info$devices, c("name", "capability", "memory"))
  expect_output(print(info), paste("cuarray back end:", info$backend))
})

test_that("the counters count transfers and kernels, and no scalars", {
  before <- unlist(gpu_stats())
  x <- as_gpu(as.double(1:10))
  sum(x + 1)
  x[[2L]]
  as_host(x * c(1, 2))
  change <- unlist(gpu_stats()) - before
  expect_identical(
    change[c("uploads", "downloads", "launches", "bytes_uploaded")],
    c(uploads = 2, downloads = 1, launches = 3, bytes_uploaded = 96)
  )
})

test_that("bad settings are named when the back end starts, not when the package loads", {
  for (name in c("CUARRAY_BACKEND", "CUARRAY_THREADS", "CUARRAY_MEMORY_LIMIT")) {
    error <- in_new_process(quote(tryCatch(as_gpu(1), error = identity)), setNames("lots", name))
    expect_s3_class(error, "cuarray_argument_error")
    expect_match(conditionMessage(error), name)
  }
})

test_that("with no GPU, auto says once that it uses the CPU, and cuda is an error", {
  hidden <- c(CUDA_VISIBLE_DEVICES = "-1")
  result <- in_new_process(
    variables = c(hidden, CUARRAY_BACKEND = "auto"),
    quote({
      list(
        capture.output(total <- sum(as_gpu(1:3)) + sum(as_gpu(4L)), type = "message"), total,
        gpu_info()$backend
      )
    })
  )
  expect_match(result[[1L]], "^cuarray is using its CPU back end: .*CUDA")
  expect_identical(c(length(result[[1L]]), result[-1L]), list(1L, 10L, "cpu"))
  error <- in_new_process(
    quote(tryCatch(as_gpu(1), error = identity)), c(hidden, CUARRAY_BACKEND = "cuda")
  )
  expect_s3_class(error, "cuarray_device_error")
})

test_that("the CPU back end's sums do not depend on its threads", {
  code <- quote({
    set.seed(1)
    x <- as_gpu(matrix(rnorm(6e5), 3))
    as_host(list(sum(x), rowSums(x), gpu_info()$threads))
  })
  results <- lapply(c("1", "2"), function(threads) {
    in_new_process(code, c(CUARRAY_BACKEND = "cpu", CUARRAY_THREADS = threads))
  })
  expect_identical(results[[1L]][1:2], results[[2L]][1:2])
  expect_identical(results[[1L]][[3L]], 1L)
})

test_that("a forked child gets the right value or a clear error", {
  x <- as_gpu(rep(1, 1e6))
  expect_identical(sum(x), 1e6)
  results <- parallel::mclapply(
    1:2, function(k) tryCatch(sum(x * k), cuarray_device_error = conditionMessage), mc.cores = 2L
  )
  if (on_cuda()) {
    expect_match(unlist(results), "forked process")
  } else {
    expect_identical(results, list(1e6, 2e6))
  }
  expect_identical(sum(x * 3), 3e6)
})

test_that("under R CMD check it keeps to two threads and the temporary directory", {
  found <- in_new_process(
    quote(with(gpu_info(), list(threads <= 2L, dirname(cache_dir) == tempdir()))),
    c(
      `_R_CHECK_PACKAGE_NAME_` = "cuarray", OMP_NUM_THREADS = "8", CUARRAY_THREADS = "",
      CUARRAY_CACHE_DIR = ""
    )
  )
  expect_identical(found, list(TRUE, TRUE))
})

test_that("the device is chosen before the back end starts", {
  last <- nrow(gpu_info()$devices)
  found <- in_new_process(bquote({
    absent <- tryCatch(gpu_set_device(.(last + 1)), cuarray_device_error = conditionMessage)
    list(absent, gpu_set_device(.(last)), gpu_info()$device, sum(as_gpu(1:4)))
  }))
  expect_match(found[[1L]], paste("there is no device", last + 1))
  expect_identical(found[-1L], list(last, last, 10L))
  expect_identical(gpu_set_device(1), 1L)
  expect_error(gpu_set_device(2), "has started on device 1", class = "cuarray_device_error")
})

test_that("children forked before the back end starts each start their own", {
  found <- in_new_process(quote({
    work <- function(k) c(sum(as_gpu(rep(k, 1e6))), gpu_info()$threads)
    list(parallel::mclapply(1:2, work, mc.cores = 2L), work(3L)[[1L]])
  }))
  expect_identical(found, list(list(c(1000000L, 1L), c(2000000L, 1L)), 3000000L))
})

test_that("a child that loads the package itself uses one thread", {
  found <- in_new_process(
    quote(parallel::mccollect(parallel::mcparallel(cuarray::gpu_info()$threads))[[1L]]),
    c(CUARRAY_BACKEND = "cpu", CUARRAY_THREADS = "", OMP_NUM_THREADS = "2"),
    attach = FALSE
  )
  expect_identical(found, 1L)
})

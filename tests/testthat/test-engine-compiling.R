# When kernels are compiled, and that doing so beside R harms nothing.

empty_cache <- function(frame = parent.frame()) {
  c(CUARRAY_CACHE_DIR = withr::local_tempdir(.local_envir = frame), CUARRAY_COMPILE = "auto")
}

test_that("only a kernel that is used enough is compiled, and no call waits for it", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  found <- in_new_process(variables = empty_cache(), quote({
    x <- as_gpu(as.double(1:100))
    invisible(list(lm.fit(cbind(1, x), sqrt(x)), cor(x, exp(-x)), sum(gpu_rnorm(1e7)^2)))
    at_first <- gpu_stats()$compiles
    totals <- replicate(500L, sum(log(x) / 3))
    .Call(cuarray:::C_finish_compiling)
    c(at_first, gpu_stats()$compiles, length(unique(c(totals, sum(log(x) / 3)))))
  }))
  expect_identical(found, c(0, 1, 1))
})

test_that("a loop that branches at random compiles a bounded number of kernels", {
  walk <- function(x) {
    withr::local_seed(1)
    for (step in 1:6000) {
      x <- if (runif(1L) < 0.5) x * 0.5 else x + 1
    }
    x
  }
  found <- in_new_process(variables = empty_cache(), bquote(
    list(as_host(.(`environment<-`(walk, globalenv()))(as_gpu(1:3))), gpu_stats()$compiles)
  ))
  expect_identical(found, list(walk(1:3), 0))
})

test_that("a fork, an unload or R's end does no harm while kernels are being compiled", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  start <- quote(for (f in c(qgamma, qbeta)) for (k in 1:40) sum(f(as_gpu(0.3), 2, 3)))
  endings <- expression(
    1, unlist(parallel::mclapply(1:2, sqrt, mc.cores = 2L))[[1L]],
    length(list(unloadNamespace("cuarray"))) + 0
  )
  for (ending in endings) {
    found <- in_new_process(variables = empty_cache(), bquote({
      .(start)
      c(gpu_stats()$compiles, .(ending))
    }))
    expect_identical(found, c(2, 1))
  }
})

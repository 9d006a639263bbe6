test_that("the package unloads, loads again and quits while its objects live", {
  result <- in_new_process(quote({
    x <- as_gpu(1:3) * 2
    kept <- list(gpu_buffer(1:4), gpu_batch(list(diag(2))), gpu_sparse(diag(2)), x + 1)
    dropped <- gpu_eval(x * 3)
    unloadNamespace("cuarray")
    rm(dropped)
    gc()
    library(cuarray)
    c(sum(x), sum(kept[[1L]]), sum(kept[[2L]][[1L]]), sum(kept[[3L]]), sum(kept[[4L]]))
  }))
  expect_identical(result, c(12, 10, 2, 2, 15))
})

test_that("an interrupt ends a loop of operations, and leaves its arrays whole", {
  result <- in_new_process(quote({
    x <- gpu_eval(as_gpu(numeric(1e5)))
    outcome <- tryCatch(
      for (k in 1:1e6) {
        x <- gpu_eval(x + 1)
        if (k == 3L) tools::pskill(Sys.getpid(), tools::SIGINT)
      },
      interrupt = function(condition) "interrupted"
    )
    list(outcome, min(x) >= 3, min(x) == max(x))
  }))
  expect_identical(result, list("interrupted", TRUE, TRUE))
})

test_that("an interrupt ends one operation that would never end, or not for minutes", {
  skip_on_cran()
  result <- in_new_process(quote({
    # The first call compiles what the second needs, so the signal comes while that one computes.
    ending <- function(f, short, long) {
      f(short)
      system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
      tryCatch(f(long), interrupt = function(condition) "interrupted")
    }
    halve <- gpu_kernel(function(x) {
      while (x > 1) x <- x / 2
      x
    })
    points <- function(count) gpu_array(gpu_runif(count * 8), c(count, 8))
    x <- gpu_eval(gpu_seq(1, 3e5))
    endings <- c(
      ending(halve, x * 1, x * Inf),
      # A GPU ends these by itself within seconds.
      if (gpu_info()$backend == "cpu") {
        c(
          ending(function(v) sum(sin(outer(v, v))), x[1:9], x),
          ending(function(count) gpu_knn(points(count), k = 1), 9, 1e6)
        )
      }
    )
    list(unique(endings), as_host(halve(x[1:3])), sum(x))
  }))
  expect_identical(result, list("interrupted", c(1, 1, 0.75), sum(1:3e5 + 0)))
})

test_that("an interrupt that is already pending, or a time limit, ends a kernel's loop", {
  skip_on_cran()
  result <- in_new_process(quote({
    halve <- gpu_kernel(function(x) {
      while (x > 1) x <- x / 2
      x
    })
    # Only the last element never ends, so the first thread has nothing to do.
    endless <- gpu_eval(as_gpu(c(rep(2, 99), Inf)))
    # R cannot recover from two interrupts while it loads a function, so all are loaded first.
    replicate(2, halve(as_gpu(c(2, 4))))
    pending <- function() {
      tools::pskill(Sys.getpid(), tools::SIGINT)
      endless
    }
    endings <- replicate(20, tryCatch(halve(pending()), interrupt = function(e) "interrupted"))
    limited <- tryCatch(error = conditionMessage, {
      setTimeLimit(elapsed = 0.5, transient = TRUE)
      halve(endless)
    })
    list(unique(endings), limited, as_host(halve(as_gpu(c(3, 4)))))
  }))
  expect_identical(result, list("interrupted", "reached elapsed time limit", c(0.75, 1)))
})

test_that("after a fault on the device, every use of it is an error that says what to do", {
  skip_if_not(on_cuda(), "a fault in C code ends R on the CPU back end")
  messages <- in_new_process(quote({
    x <- gpu_eval(as_gpu(diag(40)) * 2)
    kept <- list(gpu_buffer(x), gpu_sparse(diag(40)), gpu_batch(list(diag(2))))
    uses <- alist(
      sum(x), x[[1L]], as_host(x), as_host(x + 1), print(x), serialize(x, NULL), as_host(x %*% x),
      as_host(chol(x)), median(x), as_host(fft(x)), as_host(sort(x)), gathergpu(kept[[1L]]),
      as_host(kept[[2L]] %*% x), as_host(batch_det(kept[[3L]])), as_host(as_gpu(1:3))
    )
    # Kernels and handles that are ready, and the last sum's number, must not hide the fault.
    capture.output(for (use in uses) eval(use))
    x <- gpu_eval(x + 1)
    kept[[1L]] <- gpu_buffer(x)
    wild <- gpu_kernel("y = x[1LL << 40];", inputs = c(x = "double[]", z = "int"), c(y = "double"))
    said <- function(use) tryCatch(class(eval(use)), cuarray_device_error = conditionMessage)
    vapply(c(quote(wild(x, 1L)), uses), function(use) said(use)[[1L]], "")
  }))
  expect_match(messages, "all arrays on the device are lost, and R must be restarted")
})

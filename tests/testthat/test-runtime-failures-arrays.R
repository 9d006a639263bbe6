test_that("array operations survive the failure of any allocation", {
  expect_survives_refusals(
    alist(
      x * 1:20 + y, colSums(m * y), m[x > 0, 2:3], `[<-`(x, g, value = 1:20), cbind(m, x), scale(m),
      m %*% s, cor(m), sort(x), order(g, x), median(x), cumsum(x), which(x > 0), unique(g),
      rowsum(m, g), fft(x), as.vector(dist(m)), gpu_knn(m, k = 2)
    ),
    failure_operands()
  )
})

test_that("a write to a buffer happens whole or not at all when an allocation fails", {
  withr::defer(.Call(cuarray:::C_fail_allocation, 0L))
  start <- matrix(1:16 + 0, 4)
  writes <- alist(
    b[] <- t(b) * 2, b[2:3, ] <- 1:8, gemmgpu(A = b, B = b, C = b),
    batch_matmul(views, views, out = views)
  )
  for (write in writes) {
    outcomes <- list()
    for (number in 0:100) {
      b <- gpu_buffer(start)
      views <- batch_view(b, 2, 2, 4)
      earlier <- b + 0
      .Call(cuarray:::C_fail_allocation, number)
      failed <- is.null(tryCatch(list(eval(write)), cuarray_memory_error = function(error) NULL))
      .Call(cuarray:::C_fail_allocation, 0L)
      written <- if (number == 0L) as_host(b) else written
      outcomes <- c(
        outcomes, identical(as_host(list(b, earlier)), list(if (failed) start else written, start))
      )
      if (number > 0L && !failed) break
    }
    expect_identical(unique(outcomes), list(TRUE), label = deparse1(write))
    expect_gt(number, 1L)
  }
})

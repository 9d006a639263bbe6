limited <- c(CUARRAY_MEMORY_LIMIT = "4e7")

test_that("loops finish though their garbage is far above the limit", {
  result <- in_new_process(
    variables = limited,
    quote({
      x <- as_gpu(numeric(1e6))
      for (k in 1:120) {
        x <- gpu_eval(x + 1)
      }
      total <- as_gpu(numeric(1e6))
      for (k in 1:110) {
        total <- total + as_gpu(rep(k, 1e6) + 0)
      }
      kept <- lapply(1:20, function(k) as_gpu(rep(k + 0, 1e6))[1:2])
      list(range(x), range(total), sum(unlist(as_host(kept))), gpu_stats())
    })
  )
  expect_identical(result[1:3], list(c(120, 120), c(6105, 6105), 420))
  expect_gt(result[[4L]]$bytes_allocated, 20 * 4e7)
  expect_lte(result[[4L]]$bytes_peak, 4e7)
})

test_that("small operations seldom collect, though over half of the memory is held", {
  collections <- in_new_process(
    variables = c(CUARRAY_MEMORY_LIMIT = "2e8"),
    quote({
      kept <- gpu_eval(gpu_array(0, 1.5e7))
      total <- as_gpu(numeric(100))
      for (k in 1:1e4) {
        total <- gpu_eval(total + 1)
      }
      gpu_stats()$collections
    })
  )
  expect_lt(collections, 5)
})

test_that("a downloaded result can be changed without being copied", {
  skip_if_not(capabilities("profmem"), "this R cannot trace copies")
  for (size in c(10, 9e6)) {
    y <- as_host(gpu_array(1, c(size, 1)))
    place <- tracemem(y)
    y[[1L]] <- 2
    expect_identical(tracemem(y), place)
  }
})

test_that("100,000 rounds of x <- x + 1 run in flat memory", {
  x <- as_gpu(numeric(1000))
  held <- function() {
    gc()
    c(gc()[1L, 1L], gpu_stats()$bytes_live)
  }
  for (k in 1:1e4) {
    x <- x + 1
  }
  early <- held()
  kernels <- new_kernels(
    for (k in 1:9e4) {
      x <- x + 1
    }
  )
  expect_lt(max(held() - early), 5e4)
  expect_identical(kernels, 0)
  expect_identical(as_host(x), rep(1e5, 1000))
})

test_that("running out of memory is a classed error that leaves everything usable", {
  result <- in_new_process(
    variables = limited,
    quote({
      x <- as_gpu(as.double(1:3e6))
      failing <- expression(as_gpu(numeric(3e6)), gpu_eval(x * 2), c(x, x), tcrossprod(x[1:3000]))
      errors <- lapply(failing, function(code) tryCatch(eval(code), error = identity))
      gc()
      list(
        errors, gpu_stats()$bytes_live, sum(x * 2), identical(as_host(x * 2), 1:3e6 * 2),
        gpu_info()$memory_limit
      )
    })
  )
  for (error in result[[1L]]) {
    expect_s3_class(error, "cuarray_memory_error")
    expect_match(conditionMessage(error), "CUARRAY_MEMORY_LIMIT")
  }
  expect_identical(result[-1L], list(2.4e7, sum(1:3e6 * 2), TRUE, 4e7))
})

test_that("memory is counted, and given back", {
  gpu_trim()
  before <- gpu_stats()$bytes_live
  x <- as_gpu(numeric(1e5))
  copy <- x
  dim(copy) <- c(100, 1000)
  expect_identical(gpu_stats()$bytes_live - before, 8e5)
  rm(x, copy)
  expect_null(gpu_trim())
  expect_identical(gpu_stats()$bytes_live, before)
})

test_that("an old value survives a long run of writes, and is destroyed without recursion", {
  x <- gpu_eval(gpu_array(0L, 5e7))
  first <- x
  for (k in 1:10000) {
    x[k] <- k
  }
  expect_identical(sum(x), sum(1:10000))
  expect_identical(max(first), 0L)
  unread <- x
  for (k in 1:2000) {
    x[k] <- 0L
  }
  rm(unread)
  gc()
  expect_identical(sum(x), sum(2001:10000))
})

test_that("small writes need no room for a copy", {
  total <- in_new_process(
    variables = limited,
    quote({
      x <- as_gpu(numeric(3e6))
      for (k in 1:2000) {
        x[k] <- 2
      }
      sum(x)
    })
  )
  expect_identical(total, 4000)
})

test_that("large downloads are ordinary vectors, whose memory is given back", {
  gc()
  before <- gpu_stats()$bytes_host
  x <- gpu_seq(1, 1e7) + 0
  for (k in 1:12) {
    result <- as_host(x + k)
  }
  expect_lt(gpu_stats()$bytes_host - before, 12 * 8e7)
  result[1L] <- 0
  expect_true(identical(result, c(0, 2:1e7 + 12)))
  rm(result)
  gc()
  expect_identical(gpu_stats()$bytes_host, before)
})

test_that("small results keep no large array alive", {
  parts <- expression(x[1], x[1:2], head(x) * 2, x[c(7, 1)], matrix(x, 4)[, 9], diff(x)[1:3])
  for (part in parts) {
    gc()
    before <- gpu_stats()$bytes_live
    kept <- lapply(1:20, function(k) {
      x <- gpu_runif(2e4) + k
      early <- eval(part)
      gpu_eval(x)
      list(early, eval(part))
    })
    gc()
    expect_lt(gpu_stats()$bytes_live - before, 2e4 * 8, label = deparse1(part))
    expect_identical(as_host(kept[[20L]][[1L]]), as_host(kept[[20L]][[2L]]))
  }
})

test_that("small and lazy arrays are freed once they are collected, and no sooner", {
  live <- function() {
    gc()
    gpu_stats()$bytes_live
  }
  before <- live()
  small <- lapply(1:500, function(k) gpu_eval(as_gpu(1:100) * k + 0.5))
  lazy <- gpu_eval(gpu_array(2, 1e5) + 0) + 1
  expect_gte(live() - before, 500 * 800 + 8e5)
  kept <- small[[7L]]
  rm(small)
  gctorture(TRUE)
  found <- tryCatch(as_host(-(kept * 2 - kept)[1:2] + lazy[1:2]), finally = gctorture(FALSE))
  expect_identical(found, c(-4.5, -11.5))
  rm(kept, lazy)
  expect_lte(live(), before)
})

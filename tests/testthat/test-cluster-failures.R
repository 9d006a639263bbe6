cluster <- local_cluster(variables = c(CUARRAY_MEMORY_LIMIT = "1e6"))
reading <- function(code) {
  gpu_distribute(cluster = cluster, count = 4, read = eval(bquote(function(i) .(code)), baseenv()))
}

test_that("a block that cannot be read or kept is named with its worker", {
  expect_error(
    reading(quote(if (i == 4) stop("no such file") else diag(2))),
    "worker 2 .*block 4: no such file", class = "cuarray_error"
  )
  expect_error(
    reading(quote(diag(2 + (i == 3)))), "block 3: it has 3 columns, but block 1 has 2",
    class = "cuarray_shape_error"
  )
  expect_error(
    reading(quote(diag(300))), "worker 1 .*block 2: cannot allocate", class = "cuarray_memory_error"
  )
  expect_identical(sum(reading(quote(diag(200)))), 800)
})

test_that("an interrupt leaves no reply behind for the next call", {
  outcome <- tryCatch(
    reading(bquote({
      if (i == 3) {
        Sys.sleep(0.2)
        tools::pskill(.(Sys.getpid()), tools::SIGINT)
      }
      Sys.sleep(0.55)
      diag(2)
    })),
    interrupt = function(interrupt) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  expect_identical(parallel::clusterApply(cluster, 1:2, sqrt), as.list(sqrt(1:2)))
})

test_that("a pass that takes several rounds shows progress", {
  withr::local_options(cuarray.progress = 0)
  messages <- capture_messages(
    x <- reading(quote({
      Sys.sleep(if (i == 1) 0.55 else 0)
      diag(i, 2)
    }))
  )
  expect_match(messages[[length(messages)]], "4 of 4 blocks")
  expect_gt(length(messages), 1L)
  expect_identical(suppressMessages(sum(x)), 20L)
})

test_that("a worker that is killed is named, and the rest go on", {
  x <- gpu_distribute(diag(4), cluster)
  killing <- quote(if (i == 3) tools::pskill(Sys.getpid(), tools::SIGKILL) else diag(2))
  expect_error(reading(killing), "worker 2 .* has stopped", class = "cuarray_device_error")
  expect_error(sum(x), "worker 2 .* has stopped", class = "cuarray_device_error")
  expect_identical(sum(gpu_distribute(diag(3), cluster[1L])), 3)
})

test_that("nothing is written to a connection that has taken a stopped cluster's place", {
  x <- gpu_distribute(diag(3), cluster[1L])
  parallel::stopCluster(cluster[1L])
  path <- withr::local_tempfile()
  withr::local_connection(file(path, "wb", blocking = FALSE))
  expect_error(sum(x), "worker 1 .* connection is closed", class = "cuarray_device_error")
  rm(x)
  gc()
  expect_identical(file.size(path), 0)
})

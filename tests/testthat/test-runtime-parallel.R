# What a worker does with the things that it is sent. It has not attached cuarray.
exercise <- function(x, single, sparse, kernel) {
  list(x * 2, crossprod(x), cuarray::gpu_type(single + 1), sparse %*% x, sparse * 2, kernel(x))
}
environment(exercise) <- globalenv()

expect_round_trip <- function(run) {
  x <- matrix(1:6 / 4, 3, dimnames = list(NULL, c("a", "b")))
  offset <- 2
  kernel <- gpu_kernel(local(
    function(v) if (v > 1) v + offset else 0, list2env(list(offset = offset), parent = baseenv())
  ))
  found <- run(as_gpu(x), as_gpu(x, "float"), gpu_sparse(diag(3)), kernel)
  expect_true(all(vapply(found[-(2:3)], is_gpu, NA)))
  expect_identical(sum(found[[5L]]), 6)
  expect_identical(
    as_host(found[-5L]), list(x * 2, crossprod(x), "float", x, ifelse(x > 1, x + 2, 0))
  )
}

cluster <- local_cluster(1L)

test_that("arrays, sparse matrices and kernels pass to and from a cluster", {
  expect_round_trip(function(...) parallel::clusterCall(cluster, exercise, ...)[[1L]])
})

test_that("they pass to and from future's multisession workers", {
  skip_if_not_installed("future")
  withr::local_envvar(c(R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = ""))
  # With I(), one worker is still another process.
  previous <- future::plan(future::multisession, workers = I(1))
  withr::defer(future::plan(previous))
  expect_false(future::value(future::future(Sys.getpid())) == Sys.getpid())
  expect_round_trip(function(x, single, sparse, kernel) {
    future::value(future::future(exercise(x, single, sparse, kernel)))
  })
  blocks <- gpu_blocks(diag(3), 2)
  expect_identical(future::value(future::future(sum(blocks))), 3)
})

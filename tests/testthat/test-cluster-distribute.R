data <- block_data()
cluster <- local_cluster()
distributed <- function(x) gpu_distribute(read_in_pieces(x), cluster)

test_that("each worker has a device", {
  workers <- gpu_info(cluster)
  expect_identical(workers$pid, unlist(parallel::clusterCall(cluster, Sys.getpid)))
  expect_identical(workers$backend, rep(gpu_info()$backend, 2L))
  expect_identical(workers$device, (0:1 %% nrow(gpu_info()$devices)) + 1L)
})

test_that("the same code runs on distributed blocks", {
  expect_blocks_like_base(
    expression(
      x * y + 1, x[c(40, 1), ], sum(x), colMeans(gaps, na.rm = TRUE), scale(gaps), x %*% small,
      crossprod(x, gaps), cor(x)
    ),
    data,
    c("x", "gaps"),
    distributed,
    tolerance = 1e-9
  )
})

test_that("rows of an object are sent, however few", {
  x <- gpu_distribute(mtcars, cluster)
  expect_output(print(x), "32 x 11, double, in 2 blocks on 2 workers")
  expect_identical(as_host(x - gpu_blocks(mtcars / 2, 5)), as.matrix(mtcars) / 2)
  expect_identical(
    sum(gpu_distribute(gpu_blocks(data$counts) * 2L, cluster, rows = 7)), 2L * sum(data$counts)
  )
  expect_identical(
    as_host(gpu_distribute(data$x[1, , drop = FALSE], cluster)), data$x[1, , drop = FALSE]
  )
})

test_that("workers' blocks of different types give what their rbind() gives", {
  expect_mixed_like_base(function(...) gpu_distribute(cluster = cluster, ...))
})

test_that("workers read their own blocks once, and free them with the object", {
  gc()
  before <- gpu_info(cluster)$bytes_live
  read <- local(function(i) matrix(Sys.getpid(), 1e5, 2), baseenv())
  x <- gpu_distribute(cluster, read = read, count = 4)
  expect_identical(range(x), range(gpu_info(cluster)$pid))
  expect_identical(dim(x), c(400000L, 2L))
  derived <- x + 0
  rm(x)
  gc()
  live <- function() unlist(parallel::clusterEvalQ(cluster, cuarray::gpu_stats()$bytes_live))
  expect_true(all(live() >= 1.6e6))
  expect_identical(anyNA(derived), FALSE)
  rm(derived)
  gc()
  expect_true(all(live() <= before))
})

test_that("a forked child or a copy cannot use the cluster, and leaves it unharmed", {
  x <- gpu_distribute(data$counts, cluster)
  results <- parallel::mclapply(1:2, mc.cores = 2L, function(k) {
    message <- tryCatch(sum(x), cuarray_device_error = conditionMessage)
    rm(x, inherits = TRUE)
    gc()
    message
  })
  expect_match(unlist(results), "process that made them")
  expect_error(sum(unserialize(serialize(x, NULL))), "process that made them")
  expect_identical(sum(x), sum(data$counts))
})

test_that("blocks are found where messages go to the workers in turn, as mirai's do", {
  # Node k's message goes to the worker `shift` places on.
  shift <- 0L
  reached <- function(node) cluster[[(node$k + shift) %% 2L + 1L]]
  home <- asNamespace("parallel")
  registerS3method(
    "sendData", "turning", function(node, data) home$sendData(reached(node), data), home
  )
  registerS3method("recvData", "turning", function(node) home$recvData(reached(node)), home)
  nodes <- lapply(1:2, function(k) structure(list(k = k), class = "turning"))
  turning <- structure(nodes, class = c("miraiCluster", "cluster"))
  x <- gpu_distribute(data$x, turning, 7)
  shift <- 1L
  expect_identical(as_host(x * data$y), data$x * data$y)
  shift <- 0L
  expect_identical(as_host(x - gpu_distribute(data$x, turning, 7)), data$x * 0)
})

data <- block_data()
cluster <- local_cluster()
distributed <- function(x) gpu_distribute(read_in_pieces(x), cluster)

test_that("fits to distributed blocks are base R's", {
  expect_blocks_like_base(
    expression(
      comparable_fit(lm.fit(x, y)), comparable_fit(glm.fit(x, event, family = binomial())),
      comparable_axes(prcomp(x[, -1])), withr::with_seed(1, kmeans(x, 2, algorithm = "Lloyd"))
    ),
    data,
    "x",
    distributed,
    tolerance = 1e-9
  )
})

test_that("the iterative methods run on distributed sparse blocks", {
  skip_if_not_installed("Matrix")
  dense <- data$x * (data$x > 0.5)
  x <- gpu_distribute(Matrix::Matrix(dense, sparse = TRUE), cluster)
  expect_equal(as_host(gpu_svds(x, 2)$d), svd(dense)$d[1:2], tolerance = 1e-12)
  expect_equal(as_host(gpu_lsqr(x, data$y, 1e-13)$x), qr.solve(dense, data$y), tolerance = 1e-7)
})

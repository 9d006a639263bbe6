all_linkages <- c(
  "single", "complete", "average", "mcquitty", "ward.D", "ward.D2", "median", "centroid"
)

expect_same_tree <- function(d, method, ...) {
  on_device <- as.dist(as_gpu(d))
  bytes <- counted("bytes_downloaded", tree <- hclust(on_device, method, ...))
  parts <- c("merge", "height", "order", "method")
  expect_identical(tree[parts], stats::hclust(d, method, ...)[parts], label = method)
  expect_lte(bytes, 24 * attr(d, "Size") + 8)
}

test_that("trees are R's to the last bit, ties included", {
  set.seed(1)
  lattice <- as.matrix(expand.grid(1:7, 1:6, 1:2))
  cases <- list(
    dist(USArrests), dist(iris[1:4]), dist(lattice), dist(lattice[sample(84), ], "manhattan"),
    dist(matrix(rbinom(1200, 1, 0.3), 200), "binary"), dist(rep(1, 40)), dist(1:2),
    dist(c(1, 9, 2)), eurodist, as.dist(-cor(mtcars))
  )
  for (d in cases) {
    for (method in setdiff(all_linkages, if (min(d) < 0) "ward.D2")) {
      expect_same_tree(d, method)
    }
  }
  for (method in all_linkages) {
    expect_same_tree(dist(USArrests), method, members = rep_len(c(1, 4, 2.5), 50))
  }
})

test_that("many points with hubs and ties give R's tree", {
  set.seed(2)
  hubs <- dist(round(matrix(rnorm(2300 * 40), 2300) * runif(2300)))
  for (method in c("average", "single", "ward.D2")) {
    expect_same_tree(hubs, method)
  }
})

test_that("the object is R's own, and so are the errors", {
  data <- list(x = as.matrix(USArrests))
  expect_like_base(
    expression(
      hclust(dist(x, "manhattan"), "ave"), cutree(hclust(dist(x, "maximum")), 4),
      suppressMessages(hclust(as.dist(x[1:4, ]), "ward"))$method,
      cuarray::hclust(d = dist(x[, 2]))$call
    ),
    data, on_device = FALSE
  )
  expect_like_base(
    expression(
      hclust(x), hclust(dist(x), "near"), hclust(dist(x[1, , drop = FALSE])),
      hclust(dist(x), members = 1:3), hclust(dist(x * NA)), hclust(as.dist(x[1:4, ] / 0))
    ),
    data
  )
  huge <- dist(c(1, 9, 2, 30) * 1e120)
  expect_identical(hclust(as.dist(as_gpu(huge)))$height, stats::hclust(huge)$height)
})

test_that("a matrix and its distances convert both ways on the device", {
  square <- matrix(as.double(1:49), 7, dimnames = list(NULL, letters[1:7]))
  whole <- matrix(1:16, 4)
  expect_like_base(
    expression(
      as.dist(square), as.dist(1 - square, upper = TRUE), as.dist(whole, diag = TRUE),
      as.dist(whole > 5), as.dist(whole[1, 1, drop = FALSE])
    ),
    list(square = square, whole = whole)
  )
  expect_true(is_gpu(as.dist(as_gpu(square))))
  expect_like_base(quote(as.dist(x)), list(x = square[, -1]), on_device = FALSE)
  for (d in list(eurodist, dist(c(1, NA, 7)), dist(5), as.dist(whole))) {
    expect_identical(as_host(as_gpu(d)), as.matrix(d) + 0)
  }
  expect_identical(counted("downloads", both <- as_gpu(dist(as_gpu(square)))), 0)
  expect_equal(as_host(both), as.matrix(dist(square)))
})

test_that("with_gpu() clusters on the device", {
  data <- scope_data()
  expect_same_in_scope(
    expression(hclust(dist(x), "ward.D2"), hclust(as.dist(1 - cor(t(x))), "average"), hclust(d)),
    c(data, list(d = dist(data$x))), stays = TRUE, min_size = 200
  )
})

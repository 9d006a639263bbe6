methods <- c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")

test_that("dist() gives base R's object for every method", {
  set.seed(1)
  awkward <- matrix(sample(c(0, 0, 1, -2.5, 1e-310, Inf, -Inf, NA, NaN), 120, TRUE), 40)
  samples <- list(
    random_array(c(150, 19), named = TRUE), random_array(c(70, 8), "integer", missing = 0.3),
    random_array(c(9, 5), "logical"), awkward, c(a = 1, b = 4, c = 2), matrix(1:3, 1),
    matrix(0, 0, 3), matrix(0, 3, 0)
  )
  for (x in samples) {
    for (method in methods) {
      expect_like_base(
        quote(suppressWarnings(dist(x, method, p = 3))), list(x = x, method = method), "x",
        tolerance = if (method == "minkowski") 1e-14 else 0
      )
    }
  }
  expect_like_base(
    expression(
      dist(x), dist(x, "man", TRUE, TRUE), dist(x, "euclidian"), dist(x, "m"), dist(x, "none"),
      dist(x, "minkowski", p = 0), dist(t(x) * 2)
    ),
    list(x = samples[[1L]])
  )
})

test_that("points with no coordinate in common are NA apart, wherever they lie", {
  for (method in methods) {
    distances <- c(as_host(dist(gpu_array(NA_real_, c(130, 2)), method)))
    expect_identical(distances, rep(NA_real_, choose(130, 2)))
  }
})

test_that("distances between close points far from the origin are exact", {
  x <- matrix(2^30 + c(0, 3, 0, 4) / 1024, 2)
  expect_identical(c(as_host(dist(as_gpu(x)))), 5 / 1024)
})

test_that("a dist object stays on the device, and base R reads it", {
  x <- as.matrix(USArrests)
  d <- dist(as_gpu(x))
  expect_identical(class(d), "dist")
  expect_identical(counted("uploads", largest <- max(as_gpu(unclass(d)))), 0)
  expect_identical(largest, max(dist(x)))
  expect_identical(hclust(d)[1:4], hclust(dist(x))[1:4])
  expect_identical(c(unserialize(serialize(d, NULL))), c(dist(x)))
  withr::local_options(cuarray.fallback = "error")
  expect_identical(as.matrix(dist(as_gpu(x))), as.matrix(dist(x)))
  expect_output(print(dist(as_gpu(x))), "Alabama")
  expect_error(stats::hclust(dist(as_gpu(x))), class = "cuarray_fallback_error")
  expect_identical(hclust(as_host(dist(as_gpu(x))))$merge, hclust(dist(x))$merge)
})

neighbours_by_base <- function(x, query, k) {
  gaps <- lapply(seq_len(nrow(query)), function(row) {
    squares <- 0
    for (column in seq_len(ncol(x))) {
      squares <- squares + (x[, column] - query[row, column])^2
    }
    sqrt(squares)
  })
  by_query <- function(f) do.call(rbind, lapply(gaps, function(gap) f(gap)[seq_len(k)]))
  list(index = by_query(order), distance = by_query(sort))
}

test_that("gpu_knn() orders neighbours as order() does, ties included", {
  set.seed(2)
  flowers <- unname(as.matrix(iris[1:4]))
  many <- random_array(c(6000, 3), "integer")
  cases <- list(
    list(flowers, flowers, 7), list(flowers, flowers[1:3, ], 150), list(many, many[1:70, ] / 2, 5),
    list(random_array(c(300, 21)), random_array(c(65, 21)), 1), list(matrix(5), matrix(1:3), 1)
  )
  for (case in cases) {
    expect_identical(counted("downloads", found <- do.call(gpu_knn, case)), 0)
    expect_identical(as_host(found), do.call(neighbours_by_base, case))
  }
})

test_that("gpu_knn() takes data as users have it, and names what it refuses", {
  found <- as_host(gpu_knn(USArrests, k = 2))
  expect_identical(found$index[, 1L], `names<-`(1:50, rownames(USArrests)))
  expect_identical(as_host(gpu_knn(c(1, 10, 4), 3, 2)$index), matrix(c(3L, 1L), 1))
  expect_identical(dim(gpu_knn(diag(3), matrix(0, 0, 3), 2)$distance), c(0L, 2L))
  expect_error(gpu_knn(c(1, NA), k = 1), "NA/NaN/Inf in 'x'", class = "cuarray_argument_error")
  expect_error(gpu_knn(iris, k = 1), "Species", class = "cuarray_argument_error")
  expect_error(gpu_knn(diag(3), diag(2), 1), "3 and 2", class = "cuarray_shape_error")
  for (k in list(0, 4, 1.5, NA, 1:2, "1")) {
    expect_error(gpu_knn(diag(3), k = k), "'k'", class = "cuarray_argument_error")
  }
})

test_that("a query's columns are matched by name, or refused", {
  x <- data.frame(a = c(0, 9), b = c(9, 0))
  nearest <- function(query) c(as_host(gpu_knn(x, query, k = 1)$index))
  expect_identical(nearest(x[c("b", "a")]), 1:2)
  expect_identical(nearest(unname(as.matrix(x[c("b", "a")]))), 2:1)
  expect_error(nearest(data.frame(a = 1, c = 2)), "a, c.*a, b", class = "cuarray_shape_error")
})

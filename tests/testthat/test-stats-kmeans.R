seeded <- function(seed, code) {
  set.seed(seed)
  list(code, runif(1))
}

test_that("Lloyd's k-means finds base R's clusters, with the same random draws", {
  for (x in list(as.matrix(iris[1:4]), scale(USArrests), precip, as.matrix(quakes[4:5]))) {
    expect_like_base(
      expression(
        seeded(1, kmeans(x, 3, 100, algorithm = "Lloyd")),
        seeded(2, kmeans(x, 4, 100, nstart = 3, algorithm = "Forgy")),
        seeded(3, kmeans(x, 1, algorithm = "Lloyd")),
        seeded(4, kmeans(x, 5, iter.max = 1, algorithm = "Lloyd"))
      ),
      list(x = x),
      tolerance = 1e-12,
      absolute = 1e4
    )
  }
})

test_that("given, repeated and unused centres are treated as in base R", {
  x <- as.matrix(faithful)
  expect_like_base(
    expression(
      kmeans(x, start, algorithm = "Lloyd"),
      kmeans(x, as.data.frame(faithful[1:2, ]), algorithm = "Lloyd"),
      kmeans(x, rbind(start, c(50, 500)), algorithm = "Lloyd"),
      seeded(1, kmeans(few, 3, algorithm = "Lloyd")), kmeans(few, 4, algorithm = "Lloyd"),
      kmeans(x, start[c(1, 1), ], algorithm = "Lloyd"), kmeans(x, diag(3), algorithm = "Lloyd"),
      kmeans(x, 0, algorithm = "Lloyd"), kmeans(x, 300, algorithm = "Lloyd"),
      kmeans(x, 2, 0, algorithm = "Lloyd"), kmeans(x / 0, 2, algorithm = "Lloyd"), kmeans(x)
    ),
    list(x = x, start = x[1:2, ], few = matrix(rep(1:3, c(30, 1, 1)), 32, 2)),
    tolerance = 1e-12
  )
})

test_that("the default algorithm goes through the host, and results work with base R's methods", {
  x <- as.matrix(iris[1:4])
  expect_like_base(quote(seeded(1, kmeans(x, 3))), list(x = x), on_device = FALSE)
  expect_like_base(
    quote(fitted(kmeans(x, x[c(1, 51, 101), ], algorithm = "Lloyd"))), list(x = x),
    on_device = FALSE, tolerance = 1e-13
  )
})

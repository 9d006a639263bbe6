test_that("rank follows R for every rule", {
  set.seed(1)
  samples <- ordering_samples()
  for (x in samples[c("logical", "integer", "double", "named_gaps", "absent", "empty", "many")]) {
    for (ties in c("average", "first", "last", "max", "min")) {
      for (n in list(TRUE, FALSE, NA, "keep")) {
        expect_like_base(quote(rank(x, n, t)), list(x = x, n = n, t = ties), moved = "x")
      }
    }
  }
  for (x in samples) {
    expect_like_base(quote(rank(x)), list(x = x))
  }
  expect_floats_like_base(expression(rank(x)), float_sample())
  expect_error(rank(as_gpu(1), ties.method = "none"), class = "cuarray_argument_error")
})

test_that("random ties use R's own draws", {
  seeded <- function(...) withr::with_seed(2, list(rank(..., ties.method = "random"), runif(1)))
  x <- c(a = 2, b = NA, c = 2, d = 1, e = 2, f = NaN, g = 1)
  expect_like_base(expression(seeded(x), seeded(x, "keep"), seeded(x, FALSE)), list(x = x))
})

test_that("the columns of a matrix are ranked at once", {
  set.seed(3)
  for (extents in list(c(7, 5), c(2, 300), c(3000, 3), c(9, 1), c(1, 4), c(4, 256))) {
    x <- round(random_array(extents, missing = 0.1, named = TRUE))
    expected <- matrix(apply(x, 2L, rank, na.last = "keep"), nrow(x))
    expect_identical(as_host(cuarray:::rank_columns(as_gpu(x))), expected)
  }
  expect_identical(as_host(cuarray:::rank_columns(as_gpu(matrix(0, 0, 2)))), matrix(0, 0, 2))
})

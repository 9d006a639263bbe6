margin_calls <- expression(
  colSums(x, na.rm = r), rowSums(x, na.rm = r), colMeans(x, na.rm = r), rowMeans(x, na.rm = r)
)

test_that("row and column sums and means follow R for every type", {
  set.seed(8)
  for (type in names(special_values)) {
    for (r in c(FALSE, TRUE)) {
      x <- random_array(c(7, 4), type, 0.3, named = TRUE)
      x[2L, ] <- NA
      expect_like_base(margin_calls, list(x = x, r = r), moved = "x", tolerance = 1e-14)
    }
  }
})

test_that("they are right for every way in which the work is split", {
  set.seed(9)
  shapes <- list(
    c(1, 1), c(0, 3), c(3, 0), c(1, 700), c(700, 1), c(3, 2e5), c(2e5, 3), c(33, 129), c(513, 300),
    c(1030, 1100), c(9000, 17), c(100, 5000)
  )
  for (extents in shapes) {
    expect_like_base(
      margin_calls, list(x = random_array(extents), r = FALSE), moved = "x", tolerance = 1e-14,
      absolute = TRUE
    )
  }
})

test_that("`dims`, names and errors follow R", {
  set.seed(10)
  for (x in c(
    assorted_shapes(), list(random_array(c(2, 3, 4, 2), named = TRUE), random_array(c(2, 3, 4)))
  )) {
    for (dims in 0:3) {
      expect_like_base(
        expression(colSums(x, dims = d), rowMeans(x, dims = d)), list(x = x, d = dims), moved = "x",
        tolerance = 1e-14
      )
    }
  }
  expect_like_base(expression(colMeans(x), rowMeans(x), colSums(x)), list(x = matrix(1e308, 2, 2)))
})

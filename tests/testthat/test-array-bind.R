test_that("c, cbind and rbind follow R for every pair of shapes", {
  shapes <- assorted_shapes()
  for (x in shapes) {
    for (y in shapes) {
      expect_like_base(expression(c(x, y), cbind(x, y), rbind(x, k = y)), list(x = x, y = y))
    }
  }
})

test_that("types, labels and plain arguments follow R", {
  data <- list(
    l = c(TRUE, NA), i = c(a = 1L, b = 2L), d = c(0.5, 1.5), z = c(1i, 2), m = matrix(1:4, 2)
  )
  expect_like_base(
    expression(
      c(l), c(l, i), c(i, d, z), c(l, NULL, 3), c(p = i, q = d, r = 1), c(i, use.names = FALSE),
      c(m), cbind(l), cbind(1, m, d * 2), rbind(0L, l, NULL, i), cbind(l, i, deparse.level = 0),
      cbind(l + 1, i, deparse.level = 2), cbind(a = m, b = z), rbind(m, m, m), cbind(integer(), l),
      do.call(cbind, list(l, d)), do.call(rbind, list(u = l, v = d))
    ),
    data
  )
})

test_that("text, lists and data frames go through the host", {
  data <- list(x = c(1, 2), frame = data.frame(a = 3:4))
  code <- expression(
    c(x, "a"), c(x, list(1)), cbind(x, c("a", "b")), cbind(x, frame), cbind(frame, x),
    cbind(x * 2, frame), cbind(x, ts(3:4)), rbind(x + 1, "a"), c(1, x), cbind(x, factor(4:5))
  )
  expect_like_base(code, data, moved = "x", on_device = FALSE)
})

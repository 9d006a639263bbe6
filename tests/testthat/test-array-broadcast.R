test_that("sweep follows R", {
  set.seed(11)
  data <- list(
    m = random_array(c(4, 3), named = TRUE), v = c(a = 1, b = 2, c = 3), w = 1:4, two = c(2, 5),
    block = random_array(c(2, 4)), cube = array(1:24, 2:4, list(p = NULL, q = NULL, r = NULL))
  )
  code <- expression(
    sweep(m, 2, v), sweep(m, 1, w, "/"), sweep(m, 2, v, pmin), sweep(m, 2, v, base::pmax),
    sweep(m, 1, two, `*`), sweep(m, 2, two), sweep(m, 2, w), sweep(m, 2, w, check.margin = FALSE),
    sweep(m, 1:2, m), sweep(cube, c(1, 3), block, "+"), sweep(cube, "q", v),
    sweep(cube, c(3, 1), t(block)), sweep(m, 2, v, function(a, b, k) a * b + k, k = 2),
    sweep(m, 3, v), sweep(v, 1, v), sweep(m, 1, v[1])
  )
  expect_like_base(code, data)
  expect_like_base(code[1:3], data, moved = "m")
  expect_like_base(code[1:3], data, moved = c("v", "w"))
})

test_that("outer follows R", {
  shapes <- assorted_shapes()[c("one", "named", "empty", "labelled", "line", "tagged")]
  for (x in shapes) {
    for (y in shapes) {
      expect_like_base(
        expression(outer(x, y), outer(x, y, "-"), outer(x, y, pmin)), list(x = x, y = y)
      )
    }
  }
  data <- list(i = 1:3, z = c(1i, 2), big = c(50000L, 60000L))
  expect_like_base(
    expression(
      outer(i, i), i %o% z, outer(big, big), outer(i, 1:2, "+"), outer(1:2, i, ">"),
      outer(i, i, function(a, b, k) a * k - b, k = 3), outer(i, i, function(a, b) 1),
      outer(i, i, "*", 2), outer(i > 1, i > 2)
    ),
    data
  )
  expect_like_base(
    expression(outer(i, i, paste), outer(i, c("a", "b"), paste)), data, on_device = FALSE
  )
})

test_that("scale follows R", {
  set.seed(12)
  cases <- list(
    random_array(c(30, 4), named = TRUE), random_array(c(9, 4), "integer", 0.2),
    cbind(1, 2:4, NA, 0), random_array(c(1, 4)), random_array(5, named = TRUE), matrix(0, 0, 4)
  )
  for (x in cases) {
    expect_like_base(
      expression(
        scale(x), scale(x, FALSE), scale(x, scale = FALSE), scale(x, FALSE, FALSE), scale(x, v, v),
        scale(x, 1:4), scale(x, 1:3)
      ),
      list(x = x, v = c(2, 3, 4, 5)),
      tolerance = 1e-13,
      absolute = TRUE,
      nan_is_na = TRUE
    )
  }
})

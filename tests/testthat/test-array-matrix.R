test_that("matrix() and array() shape values on the device", {
  for (x in list(c(a = 1, b = 2, c = 3, d = 4, e = 5, f = NA), matrix(1:6, 3), 1:6 > 2, 1:6 * 1i)) {
    expect_like_base(
      expression(
        matrix(x), matrix(x, 2), matrix(x, ncol = 2), matrix(x, 2.9, 3), matrix(x, 6, 2),
        matrix(x, 2, byrow = TRUE), matrix(x, ncol = 2, nrow = 6, byrow = TRUE), matrix(x[1], 2, 3),
        matrix(x, c(n = 2), dimnames = list(side = c("u", "v"), NULL)),
        matrix(x, 2, dimnames = list(1:3)), matrix(x, 2, dimnames = list(1:2)), matrix(x, -1),
        matrix(x, "a"), matrix(x, NA), matrix(x, 2, byrow = NA), array(x), array(x, 1:3),
        array(x, c(a = 3, b = 4), list(NULL, 1:4)), array(x, 6, list(letters[1:6])),
        array(x, integer()), array(x, -1)
      ),
      list(x = x)
    )
  }
  expect_identical(gpu_type(matrix(as_gpu(1:4, "float"), 2)), "float")
})

test_that("values that do not fill the shape evenly get base R's result and warning", {
  expect_like_base(
    expression(
      matrix(x, 4), matrix(x, 2, 2), matrix(x, 0, 0), matrix(x[0], 2, 2), matrix(x, 1:2),
      matrix(x, 0), array(x, c(2, 2)), array(x, c(0, 2))
    ),
    list(x = 1:6),
    on_device = FALSE
  )
})

test_that("plain calls are base R's", {
  expect_identical(matrix(1:6, ncol = 2), base::matrix(1:6, ncol = 2))
  expect_identical(matrix(nrow = 2), base::matrix(nrow = 2))
  expect_identical(array(dim = 1:2), base::array(dim = 1:2))
})

test_that("ifelse follows R in values, type and attributes", {
  set.seed(5)
  for (size in c(0, 1, 3, 40)) {
    for (yes_type in names(special_values)) {
      data <- list(
        test = random_array(size, "logical", 0.2, named = TRUE),
        yes = random_values(size, yes_type, 0.2), no = random_values(3, "double")
      )
      expect_like_base(
        expression(
          ifelse(test, yes, no), ifelse(test, yes, NA), ifelse(test | TRUE, yes, no),
          ifelse(test & FALSE, 1L, yes), ifelse(no, yes, 0L)
        ),
        data
      )
    }
  }
  data <- list(m = random_array(c(6, 5), named = TRUE, missing = 0.1), unknown = c(NA, NA))
  expect_like_base(
    expression(
      ifelse(m > 0, m, -m), ifelse(m > 0, 1:2, 0), ifelse(unknown, 1, 2),
      ifelse(m > 0, 1, numeric())
    ),
    data
  )
  expect_like_base(quote(ifelse(m > 0, "a", "b")), data, on_device = FALSE)
  for (x in list(1:3, 1:40)) {
    expect_like_base(quote(ifelse(x > 0, x, stop("not taken"))), list(x = x))
    expect_error(ifelse(as_gpu(x) > 2, x, stop("taken")), "taken")
  }
})

test_that("pmin and pmax follow R", {
  for (first in special_values) {
    for (second in special_values[1:3]) {
      data <- list(x = rep(first, each = length(second)), y = rep(second, length(first)))
      expect_like_base(
        expression(pmin(x, y), pmax(x, y), pmin(x, y, na.rm = TRUE), pmax(x, y, 0L, na.rm = TRUE)),
        data
      )
    }
  }
  shapes <- assorted_shapes()
  for (x in shapes) {
    expect_like_base(
      expression(pmax(x), pmax(x, 2), pmin(2, x), pmin(x, y), pmax(y, x)),
      list(x = x, y = shapes$labelled)
    )
  }
  expect_like_base(quote(pmax(x, "3")), list(x = c(1, 5)), on_device = FALSE)
})

test_that("base R's own pmin and pmax give the same, as other packages see them", {
  data <- list(x = c(a = 1, b = NA, c = 5, d = -2, e = 0, f = 9), y = c(3, 2))
  expect_like_base(
    expression(base::pmin(x, y), base::pmax(0, x), base::pmax(x, y, na.rm = TRUE)), data,
    on_device = FALSE
  )
})

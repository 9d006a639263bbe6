test_that("match tells NA from NaN, across types", {
  set.seed(2)
  samples <- ordering_samples()[c(
    "logical", "integer", "double", "negative_nan", "labelled", "empty"
  )]
  code <- expression(match(x, y), x %in% y, match(x, y, nomatch = 0))
  for (x in samples) {
    for (y in samples) {
      expect_like_base(code, list(x = x, y = y))
    }
  }
  data <- list(x = sample(9e3, 2e4, TRUE), y = sample(9e3, 5e3, TRUE))
  expect_like_base(code, data, moved = "x")
  expect_like_base(code, data, moved = "y")
  expect_like_base(expression(x %in% 7, 7 %in% x), data)
  expect_floats_like_base(
    expression(
      match(x, rev(x)), match(x, c(NaN, 0.125, NA)), x %in% (0.125 + 1e-12), match(1:3, x)
    ),
    float_sample()
  )
  expect_like_base(
    expression(
      match(x, c("2", "1")), x %in% list(1), match(x, 1:2, incomparables = 1), x %in% NULL
    ),
    list(x = c(1, 2)),
    on_device = FALSE
  )
})

test_that("tabulate follows R", {
  set.seed(3)
  code <- expression(tabulate(x), tabulate(x, 3), tabulate(x, 0), tabulate(x, -1), tabulate(x > 0))
  for (x in list(c(1.9, NA, -1, 0, 3), integer(), sample(5L, 1e4, TRUE), sample(9e3L, 5e4, TRUE))) {
    expect_like_base(code, list(x = x))
  }
})

test_that("findInterval follows R", {
  flags <- expand.grid(closed = c(FALSE, TRUE), inside = c(FALSE, TRUE), open = c(FALSE, TRUE))
  x <- c(a = -Inf, 0, -0, 0.5, 1, 1.5, 2, 3, Inf, NA, NaN)
  for (v in list(c(0, 1, 1, 2), c(1L, 1L, 2L, 2L), 1, numeric(), c(-Inf, 0, Inf), 2:1, c(1, NA))) {
    for (k in seq_len(nrow(flags))) {
      expect_like_base(
        quote(findInterval(x, v, closed, inside, open)), c(list(x = x, v = v), flags[k, ]),
        moved = c("x", "v")
      )
    }
  }
  set.seed(4)
  data <- list(x = rnorm(1e4), v = sort(rnorm(999)))
  expect_like_base(quote(findInterval(x, v)), data, moved = "x")
  expect_like_base(quote(findInterval(x, v)), data, moved = "v")
  expect_floats_like_base(expression(findInterval(x, c(0, 0.125 + 1e-12))), float_sample())
})

test_that("another package's S4 objects still reach its own functions", {
  own <- function(...) "theirs"
  attach(list(match = own, `%in%` = own, order = own), length(search()), "theirs", FALSE)
  withr::defer(detach("theirs"))
  x <- getClass("numeric")
  expect_identical(c(match(x, 1), 1 %in% x, order(x)), rep("theirs", 3L))
  expect_identical(list(match(2, 1:2), 3 %in% 1:2, order(2:1)), list(2L, FALSE, 2:1))
})

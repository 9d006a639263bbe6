sums <- expression(rowsum(x, g), rowsum(x, g, reorder = FALSE), rowsum(x, g, na.rm = TRUE))

# Their sums are exact in any order.
eighths <- function(...) round(random_array(...) * 8) / 8

test_that("rowsum follows R for every kind of group", {
  set.seed(1)
  codes <- sample(4L, 30L, TRUE)
  numbers <- list(codes, c(0.1, 1e5, -2, 0)[codes], codes > 2L, c(NA, 2, NaN, 1)[codes], 1:3)
  labels <- list(
    letters[codes], factor(letters[codes], letters[6:1]), c("b", NA, "a", "B")[codes],
    as.Date("2020-01-01") + codes
  )
  for (x in list(
    eighths(c(30, 3), missing = 0.05, named = TRUE), random_array(c(30, 2), "integer", 0.05),
    eighths(30, named = TRUE), random_array(30, "logical")
  )) {
    for (g in numbers) {
      expect_like_base(sums, list(x = x, g = g))
    }
    for (g in c(numbers[1L], labels)) {
      expect_like_base(sums, list(x = x, g = g), moved = "x")
    }
  }
  expect_like_base(sums, list(x = c(.Machine$integer.max, 1L, 2L), g = c(1, 1, 2)))
  expect_floats_like_base(expression(rowsum(x, rep(1:5, 8))), eighths(40), TRUE)
})

test_that("it is right for few, many and uneven groups, and repeats", {
  set.seed(2)
  x <- eighths(c(2e4, 3), missing = 1e-4)
  for (g in list(rep(1, 2e4), sample(7L, 2e4, TRUE), sample(2e4), round(1 / runif(2e4)))) {
    expect_like_base(sums, list(x = x, g = g))
  }
  x <- rnorm(2e4) * 10^runif(2e4, -20, 20)
  expect_length(unique(replicate(4, as_host(rowsum(as_gpu(x), g)), simplify = FALSE)), 1L)
})

test_that("an integer sum is NA if it overflows on the way", {
  x <- cbind(c(2e9L, 5L, 2e9L, -2e9L, 2e9L), c(2e9L, NA, -2e9L, 2e9L, 1L))
  expect_like_base(
    expression(rowsum(x, g), rowsum(x, g, na.rm = TRUE), rowsum(x[, 1], -g, reorder = FALSE)),
    list(x = x, g = c(2, 1, 2, 2, 1))
  )
})

test_that("groups may have value labels", {
  skip_if_not_installed("haven")
  group <- haven::labelled(c(2, 1, 2), c(yes = 1, no = 2))
  expect_like_base(quote(rowsum(x, group)), list(x = c(1, 2, 4)))
})

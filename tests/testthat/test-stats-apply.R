with_na_rm <- c("sum", "mean", "prod", "min", "max", "var", "sd", "median")

test_that("apply follows R for each function and type", {
  set.seed(1)
  for (type in c("logical", "integer", "double")) {
    x <- random_array(c(6, 5), type, 0.1, named = TRUE)
    for (m in 1:2) {
      for (f in c(with_na_rm, if (type == "logical") c("any", "all"))) {
        expect_like_base(
          expression(apply(x, m, f), apply(x, m, get(f), na.rm = TRUE)), list(x = x, m = m, f = f),
          moved = "x", tolerance = 1e-14
        )
      }
      for (f in c("which.max", "which.min", "cumsum", "cumprod", "cummax", "cummin")) {
        expect_like_base(
          quote(apply(x, m, f)), list(x = x, m = m, f = f), moved = "x", tolerance = 1e-14
        )
      }
    }
  }
  expect_like_base(
    expression(apply(x, 1, sum), apply(x, 2, prod), apply(x, 1, cumsum)),
    list(x = random_array(c(3, 4), "complex")), tolerance = 1e-14
  )
  expect_floats_like_base(
    expression(apply(x, 1, sd), apply(x, 2, median), apply(x, 1, cumsum), apply(x, 2, max)),
    matrix(round(rnorm(40) * 8) / 8, 8), TRUE, 1e-7
  )
})

test_that("any margins give R's shape and labels", {
  set.seed(2)
  cube <- random_array(c(3, 4, 5), named = TRUE)
  titled <- `dimnames<-`(cube, list(p = letters[1:3], q = NULL, r = LETTERS[1:5]))
  code <- expression(
    apply(x, m, sum), apply(x, m, cumsum), apply(x, m, median), apply(x, m, which.max)
  )
  margins <- list(1, 2, 3, 1:2, c(1, 3), c(3, 1), 2:3, 1:3, 4, c("r", "p"))
  for (x in list(cube, titled, unname(cube), titled[, 1, , drop = FALSE])) {
    for (m in margins) {
      expect_like_base(code, list(x = x, m = m), moved = "x", tolerance = 1e-14)
    }
  }
  for (x in assorted_shapes()) {
    for (m in 1:2) {
      expect_like_base(code, list(x = x, m = m), moved = "x", on_device = length(x) > 0L)
    }
  }
})

test_that("extreme slices follow R", {
  x <- rbind(c(NA, NA, NA), c(1, Inf, 2), c(1, NaN, NA), c(1e308, 1e308, 1e308), c(2, NaN, 4))
  for (f in c("var", "median", "mean")) {
    expect_like_base(quote(apply(x, 1, f, na.rm = TRUE)), list(x = x, f = f), moved = "x")
  }
  expect_like_base(expression(apply(x, 1, sd), apply(x, 1, median)), list(x = x))
  expect_like_base(quote(apply(x, 1, sum)), list(x = matrix(.Machine$integer.max, 2, 2)))
  expect_identical(as_host(apply(as_gpu(rbind(NA, 1L)), 1, min, na.rm = TRUE)), c(Inf, 1))
  expect_like_base(quote(apply(x, 1, which.max)), list(x = x), on_device = FALSE)
})

test_that("the work does not grow with the number of slices", {
  set.seed(3)
  for (extents in list(c(3, 2e4), c(2e4, 3), c(23, 700))) {
    x <- round(random_array(extents) * 9)
    code <- expression(apply(x, 2, cumsum), apply(x, 1, cummax))
    expect_like_base(code, list(x = x))
  }
  expect_like_base(expression(apply(x, 2, median), apply(x, 1, median)), list(x = x))
  for (f in c(with_na_rm, "cumsum")) {
    expect_lt(counted("launches", gpu_eval(apply(as_gpu(x), 2, f))), 15)
  }
})

test_that("other functions and arguments go through the host", {
  local_function <- function(v, k) v[[k]]
  code <- expression(
    apply(x, 1, range), apply(x, 2, "local_function", k = 2), apply(x, 1, mean, trim = 0.2),
    apply(x, 1, sum, 1), apply(x, 1, sum, simplify = FALSE), apply(x, 3, var), apply(x, 1, "none"),
    apply(x, -1, sum)
  )
  expect_like_base(code, list(x = array(c(1, 5, 2, 8, 3, 3, 9, 0), c(2, 2, 2))), on_device = FALSE)
})

test_that("short slices are ordered in full, when their values agree in the leading digits", {
  set.seed(9)
  for (size in c(1, 2, 5, 60, 128)) {
    x <- matrix(1 + sample(c(0:3, NA), 300 * size, TRUE) * 2^-50, 300)
    x[, 1L] <- rnorm(300)
    expect_identical(as_host(apply(as_gpu(x), 1, function(r) order(r))), apply(x, 1, order))
  }
})

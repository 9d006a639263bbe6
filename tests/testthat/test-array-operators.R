exact_operators <- c(
  "+", "-", "*", "/", "%%", "%/%", "==", "!=", "<", ">", "<=", ">=", "&", "|", "xor"
)

all_pairs <- function(first, second) {
  list(x = rep(first, each = length(second)), y = rep(second, length(first)))
}

test_that("operators follow R on special values of every pair of real types", {
  for (first in c("logical", "integer", "double")) {
    for (second in c("logical", "integer", "double")) {
      data <- all_pairs(special_values[[first]], special_values[[second]])
      for (name in exact_operators) {
        expect_like_base(call(name, quote(x), quote(y)), data, nan_is_na = TRUE)
      }
      expect_like_base(quote(x^y), data, tolerance = 1e-15, nan_is_na = TRUE)
    }
  }
})

test_that("NA and NaN each survive arithmetic", {
  data <- list(x = c(NA, NaN, 1), i = c(NA, 1L, 2L))
  expect_like_base(
    expression(x + 1, 1 - x, x * 2, 2 / x, -x, x^2, x^3, 3^x, x %% 2, x %/% 2, i / 2L, i * 0.5),
    data, tolerance = 1e-15
  )
})

test_that("basic arithmetic matches R bit for bit", {
  set.seed(1)
  data <- list(x = rnorm(5000) * 10^sample(-5:5, 5000, TRUE), y = rnorm(5000), z = runif(5000))
  expect_like_base(expression(x * y + z, x / y - z * x, sqrt(z) * y, x^2 - y, x %/% y), data)
  expect_like_base(expression(x %% y, round(z * 100) %% 0.1), data)
})

test_that("remainders and quotients round as R's long doubles do", {
  skip_if_not(identical(.Machine$longdouble.digits, 64L))
  set.seed(2)
  spread <- function(digits) rnorm(2000) * 10^runif(2000, -digits, digits)
  edges <- c(1.7e308, 1e308, 2^64, 2^63, 1e17, 3, 1, 0.1, 1e-17, 2^-64, 2^-65, 1e-300, 5e-324)
  y <- spread(5)
  for (data in list(
    all_pairs(c(edges, -edges), c(edges, -edges)), list(x = spread(22), y = y),
    list(x = spread(300), y = spread(300)), list(x = y * round(spread(8)), y = y)
  )) {
    expect_like_base(expression(x %% y, x %/% y), data)
  }
})

test_that("complex operators follow R", {
  for (other in names(special_values)) {
    finite <- Filter(function(value) is.na(value) || abs(value) < 10, special_values[[other]])
    data <- all_pairs(special_values$complex, finite[abs(finite) != 1e-300 | is.na(finite)])
    for (name in c(exact_operators, "^")) {
      code <- list(call(name, quote(x), quote(y)), call(name, quote(y), quote(x)))
      expect_like_base(code, data, tolerance = 1e-14, absolute = TRUE)
    }
  }
  infinite <- list(
    x = complex(real = c(Inf, 1, -Inf), imaginary = c(0, Inf, Inf)), y = c(2 + 1i, 1i, 1 + 1i)
  )
  expect_like_base(expression(x * y, x + y, y / x, x == y), infinite)
})

test_that("recycling, shapes and attributes follow R", {
  shapes <- assorted_shapes()
  for (x in shapes) {
    for (y in shapes) {
      expect_like_base(expression(x + y, x < y, x & y), list(x = x, y = y))
    }
    expect_like_base(
      expression(x * y, y - x, x + NULL, NULL > x), list(x = x, y = shapes$labelled), moved = "x"
    )
  }
})

test_that("unary operators follow R", {
  for (x in c(
    special_values, assorted_shapes(), list(structure(c(a = TRUE, b = NA), unit = "kg"))
  )) {
    # R's `!` gives an array of one dimension its names twice over.
    expect_like_base(
      c(expression(-x, +x), if (length(dim(x)) == 1L) quote(c(!x)) else quote(!x)), list(x = x)
    )
  }
})

test_that("a plain operand may be on either side", {
  data <- list(x = matrix(1:6, 2), y = c(0.5, 2))
  for (moved in c("x", "y")) {
    expect_like_base(expression(x / y, y / x, x >= y, x | y), data, moved = moved)
  }
})

test_that("operands of other classes go through the host", {
  data <- list(
    x = c(1, 2, 3), day = as.Date("2020-02-28"), series = ts(4:6, start = 2001),
    frame = data.frame(a = 1:3)
  )
  code <- expression(
    day + x, x + day, x * series, series > x, frame * x, x == "2", x == factor(c(1, 2, 4))
  )
  expect_like_base(code, data, moved = "x", on_device = FALSE)
})

test_that("bad operands are refused by name, with nothing downloaded", {
  x <- as_gpu(matrix(1:12, 3))
  expect_equal(
    counted("downloads", {
      expect_error(x + "a", "non-numeric argument", class = "cuarray_argument_error")
      expect_error(list(1) * x, "non-numeric argument", class = "cuarray_argument_error")
      expect_error(
        x + t(x), "non-conformable arrays: 3 x 4 and 4 x 3", class = "cuarray_shape_error"
      )
      expect_error(x + 1:24, "dims \\[product 12\\]", class = "cuarray_shape_error")
      expect_error(
        x < 1i, "invalid comparison with complex values", class = "cuarray_argument_error"
      )
    }),
    0
  )
  expect_identical(as_host(x + 1L), matrix(2:13, 3))
})

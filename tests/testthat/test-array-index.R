subscripts <- list(
  1, 2L, c(3, 1), c(1, 1, 2), 2:3, 3:1, 0, c(0, 2), integer(), -1, -3, -2, c(-1, 0, -1), -(1:3), -9,
  9, c(2, 9), NA, NA_integer_, c(1, NA), c(-1, 1), c(-1, NA), 1.9, -0.5, TRUE, FALSE, logical(),
  c(TRUE, FALSE), c(NA, TRUE, FALSE), rep(TRUE, 8), 1i
)

test_that("a lone subscript follows R, from the host and from the device", {
  for (x in assorted_shapes()[c("vector", "named", "empty", "labelled", "line", "tagged")]) {
    for (i in c(subscripts, list(Inf, NaN))) {
      expect_like_base(expression(x[i], x[i, drop = FALSE]), list(x = x, i = i), moved = "x")
      expect_like_base(quote(x[i]), list(x = x, i = i))
    }
    expect_like_base(
      expression(
        x[], x[NULL], x["b"], x[c("x", "zz", NA, "")], x[factor(c("u", "t"))], x[list(1)],
        x[1, 1, 1]
      ),
      list(x = x)
    )
  }
})

test_that("subscripts of matrices and arrays follow R", {
  set.seed(16)
  for (x in list(random_array(c(3, 4), "integer"), random_array(c(3, 3), named = TRUE))) {
    for (i in subscripts) {
      for (moved in list("x", c("x", "i"))) {
        expect_like_base(
          expression(x[i, ], x[, i], x[i, i], x[i, 2, drop = FALSE]), list(x = x, i = i),
          moved = moved
        )
      }
    }
    expect_like_base(
      expression(x[, ], x["a2", ], x[c("a3", "a1"), "b1"], x["zz", ], x[NULL, ], x[1, 2, 3]),
      list(x = x)
    )
  }
  for (x in c(assorted_shapes()[c("labelled", "tall", "cell", "no_rows")])) {
    expect_like_base(
      expression(x[1, 1], x[1, ], x[, 1], x[, ], x[0, ], x[, 0], x[0, 1]), list(x = x)
    )
  }
  for (x in list(random_array(c(3, 4, 3), named = TRUE), assorted_shapes()$cube)) {
    for (trial in 1:40) {
      data <- list(x = x, i = pick_one(subscripts), j = pick_one(subscripts))
      expect_like_base(
        expression(x[i, j, ], x[1, i, j], x[, 1, i, drop = FALSE], x[1, 1, 1]), data,
        moved = c("x", "j")
      )
    }
  }
})

test_that("matrix subscripts follow R", {
  x <- matrix(1:12 + 0.5, 3, dimnames = list(letters[1:3], LETTERS[1:4]))
  cases <- list(
    cbind(1:3, 2:4), cbind(1, 2), cbind(c(1, 0, NA, 2, 0, NA), c(2, 3, 1, NA, NA, 0)), cbind(4, 1),
    cbind(-1, 1), matrix(1L, 0, 2), cbind(1, 2, 3), x > 5, cbind(2.7, 3.2)
  )
  for (i in cases) {
    expect_like_base(quote(x[i]), list(x = x, i = i))
    expect_like_base(quote(x[i]), list(x = x, i = i), moved = "x")
  }
  expect_like_base(expression(x[cbind("b", c("A", "D"))], x[cbind("z", "A")]), list(x = x))
})

test_that("long vectors take masks and negative subscripts", {
  set.seed(17)
  data <- list(x = rnorm(2e5), mask = runif(2e5) < 0.3, order = sample(2e5))
  code <- expression(
    x[mask], x[-5], x[-1], x[-length(x)], x[c(TRUE, FALSE, NA)], x[order], x[-order[1:999]],
    x[x > 1], x[seq(2, 2e5, by = 3)], (x * 2)[order][1:5], x[c(-1, 2)]
  )
  expect_like_base(code, data)
  expect_like_base(code, data, moved = "x")
})

test_that("[[ follows R, and gives a plain value", {
  for (x in c(assorted_shapes()[c("named", "labelled", "empty")], special_values)) {
    expect_like_base(
      expression(
        x[[1]], x[[2.5]], x[[99]], x[["b"]], x[["zz"]], x[[0]], x[[1:2]], x[[NA]], x[[2, 3]],
        x[["r", 1]], x[[3, 1]], x[[TRUE]], x[[-1]]
      ),
      list(x = x)
    )
  }
  expect_identical(as_gpu(c(a = 4, b = 5))[[as_gpu(2)]], 5)
})

test_that("a subscript that is missing in the caller is missing here", {
  # In a process of its own: once Matrix is loaded, R evaluates the subscripts of any S4 object.
  result <- in_new_process(quote({
    rows <- function(x, i) x[i, ]
    as_host(rows(as_gpu(matrix(1:4, 2))))
  }))
  expect_identical(result, matrix(1:4, 2))
})

test_that("a refused subscript is named", {
  x <- as_gpu(matrix(1:6, 2))
  expect_error(
    x[3, 1], "subscript out of bounds: 3 for an extent of 2", class = "cuarray_argument_error"
  )
  expect_error(
    x[as_gpu(c(1, 3)), 1], "subscript out of bounds: 3", class = "cuarray_argument_error"
  )
  expect_error(x[1, 1, 1], "incorrect number of dimensions", class = "cuarray_shape_error")
})

test_that("one element of a huge matrix is found without listing its positions", {
  x <- outer(gpu_seq(1, 2e5), gpu_seq(1, 2e5), function(i, j) i + j / 1e6)
  expect_identical(x[[2, 3]], 2 + 3 / 1e6)
  expect_identical(as_host(x[cbind(c(2e5, 1), c(2e5, 7))]), c(2e5 + 0.2, 1 + 7 / 1e6))
})

test_that("one element is R's own number", {
  data <- list(x = c(a = 1L, b = NA, c = 3L), m = matrix(1:6 / 2, 2), i = 2)
  for (code in expression(x[1], x["c"], x[5], x[-(1:2)], m[2, 3], m[i], m[m > 2.5], head(x, 1))) {
    expect_identical(eval(code, lapply(data, as_gpu)), eval(code, data), label = deparse1(code))
  }
  m <- as_gpu(data$m, "float")
  expect_identical(list(m[3], gpu_buffer(data$m)[2, 2]), list(1.5, 2))
  kept <- list(m[3, drop = FALSE], m[1, 1, drop = FALSE])
  expect_identical(vapply(kept, gpu_type, ""), c("float", "float"))
  expect_true(2 %in% lapply(1:6, function(k) m[k]))
})

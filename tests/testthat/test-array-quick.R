# The short paths in src/r/quick*.cpp, on the shapes that they take and on those just beyond.

quick_shapes <- function() {
  rows <- c("r", "s", "t")
  list(
    one = 2, named_one = c(k = 3), vector = c(1, NA, -2), named = c(a = 1, b = 2, c = 3),
    integers = c(4L, NA, -1L), flags = c(TRUE, NA, FALSE), complex = c(1i, 2, 3 - 1i),
    tagged = structure(c(3, 2, 1), unit = "kg"), cell = matrix(4), column = matrix(c(1, 2, 4)),
    row = matrix(c(1, 2, 4), 1, dimnames = list("only", rows)), square = matrix(c(1:8, 0), 3),
    by_rows = matrix(1:6, 3, dimnames = list(rows, NULL)),
    labelled = matrix(c(9, 1:8), 3, dimnames = list(rows, c("u", "v", "w"))),
    blank = matrix(c(1:8, 0), 3, dimnames = list(NULL, NULL)),
    titled = matrix(c(1:8, 0), 3, dimnames = list(down = rows, across = NULL))
  )
}

test_that("functions of one array give R's values and attributes", {
  codes <- expression(
    drop(x), t(x), rep(x, 2), rep(x, each = 2), rep(x, 2, 5, 2), rep(x, length.out = 2), matrix(x),
    matrix(x, 3), matrix(x, ncol = 3, byrow = TRUE), matrix(x, 3, 6), diag(x), c(x), cbind(x, 1),
    rbind(first = x, x), crossprod(x), tcrossprod(x), exp(x), round(x, 1), sum(x), mean(x),
    prod(x, na.rm = TRUE), x[[1]], x[2], x[-1], x[c(1, 1, 1)], x[-2], x[1, drop = FALSE], -x
  )
  real <- expression(
    max(x), min(x, na.rm = TRUE), any(x > 2), all(x > 0, na.rm = TRUE), which(x > 1), which.max(x),
    sd(x), pmax(0, x), pmin(x, 2L), `[<-`(x, x > 1, 0), `[<-`(x, c(3, 1, 3), c(7, 8, 9)),
    x[x > 1], diff(c(x, x)), sweep(cbind(x, x), 1, seq_len(NROW(x)), "/"), range(x),
    apply(x, 1, max), apply(x, 2, mean), array(x, c(1, length(x), 1))
  )
  for (x in quick_shapes()) {
    expect_like_base(c(codes, if (!is.complex(x)) real), list(x = x), tolerance = 1e-14)
  }
})

test_that("functions of two arrays give R's values and attributes", {
  codes <- expression(
    x %*% y, crossprod(x, y), tcrossprod(x, y), cbind(x, y), rbind(x, y), c(x, y), outer(x, y),
    outer(x, y, "-")
  )
  real <- expression(
    pmax(x, y), atan2(x, y), ifelse(x > 1, -y, x * 2), ifelse(x > 99, x, 1L), ifelse(x > 1, y, NA)
  )
  for (x in quick_shapes()) {
    for (y in quick_shapes()) {
      is_real <- !is.complex(x) && !is.complex(y)
      expect_like_base(
        c(codes, if (is_real) real), list(x = x, y = y), tolerance = 1e-14, nan_is_na = !is_real
      )
    }
  }
})

test_that("plain subscripts pick R's elements and labels", {
  subscripts <- list(
    2, c(4, 1, 2), c(2L, 2L), -2, -c(1, 5), -c(5, 1, 2), -c(1, 1), c(1.9, 3.2), 5:1, c(-1.5, -5),
    c(TRUE, FALSE, TRUE, TRUE, FALSE), -(1:5), c(2, NA), c(0, 3)
  )
  rows <- letters[1:5]
  for (labels in list(NULL, list(NULL, NULL), list(rows, NULL), list(rows, LETTERS[1:5]))) {
    x <- matrix(as.double(1:25), 5, dimnames = labels)
    for (i in subscripts) {
      codes <- expression(x[i, ], x[2, i], x[i, i, drop = FALSE], x[, 1][i], `[<-`(x, i, -2, 0))
      expect_like_base(codes, list(x = x, i = i), moved = "x")
    }
  }
})

test_that("a mask that is given another class's object starts no back end", {
  found <- in_new_process(quote({
    counts <- table(c(1, 1, 2))
    list(drop(counts), counts %*% counts, dnorm(counts), atan2(counts, 1), which.max(counts))
    .Call(cuarray:::C_has_backend)
  }))
  expect_false(found)
})

test_that("ifelse() evaluates no branch early that could warn or run the user's code", {
  x <- as_gpu(c(1, 2, 3))
  minus <- -1
  expect_silent(found <- ifelse(x > 0, x, sqrt(minus)))
  expect_identical(as_host(found), c(1, 2, 3))
  exp <- function(x) stop("evaluated")
  expect_identical(as_host(ifelse(x > 0, x, exp(x))), c(1, 2, 3))
  lazily <- function(other) ifelse(x > 0, x, other + x)
  expect_identical(as_host(lazily(stop("evaluated"))), c(1, 2, 3))
})

subscripts <- list(
  1, c(3, 1), c(1, 1, 2, 1), 2:3, 3:1, c(1, 3), 0, c(0, 2), integer(), -1, -2, -9, 9, c(2, 9), NA,
  c(1, NA), c(-1, 1), 1.9, TRUE, FALSE, c(TRUE, FALSE), c(NA, TRUE, FALSE),
  c(rep(FALSE, 6), TRUE, FALSE)
)
replacements <- list(7L, c(10.5, 20.5), c(10, 20, 30, 40), numeric(), NA)

test_that("assignment at a lone subscript follows R", {
  for (x in c(assorted_shapes()[c("named", "empty", "labelled", "line", "tagged")], list(1:3))) {
    for (i in subscripts) {
      for (value in replacements) {
        data <- list(x = x, i = i, value = value)
        expect_like_base(quote(`[<-`(x, i, value = value)), data)
        expect_like_base(quote(`[<-`(x, i, value = value)), data, moved = "x")
      }
    }
    expect_like_base(
      expression(
        `[<-`(x, value = 1:2), `[<-`(x, , value = 0), `[<-`(x, "b", value = 1i),
        `[<-`(x, "y", value = 0), `[<-`(x, c("new", "x", "new", ""), value = 1:4),
        `[<-`(x, 1, value = NULL), `[<-`(x, x > 2, value = -1), `[<-`(x, NULL, value = 1),
        `[<-`(x, list(1), value = 1)
      ),
      list(x = x)
    )
  }
})

test_that("assignment into matrices and arrays follows R", {
  set.seed(18)
  x <- random_array(c(3, 4), "integer", named = TRUE)
  for (i in subscripts) {
    for (value in replacements) {
      for (moved in list("x", c("x", "i", "value"))) {
        code <- expression(
          `[<-`(x, i, , value = value), `[<-`(x, 2, i, value = value), `[<-`(x, i, i, value = value)
        )
        expect_like_base(code, list(x = x, i = i, value = value), moved = moved)
      }
    }
  }
  data <- list(x = x, cube = random_array(c(3, 4, 5)), at = cbind(c(1, 3, 1), c(2, 4, 2)))
  code <- expression(
    `[<-`(x, at, value = 1:3), `[<-`(x, cbind(1, 2), value = 0), `[<-`(x, "a2", "b3", value = 0),
    `[<-`(x, 1, 1, 1, value = 0), `[<-`(cube, 2:3, , 2:4, value = 1:4),
    `[<-`(cube, c(3, 1), 2, -1, value = cube[1:2, 1, 1:4]), `[<-`(x, , , value = 1:12)
  )
  expect_like_base(code, data)
  expect_like_base(code, data, moved = c("x", "cube"))
})

test_that("the last of many duplicates wins", {
  set.seed(19)
  data <- list(
    x = numeric(50), m = matrix(0, 5, 6), i = sample(50, 1e5, TRUE), j = sample(5, 300, TRUE),
    value = rnorm(1e5)
  )
  code <- expression(`[<-`(x, i, value = value), `[<-`(m, j, j, value = value[1:90000]))
  expect_like_base(code, data)
  expect_like_base(code, data, moved = c("x", "m"))
})

test_that("[[<- follows R", {
  for (x in assorted_shapes()[c("named", "labelled", "empty")]) {
    expect_like_base(
      expression(
        `[[<-`(x, 2, value = 9L), `[[<-`(x, 9, value = 9), `[[<-`(x, "b", value = 9),
        `[[<-`(x, 2, 3, value = 9), `[[<-`(x, 3, 3, value = 9), `[[<-`(x, 1, value = 1:2),
        `[[<-`(x, 0, value = 1), `[[<-`(x, 1, value = numeric()), `[[<-`(x, 1:2, value = 1)
      ),
      list(x = x)
    )
  }
})

test_that("text and lists are assigned through the host", {
  code <- expression(
    `[<-`(x, 1, value = "a"), `[<-`(x, 1, , value = list(1)), `[[<-`(x, 1, value = "a")
  )
  expect_like_base(code, list(x = matrix(1:4, 2)), on_device = FALSE)
})

test_that("a write never shows in a copy, or in an earlier result", {
  set.seed(20)
  for (size in c(12, 3e5)) {
    expect_like_base(
      quote({
        earlier <- x * 2
        kept <- list()
        y <- x
        for (k in 1:150) {
          y[k %% 7 + 1] <- y[k %% 5 + 2] + k
          y[c(9, 3, 9)] <- c(k, -k, 2 * k)
          if (k %% 50 == 1) kept <- c(kept, list(y, y[1:10] + 1))
        }
        list(x, y, earlier, rev(kept))
      }),
      list(x = rnorm(size))
    )
  }
})

test_that("a loop of small writes copies nothing", {
  x <- gpu_eval(gpu_array(0, c(2000, 1000)))
  taken <- counted(
    "bytes_allocated",
    for (k in 1:100) {
      x[, k] <- k
    }
  )
  expect_lt(taken, 8 * length(x) / 2)
  expect_identical(as_host(colSums(x)), c(2000 * 1:100, numeric(900)))
})

test_that("a stencil reads the old values", {
  set.seed(21)
  expect_like_base(
    quote({
      i <- 2:39
      j <- 2:49
      for (step in 1:30) {
        u[i, j] <- u[i, j] +
          0.1 * (u[i + 1, j] + u[i - 1, j] + u[i, j + 1] + u[i, j - 1] - 4 * u[i, j])
      }
      u
    }),
    list(u = random_array(c(40, 50)))
  )
})

test_that("the value may be given by position", {
  expect_like_base(
    alist(`[<-`(m, 2, 0), `[<-`(m, , 2, c(7, 8)), `[[<-`(m, 1, 2, 9), `[<-`(m, 5), `[<-`(m)),
    list(m = matrix(1:6 + 0, 2))
  )
})

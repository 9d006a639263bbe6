test_that("t, aperm, drop, rev and dim<- follow R", {
  for (x in assorted_shapes()) {
    expect_like_base(
      expression(
        t(x), t(t(x)), aperm(x), aperm(x, resize = FALSE), aperm(x, c(2, 3, 1)), aperm(x, c(1, 1)),
        drop(x), rev(x), `dim<-`(x, c(1, length(x))), `dim<-`(x, NULL), `dim<-`(x, c(5, 5)),
        `names<-`(x, 1:4), `dimnames<-`(x, list(1:2, NULL)), unname(x), head(x, 2), tail(x, 2),
        tail(x, -1)
      ),
      list(x = x)
    )
  }
  cube <- array(1:24, 2:4, list(p = c("a", "b"), q = NULL, r = NULL))
  expect_like_base(
    expression(
      aperm(x, c("r", "p", "q")), aperm(x, c("r", "p", "z")), aperm(x, 1:3), aperm(x, 1:2)
    ),
    list(x = cube)
  )
})

test_that("long columns are recycled across a matrix up to the edges of its tiles", {
  skip_if_not(on_cuda(), "the CPU back end has no tiles")
  rows <- 8e5 + 7
  x <- gpu_eval(gpu_array(gpu_runif(rows * 57), c(rows, 57)))
  centres <- gpu_eval(gpu_runif(rows))
  weights <- gpu_eval(gpu_runif(rows))
  some <- c(1:40, rows - 40:0)
  for (again in 1:2) {
    found <- gpu_eval((x - centres) * weights)
    expect_identical(
      as_host(found[some, ]), (as_host(x[some, ]) - as_host(centres[some])) * as_host(weights[some])
    )
    expect_equal(sum(found), sum((x - centres) * weights), tolerance = 1e-14)
    .Call(cuarray:::C_finish_compiling)
  }
})

test_that("transposes are right at the edges of their tiles", {
  set.seed(13)
  for (extents in list(c(16, 16), c(31, 65), c(64, 32), c(257, 130), c(5, 400))) {
    for (type in c("integer", "complex")) {
      data <- list(x = random_array(extents, type), y = random_array(rev(extents)))
      expect_like_base(expression(t(x), t(x) + y), data)
    }
  }
  x <- random_array(c(20, 33, 17, 3))
  expect_like_base(
    expression(aperm(x), aperm(x, c(2, 1, 3, 4)), aperm(x, c(3, 1, 4, 2)) * 2), list(x = x)
  )
})

test_that("rep follows R", {
  for (x in assorted_shapes()[c(
    "one", "vector", "named", "empty", "named_empty", "labelled", "tagged"
  )]) {
    expect_like_base(
      expression(
        rep(x), rep(x, 2), rep(x, 0), rep(x, each = 3), rep(x, 2, each = 2), rep(x, length.out = 7),
        rep(x, len = 2, each = 2), rep(x, seq_along(x)), rep(x, rep(2, length(x))), rep(x, 2.9),
        rep(x, -1), rep(x, NA), rep(x, 1:5), rep(x, each = 0), rep(x, length.out = 0),
        rep(x, each = 1:2), rep(x, length.out = -1),
        rep(x, times = seq_len(2 * length(x)), each = 2)
      ),
      list(x = x)
    )
  }
  expect_like_base(expression(rep_len(x, 5), rep.int(x, 2)), list(x = c(1, 2, 3)))
})

test_that("t() treats the names of extents as the running R does", {
  expect_like_base(quote(t(x)), list(x = `dim<-`(as.double(1:6), c(a = 2L, b = 3L))))
})

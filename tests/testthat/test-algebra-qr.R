readers <- expression(
  qr.Q(q), qr.Q(q, complete = TRUE), qr.Q(q, Dvec = seq_len(min(dim(x)))), qr.R(q), qr.R(q, TRUE),
  qr.X(q), qr.X(q, TRUE), qr.X(q, ncol = ncol(x)), qr.coef(q, y), qr.coef(q, v), qr.qy(q, y),
  qr.qty(q, y), qr.qty(q, v), qr.fitted(q, y), qr.fitted(q, v, 1), qr.resid(q, y), qr.resid(q, v),
  solve(q), solve(q, y), qr.solve(q, v), qr.coef(q, v[-1])
)

with_qr <- function(call) {
  lapply(readers, function(code) do.call(substitute, list(code, list(q = call))))
}

sides_for <- function(x, ...) {
  list(
    x = x, y = random_matrix(nrow(x), 2, ..., named = TRUE),
    v = random_array(nrow(x), ..., named = TRUE)
  )
}

test_that("qr has LINPACK's layout", {
  set.seed(1)
  matrices <- list(
    random_matrix(7, 4, named = TRUE), random_matrix(5), random_matrix(3, 6, named = TRUE),
    random_matrix(300, 140), diag(3), -diag(4)[, 1:2], matrix(0, 3, 2), matrix(0, 3, 0),
    matrix(0, 0, 0), upper.tri(diag(4), TRUE), matrix(c(-0, 1, 2, 3), 2),
    cbind(0, 1:3, 0, c(2L, 0L, 5L)), structure(random_matrix(3), unit = "kg"), matrix(1:3, 1)
  )
  for (x in c(matrices, assorted_shapes()[c("one", "named", "empty", "no_rows", "line", "cube")])) {
    expect_algebra(quote(qr(x)), list(x = x))
  }
  x <- random_matrix(40, 3) * rep(c(1e-200, 1, 1e200), each = 40)
  expect_like_base(quote(qr(x)), list(x = x), tolerance = 1e-9)
  for (bad in spoilt(diag(2))) {
    expect_algebra(quote(qr(x)), list(x = bad))
  }
})

test_that("the functions that read a decomposition follow R", {
  set.seed(2)
  matrices <- list(
    random_matrix(7, 4, named = TRUE), random_matrix(5, named = TRUE), random_matrix(3, 6),
    matrix(2), diag(3), matrix(0, 3, 2), cbind(a = 0, b = 1:3, c = c(2, 0, 5)),
    random_matrix(150, 135)
  )
  for (x in matrices) {
    expect_algebra(with_qr(quote(qr(x))), sides_for(x))
  }
  data <- sides_for(matrices[[2L]])
  code <- c(with_qr(quote(qr(x))), expression(qr.solve(x), qr.solve(x, y)))
  expect_algebra(code, data, moved = c("y", "v"))
  expect_algebra(code, data, moved = "x")
  expect_single(code[-21], data)
  expect_algebra(with_qr(quote(qr(x)))[c(1, 4, 9:13, 16)], sides_for(matrix(0, 3, 0)))
  data$v[[2L]] <- NA
  expect_algebra(with_qr(quote(qr(x))), data)
})

test_that("base R reads the decomposition, and plain ones reach base R", {
  set.seed(3)
  data <- sides_for(random_matrix(9, 4, named = TRUE))
  q <- qr(as_gpu(data$x))
  expect_true(is_gpu(q$qr))
  for (code in readers[-c(18, 21)]) {
    expected <- eval(code, c(data, list(q = qr(data$x))), baseenv())
    expect_identical(eval(code, c(data, list(q = qr(data$x)))), expected)
    expect_equal(eval(code, c(data, list(q = as_host(q))), baseenv()), expected)
    expect_equal(as_host(eval(code, c(data, list(q = q)), baseenv())), expected)
  }
})

test_that("negligible columns go to the end, as in R", {
  set.seed(4)
  code <- expression(
    qr(x)[c("rank", "pivot")], qr(x, tol = 1e-3)[c("rank", "pivot")], colnames(qr(x)$qr),
    qr.coef(qr(x), y), qr.resid(qr(x), v)
  )
  for (trial in 1:25) {
    x <- random_matrix(sample(c(3, 6, 30), 1L), sample(2:9, 1L), named = TRUE)
    for (column in sample(ncol(x), sample(ncol(x) - 1L, 1L))) {
      sources <- x[, sample(ncol(x), 2L)]
      x[, column] <- sources %*% sample(0:2, 2L) + rnorm(nrow(x)) * pick_one(c(0, 1e-11, 1e-5))
    }
    expect_algebra(code, sides_for(x), tolerance = 1e-3)
  }
  design <- model.matrix(~ block + N * P * K, npk)
  expect_algebra(code[-1:-2], list(x = design, y = cbind(npk$yield), v = npk$yield))
  wide <- scale(random_matrix(8, 500))
  expect_algebra(code[1L], list(x = wide))
  aliased <- cbind(a = 1, b = rnorm(50), c = 0, d = rnorm(50))
  aliased[, "c"] <- 0.3 + 0.7 * aliased[, "b"]
  expect_identical(
    qr(as_gpu(aliased, "float"))[c("rank", "pivot")], qr(aliased)[c("rank", "pivot")]
  )
})

test_that("complex matrices and LAPACK = TRUE are fully pivoted", {
  set.seed(5)
  call <- quote(qr(x, LAPACK = TRUE))
  for (type in c("double", "complex")) {
    for (extents in list(c(7, 4), c(5, 5), c(3, 6), c(1, 1))) {
      data <- sides_for(random_array(extents, type = type, named = TRUE), type = type)
      expect_algebra(c(call, with_qr(call)), data)
    }
    expect_single(
      with_qr(call)[c(1, 4, 9, 12)], sides_for(random_matrix(8, 3, type = type), type = type)
    )
  }
  expect_algebra(quote(qr.coef(qr(x), v)), sides_for(random_matrix(4, 3, type = "complex")))
  expect_algebra(quote(qr(x)), list(x = matrix(c(NA, 1i, 1, 2), 2)), on_device = FALSE)
})

test_that("NIST's regression designs have the rank that R finds", {
  degrees <- c(Filip = 10, Longley = 1, Pontius = 2, `names<-`(rep(5, 5), paste0("Wampler", 1:5)))
  for (name in names(degrees)) {
    lines <- readLines(reference_file("data", "strd", paste0(name, ".dat")))
    data <- as.matrix(read.table(text = lines[-(1:60)]))
    x <- if (name == "Longley") cbind(1, data[, -1L]) else outer(data[, 2L], 0:degrees[[name]], "^")
    expect_identical(qr(as_gpu(x))[c("rank", "pivot")], qr(x)[c("rank", "pivot")])
  }
})

test_that("a tall matrix has R's decomposition, and an orthogonal Q at any condition", {
  set.seed(9)
  plain <- random_matrix(2100, 6, named = TRUE)
  code <- expression(qr(x), qr.coef(qr(x), y), qr.qty(qr(x), v), qr.resid(qr(x), y))
  for (x in list(plain, plain + 1.5, plain + 40, cbind(plain, none = 0))) {
    expect_algebra(code, sides_for(x))
    expect_lt(max(abs(crossprod(as_host(qr.Q(qr(as_gpu(x))))) - diag(ncol(x)))), 5e-14)
  }
  expect_algebra(quote(qr(x)), list(x = replace(plain, 2000, NA)))
})

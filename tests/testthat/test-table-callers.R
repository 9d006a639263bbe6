# Each test first shows, with no cuarray object, the behaviour of R that R/table-callers.R works
# around. If that part fails, R has changed, and the workaround should be looked at again.
with_methods <- function(methods, code) {
  table <- baseenv()[[".__S3MethodsTable__."]]
  list2env(methods, table)
  on.exit(rm(list = names(methods), envir = table))
  code
}

stranger <- function(values) {
  where <- new.env()
  class <- setClass("cuarrayStranger", slots = c(values = "ANY"), where = where)
  withr::defer(removeClass("cuarrayStranger", where = where), parent.frame())
  class(values = values)
}

test_that("base::rank() compares an object pair by pair, after `[` from its own frame", {
  callers <- list()
  subset <- function(x, i) {
    callers[[length(callers) + 1L]] <<- sys.function(sys.parent())
    structure(unclass(x)[i], class = "probe")
  }
  values <- c(3, 1, 4, 1, 5, 9, 2, 6)
  with_methods(list(`[.probe` = subset), base::rank(structure(values, class = "probe")))
  expect_identical(callers[[1L]], base::rank)
  expect_gt(length(callers), length(values))
  x <- as_gpu(values)
  expect_identical(counted("downloads", ranks <- base::rank(x)), 2)
  expect_identical(ranks, rank(values))
})

test_that("cbind() passes deparse.level to its method, or keeps it in the frame before", {
  method <- function(..., deparse.level = NULL) {
    c(deparse.level, sys.frame(sys.nframe() - 1L)$deparse.level)[[1L]]
  }
  probe <- structure(1, class = "probe")
  expect_equal(with_methods(list(cbind.probe = method), cbind(probe, deparse.level = 2)), 2)
  x <- as_gpu(1:2)
  code <- quote(colnames(cbind(x, x + 1L, x + x + x + x, deparse.level = 2)))
  expect_identical(eval(code), eval(code, list(x = 1:2)))
  expect_null(colnames(cbind(x, x, deparse.level = 0)))
})

test_that("replace() assigns to its argument as `*tmp*`, and so must not write to a buffer", {
  method <- function(x, ..., value) list(sys.function(sys.parent()), sys.call()[[2L]])
  seen <- with_methods(list(`[<-.probe` = method), replace(structure(1, class = "probe"), 1, 0))
  expect_identical(seen, list(base::replace, quote(`*tmp*`)))
  b <- gpu_buffer(c(1, 2))
  expect_identical(as.vector(replace(b, 1, 0)), c(0, 2))
  expect_identical(as.vector(b), c(1, 2))
})

test_that("R's own functions misread an integer64, so a buffer gives them doubles", {
  skip_if_not_installed("bit64")
  expect_false(identical(ifelse(TRUE, bit64::as.integer64(3), 0), 3))
  expect_identical(ifelse(c(TRUE, FALSE), gpu_buffer(c(3, 4), type = "int64"), 0), c(3, 0))
})

test_that("sprintf(), pmax() and marginSums() misread an S4 object, and are refused", {
  x <- stranger(c(1, 2))
  methods <- list(
    length.cuarrayStranger = function(x) 2L, as.double.cuarrayStranger = function(x, ...) x@values
  )
  expect_length(with_methods(methods, sprintf("%f", x)), 1L)
  expect_true(any(c("attributes<-", "mostattributes") %in% all.names(body(base::pmax))))
  expect_true("class" %in% all.names(body(base::marginSums)))
  b <- gpu_buffer(diag(2))
  for (code in expression(sprintf("%f", b), base::pmax(b, 0.5), marginSums(b, 1))) {
    expect_error(eval(code), "cannot read a gpuBuffer", class = "cuarray_argument_error")
  }
})

test_that("Matrix() makes one column of an S4 matrix that it does not know", {
  skip_if_not_installed("Matrix")
  m <- matrix(c(1, 0, 2, 3, 0, 4), 2)
  methods <- list(
    dim.cuarrayStranger = function(x) dim(x@values),
    as.vector.cuarrayStranger = function(x, mode) as.vector(x@values)
  )
  x <- stranger(m)
  expect_identical(dim(with_methods(methods, Matrix::Matrix(x))), c(6L, 1L))
  expect_identical(Matrix::Matrix(gpu_buffer(m)), Matrix::Matrix(m))
})

test_that("a conversion's method can tell which code asked for it", {
  method <- function(x, ...) list(.Generic, parent.frame())
  probe <- structure(1, class = "probe")
  seen <- with_methods(list(as.matrix.probe = method), as.matrix(probe))
  expect_identical(seen, list("as.matrix", environment()))
  withr::local_options(cuarray.fallback = "error")
  x <- as_gpu(diag(40))
  expect_identical(lapply(list(x), as.matrix), list(diag(40)))
  expect_error(stats::princomp(x), class = "cuarray_fallback_error")
})

test_that("a finalizer sees the gc() that ran it, and only the user's own counts", {
  requested <- function(collect) {
    reg.finalizer(new.env(), function(object) answer <<- cuarray:::is_requested_collection())
    answer <- NULL
    collect()
    answer
  }
  expect_true(requested(function() gc()))
  expect_false(requested(function() cuarray:::collect_garbage(TRUE)))
})

test_that("two operands' methods clash before R 4.3, unless ours stands aside", {
  methods <- list(
    `+.left` = function(e1, e2) "left", `+.right` = function(e1, e2) "right",
    chooseOpsMethod.left = function(...) TRUE
  )
  sum <- suppressWarnings(
    with_methods(methods, structure(1, class = "left") + structure(1, class = "right"))
  )
  expect_identical(is.character(sum), getRversion() >= "4.3.0")
  expect_identical(as.Date("2020-01-01") + as_gpu(1:2), as.Date("2020-01-01") + 1:2)
})

test_that("the native stack shows whether R or one of its packages took a pointer", {
  values <- seq(0.5, 2000)
  scope <- list2env(list(x = as_gpu(values)))
  # numericDeriv() writes through the pointer between its calls of R code.
  derivative <- attr(numericDeriv(quote(sum(x)), "x", scope), "gradient")
  expect_equal(as.vector(derivative), rep(1, 2000), tolerance = 1e-1)
  expect_identical(sum(scope$x), sum(values))
})

shaped <- list(
  x = c(a = 1, b = 4, c = 9), i = 1:3, l = c(TRUE, NA, FALSE), z = 1:3 * 1i,
  m = matrix(c(1, 2, 3, 4, 5, 7), 3), cube = array(1:8, c(2, 2, 2)), line = array(1:3, 3)
)

test_that("an array that is given another class behaves as that class", {
  money <- function(x) structure(x, class = c("usd", "money"))
  expect_like_base(
    expression(
      diff(ts(x)), ts(i, start = 1) + ts(1:3, start = 2), window(ts(m), 2), lag(ts(x)),
      inherits(money(x), "money"), deparse(unclass(i)), isS4(money(m)), diff(.Date(x)),
      format(.Date(i)), factor(structure(i, levels = letters[1:3], class = "factor")),
      `class<-`(x, NULL), as.table(m), .difftime(x, "mins") * 2
    ),
    shaped,
    on_device = FALSE
  )
})

test_that("S3 methods for the implicit classes find an array", {
  kind <- function(x) UseMethod("kind")
  for (class in c("matrix", "array", "integer", "numeric", "logical", "complex")) {
    assign(paste0("kind.", class), local({
      name <- class
      function(x) name
    }))
  }
  for (name in names(shaped)) {
    expect_like_base(
      expression(kind(v), inherits(v, "matrix"), inherits(v, "array"), is(v, "matrix")),
      list(v = shaped[[name]])
    )
  }
  expect_like_base(
    expression(
      kind(t(x)), kind(m[, 1]), kind(drop(m[, 1, drop = FALSE])), kind(`dim<-`(m, NULL)),
      kind(`dim<-`(i, c(1, 3))), kind(i / 2), kind(x > 1), kind(m %*% 1:2), kind(colSums(m))
    ),
    shaped
  )
  expect_like_base(
    expression(
      rapply(list(x, "a"), sqrt, "numeric", how = "replace"), rownames(poly(x, 2)),
      rownames(polym(x, degree = 2)), rep_len(x, 4), rep.int(x, 2), all.equal(c(1, 2, 3), i)
    ),
    shaped,
    on_device = FALSE,
    tolerance = 1e-14
  )
})

test_that("is.vector answers as for the plain form, and downloads nothing", {
  modes <- c("any", "numeric", "double", "integer", "logical", "list")
  for (plain in list(c(a = 1.5), 1:2000, NA, diag(2), array(1:2), structure(1, unit = "m"))) {
    x <- as_gpu(plain)
    expect_identical(counted("downloads", found <- sapply(modes, is.vector, x = x)), 0)
    expect_identical(found, sapply(modes, base::is.vector, x = plain))
  }
  x <- as_gpu(1:3)
  expect_false(is.vector(structure(x, class = c("tagged", class(x)))))
  expect_false(is.vector(gpu_buffer(diag(2))) || is.vector(qr(as_gpu(diag(2)))))
})

test_that("an array whose shape base R has changed behind its class is still right", {
  expect_like_base(
    expression(
      head(base::drop(m[, 1, drop = FALSE]), 2), unique(`attr<-`(m, "dim", NULL)),
      subset(base::drop(t(x)), x > 1), tail(structure(i, dim = c(3, 1)), 2),
      summary(base::drop(t(x))), as.data.frame(structure(i, dim = c(1, 3)))
    ),
    shaped,
    on_device = FALSE
  )
})

test_that("S4 methods and slots take an array for its plain form, unless they name gpuArray", {
  found <- in_new_process(bquote({
    setGeneric("kind", function(x) standardGeneric("kind"))
    for (class in c("matrix", "array", "integer", "numeric", "logical", "complex")) {
      setMethod("kind", class, as.function(c(formals(kind), class)))
    }
    arrays <- lapply(.(shaped), as_gpu)
    inherited <- list(lapply(arrays, kind), lapply(.(shaped), kind))
    setMethod("kind", "gpuArray", function(x) "own")
    holder <- setClass("holder", slots = c(m = "matrix", v = "numeric", own = "gpuArray"))
    held <- holder(m = arrays$m, v = arrays$x, own = arrays$cube)
    list(
      inherited = inherited, own = unique(vapply(arrays, kind, "")),
      is = all(vapply(arrays, is, NA, "gpuArray"), vapply(arrays, is, NA, "gpuOperand")),
      slots = list(is_gpu(held@m), as_host(held@v)), plain = as(arrays$m, "matrix"),
      refused = inherits(try(holder(m = arrays$x), silent = TRUE), "try-error")
    )
  }))
  expect_identical(found$inherited[[1L]], found$inherited[[2L]])
  expect_identical(
    found[-1L],
    list(own = "own", is = TRUE, slots = list(TRUE, shaped$x), plain = shaped$m, refused = TRUE)
  )
})

test_that("an operator beside a class with a method of its own gives that method's result", {
  day <- as.Date("2020-01-01")
  level <- factor(c(4, 9, 9))
  frame <- data.frame(p = 1:3, q = 4:6)
  minutes <- as.difftime(1:3, units = "mins")
  Ops.mine <- function(e1, e2) paste(.Generic, class(e1)[[1L]], class(e2)[[1L]]) # nolint
  mine <- structure(1, class = "mine")
  compiled <- compiler::cmpfun(function(a, b) list(a + b, b - a, a > b, b <= a))
  expect_like_base(
    expression(
      x + day, day - i, x > day, level == x, x != level, frame * x, x - frame, frame > x,
      l & frame, x * minutes, minutes / x, ts(1:3) + x, x * ts(1:3), x + table(1:3),
      as.POSIXct(day) + x, I(1:3) + x, compiled(i, day), compiled(x, ts(1:3))
    ),
    shaped,
    on_device = FALSE
  )
  x <- as_gpu(shaped$x)
  expect_identical(counted("downloads", x * x + 1 > x & x | !x), 0)
  expect_match(c(x + mine, mine > x), "^[+>] .*mine")
})

test_that("other packages' code takes an array for a matrix or a number", {
  for (package in c("reshape2", "kernlab", "vctrs", "dplyr")) {
    skip_if_not_installed(package)
  }
  keys <- function(k) dplyr::tibble(k = k)
  expect_like_base(
    expression(
      reshape2::melt(m), kernlab::kernelMatrix(kernlab::rbfdot(), m)@.Data, vctrs::vec_c(x, 3),
      vctrs::vec_c(TRUE, i, x), vctrs::vec_c(m, m), vctrs::vec_cast(i, double()),
      vctrs::vec_slice(m, 2), dplyr::bind_rows(keys(i), keys(0.5)), dplyr::if_else(x > 1, x, 0),
      dplyr::inner_join(data.frame(k = c(1, 2), v = 3:4), keys(i), by = "k"),
      dplyr::semi_join(keys(i), keys(c(1, 3)), by = "k")
    ),
    shaped,
    on_device = FALSE
  )
})

test_that("an array that has been given R's S4 flag still computes", {
  for (x in list(diag(2) + 1, c(1, 2, 3, 4), array(1:4, c(1, 2, 2)))) {
    flagged <- asS4(as_gpu(x))
    for (other in list(1:4, 2, x, as_gpu(x))) {
      expect_silent(
        found <- list(flagged * other, other - flagged, flagged > other, flagged & other)
      )
      other <- as_host(other)
      expect_identical(as_host(found), list(x * other, other - x, x > other, x & other))
    }
  }
})

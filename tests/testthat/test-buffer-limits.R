test_that("a value that does not fit is an error, and nothing is written", {
  misfits <- list(
    int8 = list(128, -129L, NA), uint8 = list(256L, -1, 0.5, NaN, 1i), int16 = list(32768),
    uint16 = list(65536), int32 = list(2^31, -2^31, NaN, Inf), uint32 = list(2^32, -1, NA),
    int64 = list(2^63, 0.5), uint64 = list(2^64, -1, NA), float = list(1e39, 1i), double = list(1i),
    cfloat = list(1e39i)
  )
  for (type in names(misfits)) {
    b <- gpu_buffer(1:3, type = type)
    for (value in misfits[[type]]) {
      expect_error(b[] <- c(7L, value, 7L), "does not fit", class = "cuarray_argument_error")
    }
    expect_identical(numbers_in(b), matrix(c(1, 2, 3)))
  }
  expect_error(gpu_buffer(c(1, 300), type = "uint8"), "value 300 .*\"uint8\".* 0 to 255")
  b <- gpu_buffer(100:102, type = "int8")
  expect_error(b[c(3, 1)] <- b[1:2] + 27, "value 128", class = "cuarray_argument_error")
  expect_error(gpu_fill(b, 1.5), "value 1.5", class = "cuarray_argument_error")
  expect_identical(as_host(b), matrix(100:102))
})

test_that("64-bit integers go in and out exactly", {
  skip_if_not_installed("bit64")
  text <- c("9223372036854775807", "9007199254740993", "0", "4294967296", "-1", NA)
  values <- bit64::as.integer64(text)
  b <- gpu_buffer(values, 2, 3, "int64")
  expect_s3_class(as_host(b), "integer64")
  expect_identical(list(dim(as_host(b)), c(as.character(b))), list(2:3, text))
  expect_identical(as.character(b[c(2, NA, 7, 5)]), text[c(2, NA, 7, 5)])
  expect_identical(c(as.character(b[2, ]), as.character(b[[1, 3]])), text[c(2, 4, 6, 5)])
  expect_output(print(b), "9007199254740993")
  b[c(6, 3)] <- values[1:2]
  b[, 2] <- gpu_view(b, 2, 1, 1)
  expect_identical(c(as.character(gpu_copy(b))), text[c(1, 2, 2, 2, 5, 1)])
  expect_error(b + 1, "would round", class = "cuarray_argument_error")
  expect_identical(as_host(gpu_buffer(values[3:6], type = "int64") * 2), matrix(c(0, 2^33, -2, NA)))

  unsigned <- gpu_buffer(values[1:4], type = "uint64")
  expect_identical(c(as.character(unsigned)), text[1:4])
  expect_output(print(unsigned), text[[1L]])
  expect_error(unsigned[1] <- values[5], "value -1", class = "cuarray_argument_error")
  expect_error(gpu_buffer(values), "exact up to", class = "cuarray_argument_error")
  unsigned[1] <- 2^63
  expect_error(as_host(unsigned), "2\\^63 or more", class = "cuarray_argument_error")
  expect_error(gpu_buffer(unsigned, type = "int64"), "not fit", class = "cuarray_argument_error")
  expect_identical(suppressWarnings(as.double(unsigned))[[1L]], 2^63)
})

test_that("64-bit integers stay exact beside an integer64 vector", {
  skip_if_not_installed("bit64")
  plain <- `dim<-`(bit64::as.integer64(c("9007199254740993", "5")), 2:1)
  b <- gpu_buffer(plain, type = "int64")
  code <- expression(b == b[1], b[1] - b, b + b[2], c(b, b[2]), max(b, b[2]), cbind(b, x = b[2]))
  for (each in code) {
    expect_identical(eval(each), eval(each, list(b = plain)), label = deparse1(each))
  }
})

test_that("64-bit integers serve as sizes, offsets and subscripts", {
  skip_if_not_installed("bit64")
  two <- bit64::as.integer64(gpu_buffer(2, type = "int64"))
  expect_identical(two, bit64::as.integer64(2))
  b <- gpu_buffer(1:9)
  view <- gpu_view(b, two, two, offset = two)
  view[two] <- 0
  view[two, two] <- -1
  expect_identical(gathergpu(b), c(1, 2, 3, 0, 5, -1, 7, 8, 9))
  expect_identical(c(as_host(b[two]), b[[two]]), c(2, 2))
  expect_identical(as_host(view[cbind(two, two)]), -1)
  expect_error(view[two * 3L] <- 0, "cannot grow", class = "cuarray_argument_error")
})

test_that("R's own functions read 64-bit integers as their values", {
  skip_if_not_installed("bit64")
  m <- matrix(c(3, 1, 4, 1, 5, 9))
  g <- c(1, 1, 2, 2, 3, 3)
  code <- expression(
    cut(b, 3), hist(b, plot = FALSE)$counts, summary(b), tapply(b, g, sum), ave(b, g),
    t.test(b)$p.value, lsfit(g, b)$coefficients, as.ts(b), embed(b, 2), as.matrix(b),
    mapply(`+`, b, g), b %*% b[1], crossprod(b, b[, 1]), tcrossprod(b, b[2:3, , drop = FALSE]),
    outer(b, b[1:2]), kronecker(b, b[1:2]), b %in% b[1:2], match(b[1:3], b), pmin(b, b[1]),
    pmax(b, b[1]), ifelse(b > 2, b, b[1]), atan2(b, b[1]), log(b, b[1]), round(b / 7, b[2]),
    signif(b / 7, b[2])
  )
  for (type in c("int64", "uint64")) {
    b <- gpu_buffer(m, type = type)
    for (each in code) {
      expect_equal(
        as_host(eval(each)), eval(each, list(b = m)), tolerance = 1e-12, label = deparse1(each)
      )
    }
    expect_true(all.equal(b, as_host(b)))
  }
  large <- gpu_buffer(bit64::as.integer64("9007199254740993"), type = "int64")
  expect_error(as.ts(large), "would round", class = "cuarray_argument_error")
  expect_warning(as.double(large), "lose precision")
})

test_that("arithmetic on 64-bit integers is exact, or is refused", {
  skip_if_not_installed("bit64")
  plain <- lapply(list(b = c("94906267", "3"), big = c("9007199254740993", "-5")), function(text) {
    `dim<-`(bit64::as.integer64(text), 2:1)
  })
  buffers <- lapply(plain, gpu_buffer, type = "int64")
  exact <- expression(
    b * b, (b + 1) * (b + 1), -b * b, t(b) * t(b), big + 1, big - big, -big, big %% 2, big %/% 2L,
    big > 9007199254740992, big == b, sum(b * b), b * 3 - 1, is.na(big)
  )
  for (code in exact) {
    digits <- function(x) trimws(format(c(as_host(x)), scientific = FALSE))
    expect_identical(digits(eval(code, buffers)), digits(eval(code, plain)), label = deparse1(code))
  }
  square <- gpu_kernel(function(x) x * x)
  refused <- expression(
    b^2, big * big, big / 2, big * 0.5, sum(big), sort(big), crossprod(b), prod(b, b), as_gpu(big),
    kronecker(b, b), cumprod(b * 1e4), multiplygpu(b, b),
    crossprod(b, c(94906267, -3002399838625096)), `[<-`(b, value = as_gpu(b)^2), square(b),
    `[<-`(as_gpu(0), 1, big[1])
  )
  for (code in refused) {
    expect_error(eval(code, buffers), class = "cuarray_argument_error", label = deparse1(code))
  }
  b <- buffers$b
  expect_identical(as_host(b * 0.5), matrix(c(47453133.5, 1.5)))
  b[] <- b * b
  expect_identical(c(as.character(b)), c("9007199515875289", "9"))
})

test_that("64-bit integers stay exact when they have been rearranged or selected", {
  skip_if_not_installed("bit64")
  plain <- matrix(2^52 + c(1, 3, 9, 7, 5, 11), 2)
  buffer <- gpu_buffer(plain, type = "int64")
  codes <- expression(
    c(x), c(x, 1), t(x), rev(x), sort(x), unique(c(x)), cbind(x, 1), rbind(x, x), pmax(x, 0),
    ifelse(x > 0, x, 0), drop(x), matrix(x, 3), array(x, 6), rep(x, 2), aperm(x), x[c(1, 3, 2)],
    x[x > 0], x[, 2:3], head(x, 1), diag(x), floor(x), cummax(x), apply(x, 1, max), sweep(x, 2, 0),
    outer(x, c(2^52, 0), pmax), x %*% diag(3), `dim<-`(x + 0L, NULL), `names<-`(x + 0L, 1:6),
    `[<-`(x + 0L, 1, 1), gpu_jit(function(x) x + 2L)(x)
  )
  for (code in codes) {
    expected <- as.character(bit64::as.integer64(c(eval(code, list(x = plain)))) * 3L)
    for (x in list(buffer, buffer + 0L)) {
      expect_identical(unname(as.character(c(eval(code) * 3L))), expected, label = deparse1(code))
    }
  }
  expect_error(colSums(t(buffer)), "would round", class = "cuarray_argument_error")
  expect_error(cumsum(gpu_sample(buffer)), "would round", class = "cuarray_argument_error")
  expect_error(apply(buffer, 1, function(r) sum(r)), "as_gpu", class = "cuarray_argument_error")
  expect_error(gpu_sapply(buffer, function(k) k * 3L), "as_gpu", class = "cuarray_argument_error")
  expect_equal(as_host(sqrt(buffer) * 1e9), sqrt(plain) * 1e9)
})

test_that("a 64-bit element beside an array is its value, and not its bits", {
  skip_if_not_installed("bit64")
  three <- gpu_buffer(1:4, type = "int64")[3]
  x <- as_gpu(c(0, 9))
  code <- expression(
    `[<-`(x, 1, n), `[[<-`(x, 1, n), c(x, n), max(x - 9, n), pmax(x, n), ifelse(x > 0, n, 1),
    dnorm(x, n), rep(x, n), sweep(t(x), 1, n), `diag<-`(outer(x, x), n)
  )
  for (each in code) {
    expect_identical(
      as_host(eval(each, list(n = three))), as_host(eval(each, list(n = 3))), label = deparse1(each)
    )
  }
})

test_that("host code reads arrays of every type", {
  for (x in special_values) {
    expect_identical(unclass(as_gpu(x)), x)
    expect_identical(.subset(as_gpu(x)[], seq_along(x)), x)
  }
  long <- as.double(1:2e5)
  total <- 0
  for (value in as_gpu(long) * 2) {
    total <- total + value
  }
  expect_identical(total, 2 * sum(long))
})

test_that("a few elements are read without fetching the array", {
  x <- gpu_seq(1, 1e8) * 2
  withr::local_options(cuarray.fallback = "error", max.print = 20)
  fetched <- counted("bytes_downloaded", {
    expect_identical(.subset2(x, 5e7), 1e8)
    expect_identical(if (x[1] > 0) "yes" else "no", "yes")
    expect_identical(as_host(head(x, 3)), c(2, 4, 6))
    expect_output(print(x), "omitted 99999980 entries")
    expect_output(str(x), "num \\[1:100000000\\] 2 4 6")
  })
  expect_lt(fetched, 1e5)
})

test_that("setting attributes moves no data", {
  x <- as_gpu(as.double(1:1000))
  expect_identical(
    counted(
      "uploads",
      expect_identical(
        counted("downloads", {
          y <- x
          dim(y) <- c(10, 100)
          z <- y
          rownames(z) <- letters[1:10]
          attr(z, "unit") <- "kg"
          total <- sum(z["c", ])
        }),
        0
      )
    ),
    0
  )
  expect_identical(total, sum(seq(3, 1000, by = 10)) + 0)
  expect_null(dim(x))
})

test_that("writes through a pointer taken earlier are seen", {
  for (size in c(3, 1100)) {
    scope <- list2env(list(theta = as_gpu(seq_len(size) / size)))
    gradient <- attr(numericDeriv(quote(sum(theta^2)), "theta", scope), "gradient")
    expect_equal(c(gradient), 2 * seq_len(size) / size, tolerance = 1e-2)
  }
  data <- list(x = 1:20 / 4, y = 2 * exp(-0.7 * 1:20 / 4) + sin(1:20) / 100, start = c(1, -1))
  expect_like_base(
    quote(coef(nls(y ~ p[1] * exp(p[2] * x), start = list(p = start)))), data, on_device = FALSE,
    tolerance = 1e-6
  )
})

test_that("R may write its results into a temporary", {
  x <- as_gpu(as.double(1:5000))
  changed <- unclass(x * 2) + 1
  expect_identical(as_host(as_gpu(changed) - x), 1:5000 + 1)
  copy <- unclass(x)
  copy[2L] <- 0
  expect_identical(c(sum(as_gpu(copy)), sum(x)), sum(1:5000) - c(2, 0))
})

test_that("one host reader does not slow later uses", {
  x <- as_gpu(runif(5000))
  besselI(x, 1)
  expect_identical(
    counted(
      "uploads",
      for (k in 1:5) {
        sum(x)
      }
    ),
    0
  )
  expect_identical(counted("downloads", besselI(x, 2)), 0)
})

test_that("a host vector that picked up the class is a valid array, and text is harmless", {
  for (x in list(structure(c(1, 2, 3), class = "gpuArray"), psignrank(as_gpu(c(1, 2, 3)), 4))) {
    plain <- as_host(x)
    expect_null(attributes(plain))
    expect_identical(
      as_host(list(x + 1, sum(x), x[2:3], t(x), crossprod(x), gpu_eval(x))),
      list(plain + 1, sum(plain), plain[2:3], t(plain), crossprod(plain), plain)
    )
  }
  text <- as_gpu(c(2, 1))
  storage.mode(text) <- "character"
  expect_false(is_gpu(text))
  expect_identical(
    as_host(list(
      text[1], rev(text), c(text, 1), text == "1", is.na(text), max(text), rep(text, 2), t(text),
      sort(text)
    )),
    list(
      "2", c("1", "2"), c("2", "1", "1"), c(FALSE, TRUE), c(FALSE, FALSE), "2",
      c("2", "1", "2", "1"), t(c("2", "1")), c("1", "2")
    )
  )
  expect_output(print(text), '"2" "1"')
})

test_that("the R interface holds under gctorture", {
  skip_on_cran()
  x <- as_gpu(matrix(c(1, 2, 3, 4, 5, 6), 2, dimnames = list(c("a", "b"), NULL)), "float")
  work <- function(x) {
    list(as_host(x[, 2:3] + 1), paste(unclass(x)), sum(x), as_host(unserialize(serialize(x, NULL))))
  }
  expected <- work(as_host(x))
  gctorture2(40)
  actual <- tryCatch(work(x), finally = gctorture(FALSE))
  expect_identical(actual, expected)
})

test_that("other packages' C code may read from threads, and write during or after their calls", {
  skip_on_cran()
  skip_if_not(file.exists(file.path(R.home("include"), "R.h")), "R's headers are absent")
  directory <- withr::local_tempdir()
  file.copy(test_path("reader.c"), directory)
  withr::with_dir(directory, tools::Rcmd("SHLIB reader.c", stdout = FALSE))
  reader <- dyn.load(file.path(directory, "reader.so"))
  expect_identical(.Call(reader$sum_on_threads, gpu_seq(1, 1e6) * 2), 1e6 * (1e6 + 1))

  for (size in c(3, 1e5)) {
    x <- as_gpu(numeric(size), "float")
    earlier <- x + 1
    seen <- .Call(reader$write_between_calls, x, quote(sum(x) + sum(x) + sum(x)), environment())
    expect_identical(c(seen, sum(x), sum(earlier)), c(0, 3, 6, 3, size))
    expect_identical(gpu_type(x), "double")

    kept <- as_gpu(numeric(size))
    besselI(kept, 1)
    .Call(reader$keep_pointer, kept)
    totals <- replicate(3, {
      total <- sum(kept)
      .Call(reader$add_to_kept)
      total
    })
    expect_identical(c(totals, sum(kept)), c(0, 1, 2, 3))
  }
})

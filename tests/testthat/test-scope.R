data <- scope_data()

test_that("frames, calls and promises are as they are without the scope", {
  expect_same_in_scope(
    expression(
      (function(a, b = 2, ...) {
        list(match.call(), sys.call(), substitute(a), missing(b), nargs(), a)
      })(x * 2, z = 1),
      (function(...) list(substitute(list(...)), ...names(), ..2))(x + 1, k = sum(x * x)),
      {
        inner <- function(m) list(identical(parent.frame(), home), sys.call(-1), crossprod(m))
        outer <- function(m) {
          home <<- environment()
          inner(m)
        }
        outer(x)
      },
      {
        f <- function(m) list(identical(sys.function(), f), body(sys.function()), sum(m * m))
        f(x)
      },
      (function(used, unused) sum(used))(x * x, stop("never forced")),
      (function(m) {
        on.exit(cat("left with", length(m), "\n"))
        m <- m %*% t(m)
        return(invisible(m))
      })(x),
      {
        total <- 0
        add <- function(m) total <<- total + sum(m^2)
        add(x)
        add(x * 2)
        total
      },
      {
        f <- function(m) v ~ m
        identical(environment(f(x))$m, x) && sum(x * x) > 0
      },
      v + {
        v[1] <- 100
        v
      },
      (function(m, i, j) m[i, j] * 2)(x + 1, , 1:2),
      sum(x * rnorm(length(x))) + runif(1)
    ),
    data
  )
})

test_that("visibility is kept", {
  expect_same_in_scope(
    expression(
      y <- x * 2, (y <- x * 2), invisible(x * 2), if (sum(x * x) < 0) 1, for (i in 1:2) y <- x * i,
      switch("c", a = sum(x * x)) %or% invisible(x + 1), x[x > 0] <- 0, diag(x) <- sum(x),
      switch(2, 1, invisible(x + 1)), (function() x + 1)()
    ),
    c(data, `%or%` = function(a, b) if (is.null(a)) b else a)
  )
})

test_that("errors, warnings and messages have R's own text and call", {
  expect_same_in_scope(
    expression(
      x %*% x, x + t(x), chol(-tcrossprod(x)), solve(tcrossprod(x) * 0), (x * 2)[61, ], x * 1:7,
      x + "a", if (sum(x * NA) > 0) 1, while (sum(x * NA) > 0) 1, for (i in sum) x, unknown(x),
      (function(a) sum(x) + unknown)(), (function(a) a)(x, 2), (function(a) a + x)(), "a" && x,
      (x + 1)$a, switch(x * 2), log(identity("a")), rep(x, -1), colSums(v),
      (function() (sum(x))(1))(),
      sum(x, ), cor(x, v[-1]), (function(m) stop("bad ", sum(m > 0)))(x), message(sum(x > 0)),
      tryCatch(warning("w", sum(x > 0)), warning = conditionMessage),
      x[[1000]], matrix(x, 7, 9), stopifnot(all(x > 0)), do.call("nothing", list(x))
    ),
    data,
    on_device = FALSE
  )
})

test_that("inside, moved data answers as plain data does", {
  expect_same_in_scope(
    expression({
      y <- x * 2
      u <- v + 1
      kind <- function(x) UseMethod("kind")
      kind.matrix <- function(x) "matrix" # nolint: object_name_linter.
      kind.numeric <- function(x) "numeric" # nolint: object_name_linter.
      list(
        class(y), is.object(y), is.vector(u), attributes(y), identical(y, x + x), kind(y), kind(u),
        is(y, "matrix"), inherits(u, "numeric"), is_gpu(y), rle(u > 1), capture.output(str(u)),
        unserialize(serialize(y, NULL))
      )
    }),
    data
  )
})

test_that("results keep nothing on the device, and open without cuarray", {
  withr::local_options(cuarray.min_size = 50)
  x <- data$x
  holder <- setClass("scopeHolder", slots = c(values = "matrix"), where = environment())
  gc()
  before <- gpu_stats()$bytes_live
  result <- with_gpu({
    assigned <- x + 1
    list(
      list(x * 2), list2env(list(a = x * 3), parent = baseenv()), holder(values = x * 4),
      structure(1, extra = x * 5)
    )
  })
  gc()
  expect_identical(gpu_stats()$bytes_live, before)
  found <- list(
    assigned, result[[1]][[1]], result[[2]]$a, result[[3]]@values, attr(result[[4]], "extra")
  )
  expect_identical(
    counted("downloads", expect_identical(found, c(list(x + 1), lapply(2:5, `*`, x)))), 0
  )
  expect_false(any(vapply(found, is_gpu, NA)))

  path <- withr::local_tempfile()
  make <- eval(str2lang("function(a, b) function() a + b"), globalenv())
  frame <- list2env(list(x = x, make = make), parent = globalenv())
  # The closure's arguments are still promises, and it is saved while the scope is open.
  eval(bquote(with_gpu(saveRDS(list(x * 2, make(x * 2, x - 1)), .(path), compress = FALSE))), frame)
  expect_length(grepRaw("cuarray", readBin(path, "raw", file.size(path))), 0L)
  script <- sprintf(
    "s <- readRDS('%s'); cat(sum(s[[2]]() - 1.5 * s[[1]]), loadedNamespaces())", path
  )
  output <- system2(
    file.path(R.home("bin"), "Rscript"), c("--vanilla", "-e", shQuote(script)), TRUE
  )
  expect_match(output, "^-240 ")
  expect_no_match(output, "cuarray")
})

test_that("the user's own arrays stay arrays", {
  withr::local_options(cuarray.min_size = 50, cuarray.fallback = "error")
  own <- as_gpu(data$x)
  result <- with_gpu(list(own * (data$x + 1), as_gpu(data$x * 2), besselI(abs(data$x * 2), 1)))
  expect_identical(vapply(result, is_gpu, NA), c(TRUE, TRUE, FALSE))
  expect_identical(as_host(result[1:2]), list(data$x * (data$x + 1), data$x * 2))
  expect_identical(counted("uploads", product <- with_gpu(base::crossprod(own))), 0)
  expect_equal(as_host(product), crossprod(data$x))
  expect_identical(counted("uploads", total <- with_gpu(sum(as.matrix(own) * 2))), 0)
  expect_equal(total, 2 * sum(data$x))
  expect_true(with_gpu(base::is.vector(as_gpu(1:3))))
})

test_that("an error leaves nothing behind", {
  withr::local_options(cuarray.min_size = 50)
  x <- data$x
  generic <- function(x, y) UseMethod("generic")
  generic.default <- function(x) x # nolint: object_name_linter.
  method <- generic.default
  expect_error(with_gpu(generic(y <- x * 2, 1)), "unused argument")
  expect_identical(generic.default, method, ignore_srcref = FALSE)
  expect_identical(counted("downloads", expect_identical(y, x * 2)), 0)
  expect_identical(counted("launches", x %*% t(x)), 0)
})

test_that("an interrupt leaves nothing behind", {
  found <- in_new_process(bquote({
    options(cuarray.min_size = 50)
    x <- .(data$x)
    stopped <- tryCatch(
      with_gpu({
        z <- x * 3
        tools::pskill(Sys.getpid(), tools::SIGINT)
        for (i in 1:1e9) NULL
      }),
      interrupt = function(interrupt) TRUE
    )
    before <- gpu_stats()
    agrees <- identical(z, x * 3) && is.matrix(x %*% t(x))
    list(stopped, agrees, before$launches > 0, identical(gpu_stats()[1:3], before[1:3]))
  }))
  expect_identical(found, list(TRUE, TRUE, TRUE, TRUE))
})

test_that("it is a promise like any other, also through a wrapper or nested", {
  withr::local_options(cuarray.min_size = 50)
  x <- data$x
  wrapper <- function(code) with_gpu(code)
  count <- 0
  expect_gt(counted("launches", wrapper(count <- count + 1 + 0 * sum(x * x))), 0)
  expect_identical(count, 1)
  early <- function() {
    with_gpu(return(x * 2))
    "not reached"
  }
  expect_identical(early(), x * 2)
  expect_identical(with_gpu(with_gpu(x * 2) + 1), x * 2 + 1)
})

test_that("small problems stay on the host, and start no back end", {
  started <- in_new_process(quote({
    with_gpu(summary(lm(mpg ~ wt, mtcars)))
    with_gpu(for (i in 1:1000) m <- matrix(0, 600, 600)[i])
    .Call(cuarray:::C_has_backend)
  }))
  expect_false(started)
  withr::local_options(cuarray.min_size = "many")
  expect_error(with_gpu(1), "cuarray.min_size", class = "cuarray_argument_error")
})

test_that("a small problem that repeats is left to R, but not one that has grown", {
  withr::local_options(cuarray.min_size = 1000)
  frame <- new.env(parent = globalenv())
  frame$path <- withr::local_tempfile()
  launches <- function(code) counted("launches", eval(call("with_gpu", code), frame))
  set_size <- function(power) {
    frame$power <- power
    frame$values <- sqrt(1:10^power)
    writeLines(sprintf("sum(sqrt(1:1e%d))", power), frame$path)
  }
  for (code in expression(sum(sqrt(1:10^power)), sum(values), source(path))) {
    set_size(1)
    expect_identical(sum(replicate(10, launches(code))), 0)
    set_size(4)
    expect_true(all(replicate(10, launches(code)) > 0), label = deparse(code))
  }
  # Only with_gpu()'s own frame tells whether it follows the code.
  is_followed <- quote(!is.null(sys.frames()[[sys.nframe() - 1L]]$outer))
  frame$probe <- eval(call("function", NULL, is_followed), asNamespace("testthat"))
  followed <- replicate(64, eval(quote(with_gpu(probe())), frame))
  expect_identical(which(followed), c(1:5, 9L, 17L, 33L))
})

test_that("what the device has no memory for runs on the host", {
  outcome <- in_new_process(
    quote({
      options(cuarray.min_size = 1000)
      x <- matrix(seq_len(1e5) / 1e5, 1000)
      code <- quote({
        a <- x * 2
        b <- a + 1
        list(sum(tcrossprod(b)), a, colSums(b), svd(b, 0, 0)$d[1:2])
      })
      list(all.equal(eval(call("with_gpu", code)), eval(code)), gpu_stats()$launches > 0)
    }),
    c(CUARRAY_MEMORY_LIMIT = "3e6")
  )
  expect_identical(outcome, list(TRUE, TRUE))
})

test_that("forked children see the scope's data", {
  skip_on_os("windows")
  code <- quote({
    y <- x %*% t(x)
    parallel::mclapply(1:2, function(k) c(sum(y * k), crossprod(y)[k]), mc.cores = 2L)
  })
  expect_same_in_scope(code, data)
  skip_if_not_installed("BiocParallel")
  withr::local_options(cuarray.min_size = 50)
  sums <- with_gpu({
    y <- data$x * 2
    BiocParallel::bplapply(1:2, function(k) sum(y * k), BPPARAM = BiocParallel::MulticoreParam(2L))
  })
  expect_equal(sums, list(2 * sum(data$x), 4 * sum(data$x)))
})

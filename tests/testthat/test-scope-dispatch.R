data <- scope_data()

test_that("it follows `::`, do.call(), eval() and functions that are passed on", {
  expect_same_in_scope(
    expression(
      base::crossprod(x), stats::cov.wt(x)$cov, do.call(crossprod, list(x)),
      do.call("%*%", list(t(x), x)), eval(quote(x * 2)), eval(parse(text = "y <- x; y * 2")),
      local(x * 2), with(frame, a * b), lapply(list(x, x), crossprod),
      Map(crossprod, list(x), list(v)),
      sapply(1:2, function(k) sum(x * k)), vapply(list(x), function(m) sum(m^2), 0),
      sapply(list(x, v), sum), Map(`*`, list(x), 2),
      Reduce(`+`, list(x, x, x)), replicate(2, sum(x * x)), apply(x, 2, function(v) sum(v^2)),
      suppressWarnings(try(x * 2)), outer(v, v, function(a, b) a - b), sweep(x, 2, 1:4, "/"),
      optimize(function(b) sum((v - b)^2), c(-1, 1), tol = 1e-3)$objective,
      optim(c(0, 0), function(b) sum((v - b[1] - b[2] * w)^2), control = list(maxit = 5))$value,
      nlminb(0, function(b) sum((v - b)^2))$objective
    ),
    data
  )
})

test_that("it follows a script, however much comes before its heavy step", {
  skip_if_not_installed("MASS")
  path <- withr::local_tempfile(fileext = ".R")
  writeLines(
    c(sprintf("a%d <- %d + 1", 1:300, 1:300), "library(MASS)", "m <- diag(12) + a1", "ginv(m)"),
    path
  )
  withr::defer(try(detach("package:MASS")))
  library(MASS)
  expect_same_in_scope(bquote(source(.(path), local = TRUE)$value))
})

test_that("it follows S3 methods, NextMethod() and S4 methods", {
  home <- new.env(parent = globalenv())
  evalq(envir = home, {
    squares <- function(x, ...) UseMethod("squares")
    by_second <- function(k, x) UseMethod("by_second", x)
    by_second.default <- function(k, x) crossprod(x) * k # nolint
    squares.inner <- function(x, ...) list(.Generic, sys.call(), crossprod(x$m)) # nolint
    squares.outer <- function(x, ...) c(NextMethod(), list(substitute(x))) # nolint
    setClass("scopeBase", slots = c(m = "matrix"), where = environment())
    setClass("scopeChild", contains = "scopeBase", where = environment())
    setGeneric("gram", function(x, y, ...) standardGeneric("gram"), where = environment())
    setMethod("gram", c("scopeBase", "missing"), where = environment(), function(x, y, k = 1) {
      crossprod(x@m) * k
    })
  })
  before <- as.list(environment(home$gram)$.AllMTable)
  expect_same_in_scope(
    expression(
      squares(structure(list(m = x), class = "inner")),
      squares(structure(list(m = x), class = c("outer", "other", "inner"))),
      by_second(2, x), gram(new("scopeBase", m = x), k = 2), gram(new("scopeChild", m = x))
    ),
    c(data, as.list(home))
  )
  expect_identical(
    as.list(environment(home$gram)$.AllMTable)[names(before)], before, ignore_srcref = FALSE
  )
})

test_that("it follows a package that library() attaches inside it", {
  skip_if_not_installed("MASS")
  outcome <- in_new_process(quote({
    options(cuarray.min_size = 50)
    x <- matrix(sin(1:240), 60) + diag(1, 60, 4)
    was_loaded <- isNamespaceLoaded("MASS")
    inverse <- with_gpu({
      library(MASS)
      before <- gpu_stats()$launches
      ginv(x)
    })
    c(!was_loaded, "package:MASS" %in% search(), gpu_stats()$launches > before,
      all.equal(inverse, ginv(x)))
  }))
  expect_identical(outcome, rep(TRUE, 4))
})

test_that("it follows default arguments, which still show their own code", {
  expect_same_in_scope(
    expression(
      (function(m, gram = crossprod(m)) gram)(x),
      {
        f <- function(m, s = sum(m * m), kind = c("one", "two"), unused = stop("not forced")) {
          list(
            missing(s), substitute(s), s, formals(), identical(sys.function(), f), match.arg(kind),
            match.call(), missing(s)
          )
        }
        f(x)
      },
      {
        g <- function(m, ...) UseMethod("g")
        g.default <- function(m, s = sum(m * m), ...) s # nolint: object_name_linter.
        g(x)
      }
    ),
    data
  )
})

test_that("it follows S3 methods of primitives", {
  home <- new.env(parent = globalenv())
  evalq(envir = home, {
    boxed <- function(m, class = "box") structure(list(m = m), class = class)
    bare <- function(x) if (is.list(x)) x$m else x
    Ops.box <- function(e1, e2) list(sys.call(), substitute(e1), get(.Generic)(bare(e1), bare(e2)))
    Ops.twin <- Ops.box
    Math.box <- function(x, ...) list(.Generic, get(.Generic)(x$m))
    Summary.box <- function(x, ..., na.rm) sum(x$m * x$m)
    `[.box` <- function(x, i, j) list(substitute(i), missing(j), nargs(), crossprod(x$m)[i, ])
    `[[.box` <- function(x, i) colSums(x$m)[[i]]
    Ops.crate <- function(e1, e2) list("crate", NextMethod())
  })
  expect_same_in_scope(
    expression(
      boxed(x) * 2, 2 / boxed(x), boxed(x) + boxed(x, "twin"), exp(boxed(x)), max(boxed(x)),
      boxed(x)[1 + 1, ], boxed(x)[[2]], boxed(x, c("crate", "box")) - 1
    ),
    c(data, as.list(home))
  )
})

test_that("it follows S4 methods of primitives and callNextMethod(), and leaves no copy behind", {
  home <- new.env(parent = globalenv())
  evalq(envir = home, {
    here <- environment()
    setClass("scopeTop", slots = c(m = "matrix"), where = here)
    setClass("scopeMiddle", contains = "scopeTop", where = here)
    setClass("scopeLeaf", contains = "scopeMiddle", where = here)
    setMethod("%*%", c("scopeTop", "ANY"), function(x, y) x@m %*% y, where = here)
    setMethod("%*%", c("scopeLeaf", "ANY"), function(x, y) callNextMethod()[1], where = here)
    setMethod("Arith", c("scopeTop", "numeric"), where = here, function(e1, e2) {
      get(.Generic)(e1@m, e2)
    })
    setMethod("[", "scopeTop", function(x, i, j, ...) crossprod(x@m)[i, ], where = here)
    setGeneric("spread", function(x, ...) standardGeneric("spread"), where = here)
    setMethod("spread", "scopeTop", function(x, k = 1, ...) sum(x@m * k), where = here)
    setMethod("spread", "scopeMiddle", function(x, ...) callNextMethod(x, k = 2) + 1, where = here)
    setMethod("spread", "scopeLeaf", function(x, ...) -callNextMethod(), where = here)
  })
  withr::defer({
    for (class in c("scopeTop", "scopeLeaf")) removeMethod("%*%", c(class, "ANY"), home)
    removeMethod("Arith", c("scopeTop", "numeric"), home)
    removeMethod("[", "scopeTop", home)
  })
  code <- expression(
    new("scopeMiddle", m = x) %*% 1:4, new("scopeLeaf", m = x) %*% 1:4, new("scopeLeaf", m = x) * 2,
    new("scopeTop", m = x)[1:2, ], spread(new("scopeLeaf", m = x)),
    spread(new("scopeMiddle", m = x))
  )
  # R fills its tables at the first call, which must be a followed one here.
  withr::local_options(cuarray.min_size = 50)
  for (each in code) {
    expect_gt(counted("launches", eval(call("with_gpu", each), data, home)), 0)
  }
  for (generic in list(home$spread, getGeneric("%*%"))) {
    kept <- Filter(function(f) is(f, "MethodWithNext"), as.list(environment(generic)$.AllMTable))
    expect_gt(length(kept), 0L)
    bytes <- serialize(lapply(kept, function(f) `environment<-`(f@.Data, baseenv())), NULL)
    expect_length(grepRaw("native symbol", bytes), 0L)
  }
  expect_same_in_scope(code, c(data, as.list(home)))
})

test_that("an error in the object of a generic is R's own", {
  home <- new.env(parent = globalenv())
  setGeneric("extent", function(x) standardGeneric("extent"), where = home)
  setMethod("extent", "ANY", function(x) 1, where = home)
  expect_same_in_scope(
    expression(
      predict(unknown), summary(stop("no object")), seq(unknown),
      tryCatch(extent(x + unknown), error = conditionMessage)
    ),
    c(data, extent = home$extent),
    on_device = FALSE
  )
})

test_that("compiled code that changes a closure in place is given the closure itself", {
  home <- new.env(parent = globalenv())
  setClass("scopeKernel", contains = "function", slots = c(a = "list", b = "list"), where = home)
  expect_same_in_scope(
    expression(new("scopeKernel", function() x, a = list(1), b = list(sum(x * x)))@b), data
  )
})

test_that("a user's own method or function of the same name comes first", {
  expect_same_in_scope(
    expression(
      {
        t.matrix <- function(x) sum(x) # nolint: object_name_linter.
        t(x * 2)
      },
      {
        crossprod <- function(x) dim(x + 1)[sum(x * x) > 0]
        crossprod(x * 2)
      },
      {
        Ops.probe <- function(e1, e2) list(.Generic, e1)
        x * 2 + structure(1, class = "probe")
      },
      {
        `[.probe` <- function(x, i) list(substitute(i), unclass(x))
        structure(x * 2, class = "probe")[not + evaluated]
      },
      {
        `$.probe` <- function(x, name) list(substitute(x), eval.parent(substitute(x)))
        object <- structure(x * 2, class = "probe")
        list(object$a, identity(object)$b)
      },
      unique.default(round(x * 2)), ts(v * 2) + 1, frame * sum(x * x)
    ),
    data
  )
})

test_that("loops give the same when R takes them over part of the way", {
  expect_same_in_scope(
    expression(
      {
        y <- v * 2
        for (i in 1:5000) y[i %% 60 + 1] <- y[i %% 60 + 1] + i
        list(y, i)
      },
      (function() {
        total <- sum(x * x)
        for (name in rep(letters, 200)) total <- total + nchar(name)
        for (part in as.list(5000:1)) if (part == 2) return(total + part)
      })(),
      {
        n <- sum(x > 0)
        while ((n <- n + 1) < 9000) if (n %% 2 == 0) next else if (n > 8000) break
        repeat if ((n <- n + 1) > 20000) break
        for (i in 1:3) tryCatch(if (i == 2) break, finally = n <- n + 1)
        n
      }
    ),
    data
  )
})

test_that("so do dots, callbacks and deep recursion", {
  expect_same_in_scope(
    expression(
      (function(...) {
        for (i in 1:3000) total <- c(i, ...)
        total
      })(sum(x * x)),
      sapply(seq_len(3000), function(i) if (i == 1) sum(x * x) else i),
      {
        depth <- function(n) if (n == 0) 0 else 1 + depth(n - 1)
        depth(400) + sum(x * x)
      }
    ),
    data
  )
})

test_that("a loop that the device gains by is followed to its end", {
  withr::local_options(cuarray.min_size = 1e4)
  m <- matrix(runif(4e4), 200)
  code <- quote({
    u <- rep(1, 200)
    for (i in 1:300) u <- drop(m %*% u) / sqrt(sum(u^2))
    u
  })
  before <- gpu_stats()
  expect_equal(eval(call("with_gpu", code), list(m = m), globalenv()), eval(code))
  expect_gte(gpu_stats()$launches - before$launches, 300)
  expect_lt(gpu_stats()$bytes_uploaded - before$bytes_uploaded, 3 * 8 * length(m))
})

data <- scope_data()

test_that("work stays on the device between operations, whichever operand is first", {
  expect_same_in_scope(
    expression(
      sum(exp(-x^2 / 2)), max(0, x * 2), sum(c(1, x * 2)), sum(c(NULL, v * 2)), pmax(0, x * 2),
      colMeans(scale(x * 2)), x %*% solve(crossprod(x), t(x * 2)), mean(ifelse(x > 0, x, -x)),
      cbind(1, v * 2, w), rbind(a = v * 2, v), x - rep(colMeans(x), each = 60), sort(v * 2),
      (x * 2)[order(v * 2), ], (x * 2)[x > 0], as.vector(x * 2) + 1, as.numeric(x > 0) * 2,
      as.matrix(v * 2) + 1, median(x * 2), apply(x * 2, 2, sd), diag(v * 2) + 1, dnorm(x * 2),
      {
        m <- matrix(0, 60, 3)
        for (j in 1:3) m[, j] <- v * j
        colSums(m)
      },
      {
        fit <- list(m = tcrossprod(x))
        fit$m[fit$m < 0] <- 0
        diag(fit$m)[1:2] <- 7
        colnames(fit$m) <- 1:60
        fit$m + 1
      }
    ),
    data,
    stays = TRUE
  )
})

test_that("R's statistics run there", {
  expect_same_in_scope(
    expression(
      lm(v ~ x, weights = w), glm(k ~ x, binomial)[c("coefficients", "deviance", "fitted.values")],
      abs(cmdscale(dist(x), 2)), princomp(x), lapply(La.svd(x * 2), abs), dist(x, "manhattan"),
      as.matrix(dist(x)), cancor(x[, 1:2], x[, 3:4])$cor, qr.resid(qr(x), v), cor(x, method = "s")
    ),
    data
  )
  expect_same_in_scope(expression(cmdscale(dist(x))^2, as.matrix(dist(x))), data, stays = TRUE)
})

test_that("large fits and decompositions download nothing large before their results", {
  set.seed(4)
  n <- 2e5
  large <- list(x = matrix(rnorm(n * 20), n), v = rnorm(n), w = runif(n), k = rbinom(n, 1, 0.4))
  expect_same_in_scope(
    expression(
      lm(v ~ x, weights = w)[c("coefficients", "residuals")],
      glm(k ~ x, binomial)[c("coefficients", "deviance", "fitted.values")],
      princomp(x), lapply(La.svd(x * 2), abs)
    ),
    large, stays = TRUE, min_size = 1000
  )
})

test_that("a primitive is mapped there, wherever the large array stands in the lists", {
  expect_same_in_scope(
    expression(
      lapply(list(1, x * 2), abs), sapply(list(NULL, x * 2), sum), Map(`*`, 2, list(1, x * 2))
    ),
    data, stays = TRUE
  )
})

test_that("an outer product of small operands is made there", {
  expect_same_in_scope(expression(v %*% t(w), matrix(v) %*% w), data, min_size = 1000)
})

test_that("numeric data frames go there too", {
  expect_same_in_scope(
    expression(
      cor(frame), colMeans(frame), rowSums(frame), scale(frame), prcomp(frame)$sdev, dist(frame),
      princomp(frame)$sdev, lm(a ~ ., frame)
    ),
    data
  )
})

test_that("a branch of ifelse() runs only if it is taken", {
  expect_same_in_scope(
    expression(
      ifelse(x > -99, x, stop("not taken")), ifelse(x > 0, "a", "b"), ifelse(x * NA, 1, 2)
    ),
    data
  )
})

test_that("other packages' functions give their own values", {
  skip_if_not_installed("MASS")
  expect_same_in_scope(
    expression(
      MASS::ginv(x), coef(MASS::rlm(x, v)), MASS::cov.trob(x)$cov, abs(MASS::lda(x, k)$scaling)
    ),
    data
  )
})

test_that("compiled code gets host data once", {
  withr::local_options(cuarray.min_size = 50)
  v <- data$v
  events <- gpu_profile(with_gpu({
    y <- v * 2
    smooth <- list(stats::runmed(y, 3), stats::runmed(y, 5))
  }))
  expect_identical(smooth, list(runmed(v * 2, 3), runmed(v * 2, 5)))
  expect_identical(sum(events$event == "download" & events$bytes == 480), 1L)
})

test_that("an operand is uploaded once, and again after it has changed", {
  withr::local_options(cuarray.min_size = 1000)
  m <- matrix(as.double(1:5000), 100)
  expect_identical(counted("uploads", with_gpu(c(sum(m), sum(m * 2), max(m)))), 1)
  sums <- with_gpu({
    before <- sum(m)
    m[17] <- 0
    c(before, sum(m))
  })
  expect_identical(diff(sums), -17)
  skip_if_not_installed("data.table")
  table <- data.table::data.table(a = as.double(1:5000))
  change <- function() data.table::set(table, 17L, "a", 0)
  sums <- with_gpu({
    before <- sum(table$a)
    change()
    c(before, sum(table$a))
  })
  expect_identical(diff(sums), -17)
})

# Functions that count as a package's own.
in_package <- function(code) {
  home <- new.env(parent = asNamespace("testthat"))
  eval(code, home)
  home
}

test_that("a package's closure is followed to the data that it has captured", {
  home <- in_package(quote({
    wrapped <- function(f) function(...) tryCatch(f(...), error = identity)
    each <- function(indices, f) lapply(indices, wrapped(f))
    totals <- function(m) each(1:2, function(k) sum(m * k))
  }))
  expect_same_in_scope(expression(totals(x)), c(data, totals = home$totals))
})

test_that("an upload outlasts R code that cannot write to it, however long", {
  withr::local_options(cuarray.min_size = 1e5)
  m <- matrix(runif(1e6), 1000)
  home <- in_package(bquote({
    long <- function(k) .(as.call(c(as.name("{"), rep(list(quote(k <- stats::dnorm(k))), 120))))
    fit <- function(m) {
      state <- structure(list(sums = numeric(5)), class = "progress")
      for (k in 1:5) {
        state$sums[k] <- sum(m * k) + long(k)
      }
      state
    }
  }))
  before <- gpu_stats()$bytes_uploaded
  expect_equal(with_gpu(home$fit(m)), home$fit(m))
  expect_identical((gpu_stats()$bytes_uploaded - before) %/% 8e6, 1)
})

test_that("but not a method, a default or a named function that does", {
  skip_if_not_installed("data.table")
  withr::local_options(cuarray.min_size = 1000)
  home <- in_package(quote({
    write <- function(...) data.table::set(table, 17L, "a", 0)
    generic <- function(k) UseMethod("generic")
    generic.default <- write # nolint: object_name_linter.
    by_default <- function(k = write()) k
    by_name <- function() do.call("write", list())
    `$.writer` <- write
    object <- structure(list(a = 1), class = "writer")
    by_field <- function() object$a
    difference <- function(change) {
      before <- sum(table$a)
      change()
      sum(table$a) - before
    }
  }))
  for (change in expression(generic(1), by_default(), by_name(), by_field())) {
    home$table <- data.table::data.table(a = as.double(1:5000))
    writer <- eval(call("function", NULL, change), home)
    expect_identical(with_gpu(home$difference(writer)), -17, label = deparse(change))
  }
})

test_that("real expression data give what limma and sva give", {
  for (package in c("limma", "Biobase", "ALL", "sva", "bladderbatch")) {
    skip_if_not_installed(package)
  }
  sets <- new.env()
  utils::data("ALL", package = "ALL", envir = sets)
  utils::data("bladderdata", package = "bladderbatch", envir = sets)
  expect_same_in_scope(
    expression(
      limma::eBayes(limma::lmFit(leukaemia, cbind(1, startsWith(as.character(leukaemia$BT), "B")))),
      sva::ComBat(Biobase::exprs(bladder), bladder$batch)
    ),
    list(leukaemia = sets$ALL, bladder = sets$bladderEset),
    min_size = 1e5,
    tolerance = 1e-8
  )
})

test_that("a class with no methods of its own is kept, and does not stop the work", {
  expect_same_in_scope(
    expression({
      m <- structure(tcrossprod(x), class = "plain", note = 1)
      m <- -m * -2
      diag(m) <- diag(m) + 1
      list(cov2cor(m), m > 0, m[1:30, ], diag(nrow = 9), matrix(nrow = 9, ncol = 9), abs(m))
    }),
    data
  )
})

test_that("the Cauchy functions that a link needs give R's values everywhere", {
  expect_same_in_scope(
    expression(dcauchy(x), pcauchy(x * 1e10), suppressWarnings(qcauchy(c(0, 1, NA, x)))), data
  )
})

test_that("a transform of values that are not finite is R's own", {
  for (odd in c(Inf, NaN, NA)) {
    expect_same_in_scope(
      expression(fft(v), mvfft(cbind(v, w)), convolve(v, w)),
      list(v = replace(data$v, 7, odd), w = data$w), tolerance = 0
    )
  }
  expect_same_in_scope(expression(fft(v), mvfft(x), convolve(v, w)), data, stays = TRUE)
})

test_that("one can divide by the last deviation of wide principal components", {
  expect_same_in_scope(quote(is.finite(1 / prcomp(t(x), rank. = 2)$sdev)), data, stays = TRUE)
})

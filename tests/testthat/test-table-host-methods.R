# Code that cuarray has no method for must still give R's values.

host_data <- function() {
  set.seed(31)
  m <- matrix(rnorm(500), 100, dimnames = list(NULL, letters[1:5]))
  list(x = rnorm(100), y = runif(100), m = m, s = crossprod(m))
}

expect_same_through_host <- function(calls, scope = parent.frame()) {
  withr::local_pdf(NULL)
  seeded <- lapply(calls, function(code) call("{", quote(set.seed(1)), code))
  expect_like_base(
    seeded, host_data(), on_device = FALSE, tolerance = 1e-9, absolute = TRUE, scope = scope
  )
}

test_that("the reference list of ordinary calls gives R's results", {
  skip_if_not_installed("MASS")
  withr::local_package("MASS")
  lines <- readLines(reference_file("cases", "calls.txt"))
  expect_same_through_host(lapply(lines, function(line) str2lang(paste("{", line, "}"))))
})

test_that("generics with methods for matrices or numbers reach them", {
  expect_same_through_host(expression(
    unique(round(m)), duplicated(round(m)), anyDuplicated(round(m)), isSymmetric(s), determinant(s),
    det(s), summary(m), summary(x > 0), subset(m, x > 0, c(a, c)), subset(x, y > 0.5),
    as.data.frame(m), as.data.frame(x), data.frame(x, m), boxplot(m)$stats, diff(m, 2),
    all.equal(x, x + 1e-12), all.equal(m, t(m)), match(x, rev(x)), x %in% x[1:3],
    merge(data.frame(k = round(x)), data.frame(k = 0:1 + 0)),
    as.Date(round(y * 9), origin = "2020-01-01"), as.raster(abs(s) / max(s)),
    relist(x[1:4], list(a = 1, b = 1:3)), tail(m, 3), head(m, c(2, -1)), solve(s, x[1:5]),
    qr.coef(qr(m), y), rowsum(m, x > 0), split(x, y > 0.5), aggregate(x, list(y > 0.5), mean),
    na.omit(log(m + 3)), format(m, digits = 3), toString(round(x)), seq(x[1], 5),
    hist(x, plot = FALSE)$xname, as.table(s), hist(x * 2, plot = FALSE)$xname,
    dimnames(by(x, gl(2, 50), sum)), barplot(y), diffinv(x), as.hexmode(as.integer(y * 9)),
    .Date(x), as.list(x), unlist(list(x, y)), quantile(x), median(m), cut(x, 3),
    sort(x, decreasing = TRUE), order(x > 0, y), rank(x), I(x), as.dist(s) |> c(), ts(m), as.ts(x)
  ))
})

test_that("modelling and other base code give R's values", {
  expect_same_through_host(expression(
    coef(summary(lm(y ~ x + m))), predict(lm(y ~ x), data.frame(x = 1:2)),
    coef(glm(I(y > 0.5) ~ x, family = binomial)), anova(lm(y ~ poly(x, 2)))$F,
    cor.test(x, y)$p.value, ks.test(x, y)$p.value, chisq.test(abs(round(s)))$statistic,
    shapiro.test(x)$p.value, prcomp(m, scale. = TRUE)$sdev, princomp(m)$sdev,
    cancor(m[, 1:2], m[, 3:5])$cor, cov.wt(m, y)$cov, cov2cor(s),
    mahalanobis(m, colMeans(m), cov(m)), cutree(hclust(dist(m)), 3), fitted(loess(y ~ x)),
    spline(x, y)$y, runmed(x, 5), ave(x, y > 0.5), tapply(x, y > 0.5, sd), table(x > 0, y > 0.5),
    factor(round(x)), apply(m, 1, range), mapply(max, x, y), vapply(x, abs, 0),
    Reduce(`+`, x, accumulate = TRUE) |> unlist(), which(m > 1, arr.ind = TRUE),
    kronecker(s, diag(2)), chol2inv(chol(s)), norm(m, "2"), rcond(s), polyroot(x[1:4]),
    append(x, 1:2, 5), replace(x, 2, NA), setdiff(round(x), 0), prop.table(abs(s), 1),
    marginSums(s, 2), zapsmall(s), jitter(x), trimws(format(x)), formatC(x), nchar(round(x, 1)),
    strtoi(round(x) + 5), bitwAnd(as.integer(y * 9), 3L), choose(9, round(y * 9)), rnorm(5, x),
    mad(x), weighted.mean(x, y), complete.cases(m), row(s) + col(s), s[upper.tri(s)],
    `storage.mode<-`(m, "integer"), `length<-`(x, 3), `mode<-`(x, "character"),
    complex(real = x, imaginary = y), nlm(function(p) sum((x - p)^2), 0)$estimate,
    optimize(function(p) sum(abs(x - p)^1.5), c(-1, 1))$minimum,
    integrate(function(t) t * x[1], 0, 1)$value, base::outer(x[1:3], y[1:2], "+"),
    base::sweep(m, 2, x[1:5]), base::colSums(m), base::diag(s), base::ifelse(x > 0, x, y),
    stats::cor(m), stats::sd(x), ifelse(1:100 > 50, x, y), c(0, x), max(0, x),
    `[<-`(1:100, x > 0, value = y[1]), asplit(s, 1), data.matrix(data.frame(x, y))
  ))
})

test_that("rank tests do not compare elements one launch at a time", {
  data <- host_data()
  expect_lt(counted("launches", result <- wilcox.test(as_gpu(data$x), as_gpu(data$y))), 50)
  expect_identical(result$p.value, wilcox.test(data$x, data$y)$p.value)
})

test_that("the few functions that insist on is.vector() give an error, not a wrong value", {
  x <- as_gpu(c(1, 1, 2, 3, 5))
  for (code in expression(rle(x), embed(x, 2), toeplitz(x), stack(list(a = x)))) {
    expect_error(eval(code), "vector")
  }
})

test_that("cuarray changes no result for plain data, whenever Matrix and MASS are attached", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("MASS")
  plain <- quote({
    m <- matrix(c(2, 1, 1, 3), 2, dimnames = list(c("a", "b"), c("a", "b")))
    sparse <- Matrix::sparseMatrix(1:2, 1:2, x = c(2, 3))
    local_function <- function(a, b) a - b
    c(
      lapply(list(m, sparse), function(x) {
        lapply(
          list(
            x %*% x, crossprod(x), tcrossprod(x, m), colSums(x), rowMeans(x), diag(x),
            `diag<-`(x, 1), drop(x), t(x), solve(x), x + 1, pmax(x, 2)
          ),
          as.matrix
        )
      }),
      list(
        ginv(m), diag(2), diag(nrow = 2), diag(3, 2, 1), outer(1:2, 1:2, "local_function"),
        sweep(m, 1, 1:2, "local_function"), 1:2 %o% 1:2, cor(m), var(1:3), sd(1:3),
        ifelse(TRUE, 1, stop()), pmin(1:3, 2), which.max(m), atan2(1, 2),
        rank(c(2, 2), ties.method = "min"), I(1), cov(m, method = "k")
      )
    )
  })
  attached <- function(...) {
    in_new_process(
      attach = FALSE,
      bquote({
        said <- lapply(.(c(...)), function(package) {
          capture.output(library(package, character.only = TRUE), type = "message")
        })
        list(.(plain), grep("cuarray", unlist(said), value = TRUE))
      })
    )
  }
  expected <- attached("Matrix", "MASS")
  expect_identical(attached("cuarray", "Matrix", "MASS"), expected)
  expect_identical(attached("Matrix", "MASS", "cuarray"), expected)
})

test_that("arrays work beside a Matrix package that was loaded while no package was attached", {
  skip_if_not_installed("Matrix")
  code <- quote({
    lapply(c("cuarray", "Matrix"), loadNamespace)
    library(methods)
    x <- cuarray::as_gpu(matrix(1, 2, 2))
    as.matrix(Matrix::solve(Matrix::Diagonal(x = c(2, 4)), x))[, 1L]
  })
  solution <- in_new_process(code, c(R_DEFAULT_PACKAGES = "NULL"), attach = FALSE)
  expect_identical(solution, c(0.5, 0.25))
})

test_that("arrays work beside the Matrix package, attached before or after", {
  skip_if_not_installed("Matrix")
  for (packages in list(c("Matrix", "cuarray"), c("cuarray", "Matrix"))) {
    result <- in_new_process(
      attach = FALSE,
      bquote({
        for (package in .(packages)) {
          library(package, character.only = TRUE)
        }
        m <- matrix(c(4, 1, 0, 2, 5, 1, 0, 1, 3), 3)
        mixed <- expression(
          a %*% g, g %*% a, crossprod(a, g), tcrossprod(g, a), a + g, g * a, a > g, solve(a, g),
          kronecker(a, g), cbind(a, g), rbind(g, a), Matrix(g), as(g, "CsparseMatrix"),
          as(g, "dgCMatrix"), tril(g), symmpart(g), expm(g), band(g, 0, 1)
        )
        own <- expression(
          g %*% g, crossprod(g), colSums(g), rowMeans(g), diag(g), `diag<-`(g, 0), t(g), drop(g),
          mean(g), head(g, 1)
        )
        run <- function(code, a, g) lapply(code, function(each) as.matrix(as_host(eval(each))))
        others <- list(Matrix(m, sparse = TRUE), Matrix(m, sparse = FALSE), Diagonal(3, 2))
        list(
          lapply(others, function(a) run(c(mixed, own), a, as_gpu(m))),
          lapply(others, function(a) run(c(mixed, own), a, m)),
          sum(gpu_profile(lapply(own, eval, list(g = as_gpu(m)), globalenv()))$event == "download")
        )
      })
    )
    expect_equal(result[[1L]], result[[2L]], tolerance = 1e-14)
    expect_identical(result[[3L]], 0L)
  }
})

test_that("an error in an argument of a generic keeps its class", {
  x <- as_gpu(matrix(1:6, 2))
  mine <- errorCondition("mine", class = "my_error")
  attached <- function(name) get(name, "package:cuarray")
  for (name in c("colSums", "cor", "sd", "diag", "outer", "ifelse", "which.max")) {
    expect_error(attached(name)(x + t(x)), "^non-conformable", class = "cuarray_shape_error")
    expect_error(attached(name)(stop(mine)), "^mine$", class = "my_error")
  }
  expect_error(attached("cor")(1:3, as_gpu("a")), class = "cuarray_argument_error")
})

# A script's `result`. The definitions stand in for cuarray's functions of the same names.
example_result <- function(name, ...) {
  scope <- list2env(list(...), parent = globalenv())
  capture.output(sys.source(system.file("examples", name, package = "cuarray"), scope))
  as_host(scope$result)
}

for (name in c(
  "kinship.R", "missing-correlations.R", "clustering.R", "pca.R", "regression.R",
  "gaussian-process.R", "monte-carlo.R", "factorisation.R"
)) {
  test_that(paste(name, "stays on the device, and gives base R's result"), {
    expected <- example_result(
      name, as_gpu = function(x) if (is.data.frame(x)) as.matrix(x) else x,
      gpu_rnorm = function(...) as_host(gpu_rnorm(...)),
      gpu_rgamma = function(...) as_host(gpu_rgamma(...))
    )
    withr::local_options(cuarray.fallback = "error")
    expect_gt(counted("launches", actual <- example_result(name)), 0)
    expect_null(difference(actual, expected, 1e-8))
  })
}

# An analysis gives plain R's result, and downloads no more than that.
expect_analysis <- function(name, packages, ...) {
  for (package in c("MatrixGenerics", packages)) {
    skip_if_not_installed(package)
  }
  expected <- example_result(name, ...)
  withr::local_options(cuarray.fallback = "error")
  bytes <- counted("bytes_downloaded", actual <- example_result(name))
  expect_null(difference(actual, expected, 1e-8))
  expect_lte(bytes, 1.5 * 8 * sum(lengths(actual)))
  actual
}

test_that("differential expression is that of plain R, and of limma", {
  found <- expect_analysis("differential-expression.R", c("ALL", "limma"), as_gpu = identity)
  utils::data("ALL", package = "ALL", envir = environment())
  design <- cbind(1, startsWith(as.character(ALL$BT), "T"))
  fit <- limma::eBayes(limma::lmFit(limma::normalizeQuantiles(Biobase::exprs(ALL)), design))
  expect_equal(found$t, fit$t[, 2L], tolerance = 1e-7)
  expect_equal(found$fdr, stats::p.adjust(fit$p.value[, 2L], "BH"), tolerance = 1e-7)
})

test_that("the single-cell analysis is that of plain R", {
  expect_analysis(
    "single-cell.R", c("HSMMSingleCell", "Matrix"), as_gpu = as.matrix,
    `%*%` = function(x, y) as.matrix(base::`%*%`(x, y)),
    gpu_svds = function(x, k, ...) {
      parts <- svd(scale(x, scale = FALSE), k, 0L)
      list(d = parts$d[seq_len(k)], u = parts$u)
    },
    gpu_knn = function(x, k) {
      list(index = unname(t(apply(as.matrix(dist(x)), 1L, order)[seq_len(k), ])))
    }
  )
})

test_that("the network's modules are those of plain R", {
  found <- expect_analysis("network-modules.R", "ALL", as_gpu = identity)
  expect_gt(sum(tabulate(found$modules) >= 20L), 2L)
})

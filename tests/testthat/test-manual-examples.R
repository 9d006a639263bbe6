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

# Other people's code: the examples of some help pages, with even small matrices on the device.
pages <- list(
  base = c(
    "apply", "backsolve", "chol", "chol2inv", "colSums", "crossprod", "det", "diag", "ifelse",
    "kronecker", "matmult", "norm", "outer", "rep", "rowsum", "scale", "sweep"
  ),
  stats = c(
    "cancor", "cor", "cov.wt", "dist", "ecdf", "kernapply", "lm", "lmfit", "mad", "mahalanobis",
    "median", "poly", "quantile", "weighted.mean"
  ),
  MASS = c("cov.trob", "ginv", "lm.ridge", "rlm")
)

# The value of each statement.
example_values <- function(code, wrap) {
  frame <- new.env(parent = globalenv())
  set.seed(1)
  capture.output(values <- suppressWarnings(lapply(code, function(line) eval(wrap(line), frame))))
  Filter(Negate(is.function), values)
}

for (package in names(pages)) {
  test_that(paste("examples of", package, "give their own values"), {
    skip_if_not_installed(package)
    skip_if_not(file.exists(system.file("help", "AnIndex", package = package)), "no help pages")
    if (package == "MASS") {
      withr::local_package(package)
    }
    withr::local_options(cuarray.min_size = 16, show.error.messages = FALSE)
    withr::local_pdf(NULL)
    all <- tools::Rd_db(package)
    before <- gpu_stats()$launches
    for (page in pages[[package]]) {
      path <- withr::local_tempfile()
      tools::Rd2ex(all[[paste0(page, ".Rd")]], path, commentDonttest = TRUE)
      code <- if (file.exists(path)) parse(path, keep.source = FALSE)
      expect_equal(
        example_values(code, function(line) call("with_gpu", line)), example_values(code, identity),
        tolerance = 1e-6, ignore_formula_env = TRUE, ignore_function_env = TRUE, label = page
      )
    }
    expect_gt(gpu_stats()$launches, before)
  })
}

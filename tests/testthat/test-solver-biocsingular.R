skip_if_not_installed("BiocSingular")

expect_same_components <- function(x, plain, ...) {
  launches <- counted("launches", {
    actual <- BiocSingular::runPCA(x, 3, ..., BSPARAM = gpu_svd_param(tol = 1e-12))
  })
  expected <- BiocSingular::runPCA(plain, 3, ..., BSPARAM = BiocSingular::ExactParam())
  expect_equal(lapply(actual, abs), lapply(expected, abs), tolerance = 1e-8)
  expect_gt(launches, 0)
}

test_that("runPCA() gives the exact components of dense, sparse and HDF5 data", {
  set.seed(1)
  s <- random_sparse(120, 30, named = TRUE)
  x <- as.matrix(s)
  forms <- list(x, s, as_gpu(x), as_gpu(s), gpu_blocks(x, 50), DelayedArray::DelayedArray(s))
  if (requireNamespace("HDF5Array", quietly = TRUE)) {
    file <- withr::local_tempfile()
    forms <- c(forms, HDF5Array::writeHDF5Array(x, file, "x", with.dimnames = TRUE))
  }
  for (form in forms) {
    expect_same_components(form, x)
    expect_same_components(form, x, scale = TRUE)
  }
  expect_same_components(s, x, center = FALSE, get.pcs = FALSE)
  expect_same_components(t(x), t(x), center = 1:120 / 200)
  with_little_memory <- cuarray:::svd_operand
  environment(with_little_memory) <- list2env(
    list(memory_limit = function() 1e4), parent = asNamespace("cuarray")
  )
  for (form in forms[c(1L, 2L, 6L)]) {
    blocks <- with_little_memory(form)
    expect_s4_class(blocks, "gpuBlocks")
    expect_same_components(blocks, `rownames<-`(x, rownames(blocks)))
  }
})

test_that("runSVD() gives as many values and vectors as it is asked for", {
  x <- as.matrix(USArrests)
  both <- function(...) {
    lapply(list(gpu_svd_param(), BiocSingular::ExactParam()), function(method) {
      lapply(BiocSingular::runSVD(x, ..., BSPARAM = method), abs)
    })
  }
  for (pair in list(both(k = 1, nu = 3, nv = 0), both(k = 4), both(k = 0))) {
    expect_equal(pair[[1L]], pair[[2L]], tolerance = 1e-7)
  }
  expect_warning(BiocSingular::runSVD(x, 9, BSPARAM = gpu_svd_param()), "more singular")
  expect_error(gpu_svd_param(tol = -1), "tol", class = "cuarray_argument_error")
})

skip_on_cran()
skip_if_not_installed("bit64")

# A client that is already installed serves a machine with a GPU and no compiler.
install_client <- function() {
  skip_if(system.file(package = "RcppEigen") == "", "RcppEigen is not installed")
  place <- tempfile()
  dir.create(file.path(place, "library"), recursive = TRUE)
  file.copy(test_path("client"), place, recursive = TRUE)
  writeLines(c("CXXFLAGS = -O0", "CXX14FLAGS = -O0", "CXX17FLAGS = -O0"), file.path(place, "flags"))
  toolkit <- if (gpu_info()$backend == "cuda") Sys.getenv("CUDA_HOME", "/usr/local/cuda") else ""
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "", CLIENT_CUDA = toolkit,
    R_MAKEVARS_USER = file.path(place, "flags")
  )
  paths <- shQuote(file.path(place, c("library", "client")))
  output <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), c("CMD INSTALL --no-test-load -l", paths), TRUE, TRUE
  ))
  if (!is.null(attr(output, "status"))) {
    stop("the client did not build:\n", paste(tail(output, 40L), collapse = "\n"))
  }
  file.path(place, "library")
}

client_name <- read.dcf(test_path("client", "DESCRIPTION"), "Package")[[1L]]
installed <- system.file(package = client_name) != ""
client <- loadNamespace(client_name, if (!installed) install_client())$run

test_that("the code that Rcpp generates for a client includes the header, after Eigen", {
  place <- withr::local_tempdir()
  file.copy(test_path("client", c("DESCRIPTION", "NAMESPACE")), place)
  dir.create(file.path(place, "src"))
  writeLines(
    c("// [[Rcpp::export]]", "void clear(cuarray::Matrix<float> m) { m.zero(); }"),
    file.path(place, "src", "clear.cpp")
  )
  Rcpp::compileAttributes(place)
  includes <- grep("^#include", readLines(file.path(place, "src", "RcppExports.cpp")), value = TRUE)
  expect_identical(includes[[length(includes)]], "#include <cuarray.h>")
})

test_that("a matrix of each type has views, fills, elements and host copies", {
  first <- matrix(7:18, 3) + 0
  last <- matrix(c(9, 9, 3, 3, 3, 3, 3, 24, 3, 3, 3, 3), 3)
  results <- client("every_type")
  for (k in seq_along(all_buffer_types)) {
    buffers <- results[[k]][-6L]
    expect_identical(unique(vapply(buffers, gpu_type, "")), all_buffer_types[[k]])
    expect_identical(
      lapply(buffers, numbers_in),
      list(matrix(c(0:6, last, 19:24), 5), last, first, 0 * first, matrix(last, 4), matrix(0, 2))
    )
    expect_identical(results[[k]][[6L]], as_host(buffers[[2L]]))
  }
  expect_identical(
    as.character(client("largest_int64")), c("9223372036854775807", "-9223372036854775807")
  )
})

test_that("Eigen's matrices, rows and columns go both ways, from any R data", {
  m <- matrix(0:11, 3)
  expected <- list(tcrossprod(m), m[1, , drop = FALSE] + 0, m[, 2, drop = FALSE] + 0)
  for (x in list(m, as_gpu(m), gpu_buffer(m), gpu_view(gpu_buffer(-2:20), 3, 4, 2))) {
    expect_identical(as_host(client("through_eigen", x)), expected)
  }
})

test_that("a buffer is shared, and an array keeps its values", {
  b <- gpu_buffer(1:4, 2, 2, "uint8")
  earlier <- b + 0L
  expect_identical(client("set_element", b, 1L, 0L), b)
  expect_identical(as_host(b), matrix(c(1L, 200L, 3L, 4L), 2))
  expect_identical(as_host(client("set_element", earlier, 0L, 1L)), matrix(c(1:2, 200L, 4L), 2))
  expect_identical(as_host(earlier), matrix(1:4, 2))
})

test_that("errors keep their classes, and unwind the client's stack", {
  b <- gpu_buffer(1:4, 2, 2, "uint8")
  before <- client("times_unwound")
  expect_error(client("set_element", b, 2L, 0L), "out of bounds", class = "cuarray_shape_error")
  expect_error(
    client("set_element", gpu_buffer(1), 0L, 0L), "\"uint8\" is needed",
    class = "cuarray_argument_error"
  )
  expect_error(client("set_element", 300, 0L, 0L), "300", class = "cuarray_argument_error")
  expect_error(client("set_element", "a", 0L, 0L), "character", class = "cuarray_argument_error")
  expect_identical(client("times_unwound") - before, 4L)
  expect_identical(as_host(b), matrix(1:4, 2))
})

test_that("a client runs its own kernel on the pointers, and earlier results keep their values", {
  weights <- rep_len(0:6, 1003)
  whole <- gpu_buffer(0.5, 1005, 1)
  earlier <- whole * 2
  ran_on <- client(
    "add_offsets", gpu_view(gpu_buffer(weights, type = "uint8"), 1000, 1, 3),
    gpu_view(whole, 1000, 1, 5)
  )
  expect_identical(ran_on, gpu_info()$backend)
  expect_identical(gathergpu(whole), 0.5 + c(numeric(5), weights[-(1:3)] * 0:999))
  expect_identical(gathergpu(earlier), rep(1, 1005))
})

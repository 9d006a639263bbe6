# The R code checks types first, so these call the engine's routines directly.

test_that("a routine refuses a type that it has no form for", {
  z <- as_gpu(c(1i, 2, 3))
  expect_error(
    .Call(cuarray:::C_scan_values, z, "cummax", 3, NULL), "cannot take the type 'complex'",
    class = "cuarray_internal_error"
  )
  expect_error(
    .Call(cuarray:::C_sum_groups, z, as_gpu(1:3), as_gpu(c(TRUE, FALSE, TRUE)), FALSE),
    "cannot take the type 'complex'", class = "cuarray_internal_error"
  )
  expect_identical(as_host(cumsum(z)), cumsum(c(1i, 2, 3)))
})

test_that("sparse kernels are not compiled for integers as if they were doubles", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  expect_error(
    .Call(cuarray:::C_cross_compile_passes, "integer", 90L), "cannot take the type 'integer'",
    class = "cuarray_internal_error"
  )
})

test_that("complex input finds its reduction in the table, or is refused", {
  z <- c(1 + 2i, -3i, 4)
  reduce <- function(x, name) .Call(cuarray:::C_reduce_to_number, as_gpu(x), name, FALSE)
  for (name in c("sum", "mean", "prod")) {
    expect_equal(reduce(z, name), get(name, baseenv())(z), tolerance = 1e-15)
  }
  expect_error(
    reduce(z, "max"), "invalid 'type' (complex) of argument to max", fixed = TRUE,
    class = "cuarray_argument_error"
  )
  expect_identical(reduce(c(1, 2), "complex sum"), 3 + 0i)
})

test_that("floats serve as the positions of an assignment", {
  x <- as_gpu(c(10, 20, 30, 40))
  x[as_gpu(c(4, 2), "float")] <- c(1, 2)
  expect_identical(as_host(x), c(10, 2, 30, 1))
})

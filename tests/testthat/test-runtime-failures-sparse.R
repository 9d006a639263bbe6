test_that("sparse matrices, solvers and kernels survive the failure of any allocation", {
  skip_if_not_installed("Matrix")
  positive <- gpu_kernel(function(x, y) if (x > 0) y else 0)
  expect_survives_refusals(
    alist(
      crossprod(gpu_sparse(m)), gpu_sparse(i = g, j = g, x = y) %*% 1:4,
      gpu_cg(gpu_sparse(s), 1:3)$x, positive(x, 1:20)
    ),
    failure_operands()
  )
})

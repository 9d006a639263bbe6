test_that("a batch gives the same bits from the kernel for any order", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  for (order in c(3L, 13L)) {
    a <- array(rnorm(order^2 * 5000) * rbinom(order^2 * 5000, 1, 0.6), c(order, order, 5000))
    a <- as_gpu(a + c(diag(order) * 9))
    positive <- batch_matmul(a, a, transpose_a = TRUE)
    expect_same_bits(list(
      batch_solve(a), batch_solve(a, a), batch_chol(positive), batch_det(a), batch_backsolve(a, a),
      batch_chol_solve(batch_chol(positive), a), batch_eigen(positive), batch_lstsq(a, a)
    ))
  }
})

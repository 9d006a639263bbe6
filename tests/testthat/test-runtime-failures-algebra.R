test_that("algebra, fits and batches survive the failure of any allocation", {
  expect_survives_refusals(
    alist(
      solve(s, 1:3), chol(s), determinant(s), qr.coef(qr(m), y), svd(m)$d, eigen(s)$values,
      lm.fit(m, y)$coefficients, batch_solve(list(diag(2), diag(3))), batch_lm(m, y, g)
    ),
    failure_operands()
  )
})

test_that("the routes of very tall matrices survive the failure of any allocation", {
  set.seed(2)
  expect_survives_refusals(
    alist(crossprod(x + 1, x * w), crossprod(x, x * sqrt(w)), svd(x)$d, lm.fit(x, w)$coefficients),
    list(x = as_gpu(random_matrix(250000, 4)), w = as_gpu(runif(250000)))
  )
})

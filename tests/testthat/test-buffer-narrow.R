test_that("a narrow buffer is an operand, and is never widened as a whole", {
  set.seed(1)
  m <- matrix(sample(0:2, 151 * 2003, TRUE), 151)
  v <- rnorm(2003)
  w <- as_gpu(rnorm(151))
  for (type in c("uint8", "int32")) {
    g <- gpu_buffer(m, type = type)
    code <- expression(
      colMeans(g), rowSums(g), sum(g == 2L), tcrossprod(g), g %*% v, crossprod(g, w), w %*% g,
      crossprod(t(g)), tcrossprod(g, g[1:20, ]), g %*% t(g)
    )
    for (each in code) {
      bytes <- counted("bytes_allocated", {
        expect_identical(counted("downloads", result <- gpu_eval(eval(each))), 0)
      })
      expect_product_takes_under(bytes, 3 * length(m), label = deparse1(each))
      expected <- eval(each, list(g = m, w = as_host(w)))
      expect_null(difference(as_host(result), expected, 1e-12, TRUE), label = deparse1(each))
    }
  }
  expect_identical(as_host(g %*% gpu_array(1, 2003, "float")), as.matrix(rowSums(m)))
  expect_identical(as_host(g %*% rep(1i, 2003)), as.matrix(rowSums(m) * 1i))
})

test_that("views of one buffer multiply as in Shogun's cases, in every type", {
  for (type in all_buffer_types) {
    b <- gpu_buffer(0:35, type = type)
    expect_identical(
      numbers_in(gpu_view(b, 3, 4) %*% gpu_view(b, 4, 6, 12)), matrix(0:11, 3) %*% matrix(12:35, 4)
    )
    expect_identical(Re(sum(gpu_view(b, 12, 1) * gpu_view(b, 12, 1, 12)) + 0), 1298)
  }
})

test_that("Shogun's and CudaMat's other operations are one line, which stays on the device", {
  set.seed(1)
  plain <- list(a = matrix(rnorm(36), 6), b = matrix(runif(36), 6), v = matrix(rnorm(6)))
  code <- expression(
    2 * a + 3 * b, a * b, crossprod(a, b), crossprod(a, v), a %*% v, sum(v * v), max(a), mean(a),
    sum(a) - sum(diag(a)), colSums(a) - diag(a), rowSums(a) - diag(a), sum(a[row(a) != col(a)]),
    2 * sum(a[upper.tri(a)]), plogis(a), b * a * (1 - a), pmax(a, 0), b * (a != 0),
    sweep(exp(a - max(a)), 2, colSums(exp(a - max(a))), "/"), -sum(b * log(plogis(a))),
    sum((a - b)^2) / 2, a[c(5:6, 1:4), c(6, 1:5)], sum(a[b > 0.5]), colSums(a * (b > 0.5)),
    max(a[b > 0.5]), sqrt(outer(v[, 1]^2, v[, 1]^2, "+")), outer(v[, 1], v[, 1], atan2),
    which.max(ifelse(b > 0.5, a, NA))
  )
  buffers <- lapply(plain, gpu_buffer)
  for (each in code) {
    downloads <- counted("downloads", result <- eval(each, buffers))
    expected <- eval(each, plain)
    expect_true(downloads == 0 && (is_gpu(result) || length(result) == 1L), label = deparse1(each))
    expect_null(difference(as_host(result), expected, 1e-13, TRUE), label = deparse1(each))
    if (identical(dim(expected), c(6L, 6L))) {
      in_place <- lapply(buffers, gpu_copy)
      eval(call("<-", quote(a[]), each), in_place)
      expect_holds(in_place$a, expected, label = deparse1(each))
    }
  }
})

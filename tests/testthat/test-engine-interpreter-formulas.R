test_that("distributions and draws give the same bits either way", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  numbers <- lapply(
    expand.grid(c(awkward, runif(9), 30), c(0, 0.4, 3, 900, NA), c(0.2, 5, NaN)), as_gpu
  )
  for (name in intersect(cuarray:::rows_with("kernel"), cuarray:::rows_with("is_mask"))) {
    own <- if (endsWith(name, "hyper")) c(numbers, 2) else numbers
    formula <- function(flag) .Call(cuarray:::C_quick_distribution, name, own, !flag, flag)
    expect_same_bits(list(formula(FALSE), formula(TRUE)), name)
  }
  expect_same_bits(list(gpu_runif(3001), gpu_rnorm(3001), gpu_rexp(3001), gpu_rlnorm(3001)))
  expect_same_bits(list(gpu_rgamma(3001, 0.7), gpu_rbeta(3001, 2, 3), gpu_sample(99, 3001, TRUE)))
  expect_same_bits(list(gpu_rchisq(3001, 3), gpu_rt(3001, 4), gpu_rnbinom(3001, 2, mu = 40)))
  expect_same_bits(list(gpu_rpois(3001, c(2, 70)), gpu_rbinom(3001, c(5, 900), 0.3)))
})

every_draw <- quote(list(
  gpu_runif(2000, -1, 3), gpu_rnorm(2000, 0, 3), gpu_rlnorm(2000), gpu_rexp(2000, 2),
  gpu_rgamma(2000, c(0.02, 0.7, 3, 1e9)), gpu_rbeta(2000, c(0.05, 2, 1e6), c(0.3, 40)),
  gpu_rpois(2000, c(0.3, 20, 33, 1e7)), gpu_rbinom(2000, c(1, 50, 900, 1e9), c(0.1, 0.5, 0.97)),
  gpu_rdirichlet(500, c(0.05, 1, 9)), gpu_sample(1e12, 2000, TRUE)
))

test_that("uniforms are the bits of Philox 4x32-10", {
  uniform <- function(position, key) {
    .Call(cuarray:::C_random_draws, "runif", position, 0, 1, key)[[position]]
  }
  # The published block for a zero key and counter starts 6627e8d5 e169c58d.
  expect_identical(uniform(1, numeric(4)), (0x9c58d * 2^32 + 0x6627e8d5 + 0.5) / 2^52)
  others <- vapply(1:4, function(piece) uniform(1, replace(numeric(4), piece, 1)), 0)
  expect_length(unique(c(uniform(1, numeric(4)), uniform(2^32 + 1, numeric(4)), others)), 6L)
  set.seed(1)
  u <- as_host(gpu_runif(sample_size()))
  expect_true(all((u * 2^53) %% 2 == 1 & u > 0 & u < 1))
  expect_counts(tabulate(floor(u * 2^52) %% 256 + 1), rep(1, 256), "the lowest bits")
})

test_that("a seed repeats the draws, on either back end and with any number of threads", {
  seeded <- bquote({
    set.seed(7)
    as_host(.(every_draw))
  })
  here <- eval(seeded)
  expect_identical(eval(seeded), here)
  expect_false(any(mapply(identical, as_host(eval(every_draw)), here)))
  on_cpu <- in_new_process(seeded, c(CUARRAY_BACKEND = "cpu", CUARRAY_THREADS = "1"))
  expect_null(difference(here, on_cpu, tolerance = 1e-11))
})

test_that("every draw compiles for the GPU", {
  skip_if_not(gpu_info()$cuda_built, "built without CUDA")
  skip_on_cran()
  code <- bquote({
    .Call(cuarray:::C_cross_compile, 90L)
    gpu_eval(.(every_draw))
    sum(pnorm(gpu_rnorm(9)))
    gpu_stats()$launches
  })
  expect_gte(in_new_process(code, c(CUARRAY_BACKEND = "cpu")), 10)
})

test_that("a lazy draw is the same however it is read", {
  fresh <- function() withr::with_seed(3, gpu_rgamma(3000, 2))
  whole <- as_host(gpu_eval(fresh()))
  expect_identical(as_host(fresh()[2001:2500]), whole[2001:2500])
  expect_identical(as_host(fresh()[c(9, 2999, 9)]), whole[c(9, 2999, 9)])
  expect_identical(as_host(t(`dim<-`(fresh(), c(50, 60)))), t(matrix(whole, 50)))
  expect_identical(fresh()[[77]], whole[[77]])
  expect_identical(max(fresh()), max(whole))
  x <- gpu_rnorm(1000)
  expect_identical(range(x - x), c(0, 0))
})

test_that("normals that share their bits are independent, and the same however they are read", {
  fresh <- function() withr::with_seed(4, gpu_rnorm(512 * 400))
  whole <- as_host(gpu_eval(fresh()))
  expect_identical(as_host(fresh()[200:1500]), whole[200:1500])
  expect_identical(as_host(fresh() + rev(fresh())), whole + rev(whole))
  eighths <- matrix(floor(8 * pnorm(whole)), 512)
  expect_counts(tabulate(8 * eighths[1:256, ] + eighths[257:512, ] + 1), rep(1, 64), "pairs")
})

test_that("a draw takes no memory until it is used again and again", {
  x <- gpu_rnorm(1e5)
  expect_lt(counted("bytes_allocated", sum(x)), 8e5)
  sums <- NULL
  allocated <- counted(
    "bytes_allocated",
    for (k in 1:6) {
      sums <- c(sums, max(x * 2))
    }
  )
  expect_gte(allocated, 8e5)
  expect_lt(allocated, 16e5)
  expect_identical(sums, rep(2 * max(as_host(x)), 6))
})

test_that("positions, calls and seeds are independent", {
  set.seed(2)
  n <- sample_size()
  u <- as_host(gpu_runif(n))
  for (lag in c(1, 2, 32, 256, 1024)) {
    expect_independent(head(u, -lag), tail(u, -lag))
  }
  expect_independent(u, gpu_runif(n))
  expect_independent(u, withr::with_seed(3, gpu_runif(n)))
  z <- matrix(pnorm(as_host(gpu_rnorm(n))), 2)
  expect_independent(z[1, ], z[2, ])
  g <- matrix(pgamma(as_host(gpu_rgamma(n, 0.5)), 0.5), 2)
  expect_independent(g[1, ], g[2, ])
})

test_that("continuous draws have their distributions", {
  set.seed(4)
  n <- sample_size()
  expect_draws_from(gpu_runif(n, -2, 5), "unif", -2, 5)
  expect_draws_from(gpu_rnorm(10 * n), "norm")
  expect_draws_from(gpu_rnorm(n, -3, 0.01), "norm", -3, 0.01)
  expect_draws_from(gpu_rlnorm(n, 1, 2), "lnorm", 1, 2)
  expect_draws_from(gpu_rexp(n, 7), "exp", 7)
  expect_gt(ks.test(as_host(gpu_rnorm(n)), "pnorm")$p.value, smallest_p_value)
  for (shape in c(1e-3, 0.1, 0.999, 1, 2.5, 300, 1e10, 1e20)) {
    expect_draws_from(gpu_rgamma(n, shape, 3), "gamma", shape, 3)
  }
  pairs <- list(c(1, 1), c(0.5, 0.5), c(1e-3, 2e-3), c(0.01, 30), c(4, 0.2), c(2, 5), c(1e9, 3e9))
  for (shapes in pairs) {
    expect_draws_from(gpu_rbeta(n, shapes[[1]], shapes[[2]]), "beta", shapes[[1]], shapes[[2]])
  }
  expect_draws_from(gpu_rbeta(n, 2, 3, ncp = 9), "beta", 2, 3, 9)
})

test_that("extreme parameters neither overflow nor underflow early", {
  set.seed(5)
  n <- sample_size()
  chance <- 1e-320^1e-3 / 1e300^1e-3 / gamma(1.001)
  tiny <- sum(gpu_rgamma(n, 1e-3, scale = 1e300) <= 1e-320)
  expect_counts(c(tiny, n - tiny), c(chance, 1 - chance))
  expect_counts(tabulate(as_host(gpu_rbeta(n, 1e-310, 3e-310)) + 1), c(3, 1))
  expect_counts(tabulate(as_host(gpu_rbeta(n, 0, 0)) + 1), c(1, 1))
  expect_equal(range(gpu_rbeta(99, 1.5e308, 1.5e308)), c(0.5, 0.5))
  expect_equal(range(gpu_rgamma(99, 1e308)), c(1e308, 1e308))
  expect_equal(range(gpu_rpois(99, 1e308)), c(1e308, 1e308))
  expect_equal(range(gpu_rbinom(99, 1e308, 0.25)), c(2.5e307, 2.5e307))
  expect_draws_from(gpu_rbinom(n, 1e300, 4e-299), "pois", 40)
  expect_draws_from(gpu_rpois(n, 1e20), "norm", 1e20, 1e10)
})

test_that("counts have their distributions", {
  set.seed(6)
  n <- sample_size()
  for (lambda in c(0.01, 1, 9.5, 31.99, 32, 47.3, 1000, 1e9, 1e14)) {
    expect_draws_from(gpu_rpois(n, lambda), "pois", lambda)
  }
  cases <- list(
    c(1, 0.3), c(7, 0.5), c(63, 0.5), c(64, 0.5), c(100, 0.93), c(400, 0.9), c(1e4, 0.31),
    c(1e9, 3e-9), c(1e9, 4e-8), c(2e9, 0.5), c(1e14, 0.2)
  )
  for (case in cases) {
    expect_draws_from(gpu_rbinom(n, case[[1]], case[[2]]), "binom", case[[1]], case[[2]])
  }
})

test_that("degenerate and invalid parameters give what base R gives", {
  like_base <- function(name, ...) {
    parameters <- as.list(expand.grid(...))
    count <- length(parameters[[1L]])
    from_base <- function() suppressWarnings(do.call(name, c(count, parameters)))
    repeats <- replicate(30L, from_base())
    fixed <- apply(repeats, 1L, function(values) length(unique(values)) == 1L)
    for (given in list(parameters, lapply(parameters, as_gpu))) {
      actual <- as_host(do.call(paste0("gpu_", name), c(count, given)))
      expect_null(difference(actual[fixed], repeats[fixed, 1L], 1e-15), label = name)
      expect_true(all(is.finite(actual[!fixed])), label = name)
    }
  }
  set.seed(8)
  odd <- c(0, -1, 2, Inf, -Inf, NA, NaN)
  like_base("runif", min = odd, max = odd)
  like_base("rnorm", mean = odd, sd = odd)
  like_base("rlnorm", meanlog = odd, sdlog = odd)
  like_base("rexp", rate = odd)
  like_base("rgamma", shape = odd, scale = odd)
  like_base("rgamma", shape = odd, rate = odd)
  like_base("rbeta", shape1 = odd, shape2 = odd)
  like_base("rbeta", shape1 = odd[-1], shape2 = odd, ncp = odd)
  like_base("rchisq", df = odd)
  like_base("rt", df = odd)
  like_base("rpois", lambda = odd)
  like_base("rbinom", size = c(odd, 2.5), prob = c(odd, 1, 0.5))
  like_base("rbinom", size = c(0L, 5L, NA), prob = c(TRUE, FALSE, NA))
})

test_that("parameters are recycled, from either side, with no download", {
  set.seed(9)
  means <- matrix(c(10, 200, 3000), 1, dimnames = list("a", NULL))
  for (given in list(means, as_gpu(means), as_gpu(means, "float"), creategpu(means))) {
    expect_identical(counted("downloads", x <- gpu_rnorm(7, given, 0:1 * 1e-9)), 0)
    expect_equal(as_host(x), rep_len(means, 7), tolerance = 1e-8)
    expect_identical(counted("downloads", k <- gpu_rpois(6e4, given)), 0)
    expect_draws_from(as_host(k)[c(FALSE, TRUE, FALSE)], "pois", 200)
  }
  expect_identical(as_host(gpu_runif(2, 1:5, 1:5)), c(1, 2))
  expect_identical(as_host(gpu_rnorm(2, numeric())), c(NA_real_, NA_real_))
  expect_identical(as_host(gpu_rbinom(2, 3, numeric())), c(NA_integer_, NA_integer_))
  # A gamma mixture of Poissons is negative binomial.
  expect_draws_from(gpu_rpois(6e4, gpu_rgamma(6e4, 3, 0.1)), "nbinom", 3, 1 / 11)
})

test_that("counts are integers unless one is too large", {
  expect_identical(gpu_type(gpu_rpois(3, 2.1e9)), "integer")
  expect_identical(gpu_type(gpu_rpois(3, as_gpu(c(1, NA, 3e9)))), "double")
  expect_identical(gpu_type(gpu_rbinom(3, 3e9, 0.1)), "integer")
  expect_identical(gpu_type(gpu_rbinom(3, 3e9, 0.9)), "double")
  expect_identical(as_host(gpu_rbinom(1, .Machine$integer.max, 1)), .Machine$integer.max)
  expect_identical(as_host(gpu_rpois(0, 1)), integer())
})

test_that("arguments are read as base R reads them", {
  for (n in list(0, 2.9, TRUE, "2", numeric(), c(5, 5, 5), list(1, 2), letters)) {
    expect_length(gpu_runif(n), length(runif(n)))
  }
  expect_length(gpu_rexp(as_gpu(3)), 3L)
  expect_length(gpu_rexp(gpu_array(0, 40)), 40L)
  for (n in list(-1, -0.5, NA, Inf, NULL, "a", sum)) {
    expect_error(gpu_runif(n), "invalid arguments", class = "cuarray_argument_error")
  }
  for (sd in list("1", 1i, NULL, factor(1), list(1), as_gpu(1i))) {
    expect_error(gpu_rnorm(1, sd = sd), "'sd'", class = "cuarray_argument_error")
  }
  expect_warning(gpu_rgamma(1, 1, 2, 0.5), "not both")
  expect_error(gpu_rgamma(1, 1, 2, 3), "not both", class = "cuarray_argument_error")
})

test_that("Dirichlet draws have beta margins and rows that sum to one", {
  set.seed(10)
  n <- sample_size()
  for (alpha in list(c(a = 1, b = 2, c = 7), c(1e-3, 2e-3, 1e-3), c(0.1, 50, 1e6))) {
    expect_identical(counted("downloads", x <- gpu_eval(gpu_rdirichlet(n, as_gpu(alpha)))), 0)
    x <- as_host(x)
    expect_identical(colnames(x), names(alpha))
    expect_equal(range(rowSums(x)), c(1, 1), tolerance = 1e-15)
    expect_draws_from(x[, 1], "beta", alpha[[1]], sum(alpha[-1]))
    expect_draws_from(x[, 1] + x[, 3], "beta", sum(alpha[-2]), alpha[[2]])
  }
  corners <- as_host(gpu_rdirichlet(n, c(1, 0, 3) * 1e-310))
  expect_true(all(corners %in% 0:1 & corners[, 2] == 0))
  expect_counts(colSums(corners)[-2], c(1, 3))
})

test_that("a Dirichlet takes a row of concentrations per draw, and any shape", {
  alpha <- rbind(c(u = 1, v = 0), c(0, 2), c(0, 0), c(-1, 1), c(NA, 1))
  expected <- rbind(c(u = 1, v = 0), c(0, 1), NaN, NaN, NaN)
  for (n in c(1, 5, 12)) {
    rows <- rep_len(1:5, n)
    expect_identical(as_host(gpu_rdirichlet(n, alpha)), expected[rows, , drop = FALSE])
  }
  expect_identical(as_host(gpu_rdirichlet(2, 5L)), matrix(1, 2, 1))
  expect_identical(colnames(gpu_rdirichlet(2, table(iris$Species) + 1)), levels(iris$Species))
  expect_identical(as_host(gpu_rdirichlet(0, 1:3)), matrix(0, 0, 3))
  expect_identical(as_host(gpu_rdirichlet(2, numeric())), matrix(0, 2, 0))
  expect_error(gpu_rdirichlet(2, array(1, c(1, 1, 1))), class = "cuarray_shape_error")
})

test_that("chi-squared, t and negative binomial draws have their distributions", {
  set.seed(12)
  n <- 6e4
  for (df in c(0.6, 5, 300)) {
    expect_draws_from(gpu_rchisq(n, df), "chisq", df)
    expect_draws_from(gpu_rt(n, df), "t", df)
  }
  expect_draws_from(gpu_rchisq(n, 3, ncp = 4), "chisq", 3, 4)
  expect_draws_from(gpu_rt(n, 30, ncp = 1), "t", 30, 1)
  expect_draws_from(gpu_rnbinom(n, 0.7, 0.1), "nbinom", 0.7, 0.1)
  expect_draws_from(gpu_rnbinom(n, as_gpu(4), mu = 60), "nbinom", 4, 4 / 64)
  expect_draws_from(gpu_rnbinom(n, Inf, mu = 6), "pois", 6)
  expect_type(gpu_rnbinom(2, 3, 0.5), typeof(rnbinom(2, 3, 0.5)))
  expect_type(gpu_rnbinom(2, 3, mu = 2), typeof(rnbinom(2, 3, mu = 2)))
  expect_identical(
    as_host(gpu_rnbinom(6, c(2, 0, -1, NA, 2, 2), c(1, 0.5, 0.5, 0.5, 0, 2))), c(0L, rep(NA, 5L))
  )
  expect_error(gpu_rnbinom(1, 1, 0.5, 2), "both", class = "cuarray_argument_error")
  drawn <- function(f) gpu_kernel(f)(numeric(n))
  expect_draws_from(drawn(function(x) rt(1, 4)), "t", 4)
  expect_draws_from(drawn(function(x) rchisq(1, 4)), "chisq", 4)
  expect_draws_from(drawn(function(x) rnbinom(1, 4, mu = 12)), "nbinom", 4, 0.25)
})

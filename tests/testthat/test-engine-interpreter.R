# On a GPU a kernel is compiled, or else a general one does its work. The bits must not tell which.

# The bytes of a result. A NaN's sign is no part of it, since nothing in R can read that.
bits_of <- function(x) {
  x <- unlist(as_host(x), use.names = FALSE)
  x <- if (is.complex(x)) c(Re(x), Im(x)) else as.double(x)
  list(is.na(x), is.nan(x), writeBin(replace(x, is.na(x), 0), raw()))
}

expect_same_bits <- function(code, scope = parent.frame()) {
  code <- substitute(code)
  policy <- cuarray:::choice_setting("CUARRAY_COMPILE", c("always", "never"))
  withr::defer(.Call(cuarray:::C_set_compiling, policy))
  bits <- function(when) {
    .Call(cuarray:::C_set_compiling, when)
    withr::with_seed(1, bits_of(eval(code, scope)))
  }
  testthat::expect_true(identical(bits("never"), bits("always")), label = deparse1(code))
}

# One kernel for several results of one length.
side_by_side <- function(results) {
  count <- length(results[[1L]])
  owner <- gpu_eval(rep(gpu_seq(1, length(results)), each = count))
  merged <- results[[1L]]
  for (k in seq_along(results)[-1L]) {
    merged <- cuarray:::where(owner == k, results[[k]], merged)
  }
  merged
}

awkward <- c(0, -0, 1, -1, 2, 0.3, -7.5, 171.3, 1e-310, 1e300, -1e300, Inf, -Inf, NA, NaN)

test_that("every operation gives the same bits either way", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  operations <- names(.Call(cuarray:::C_operations))
  for (type in c("integer", "float", "double", "cfloat", "complex")) {
    values <- switch(
      type,
      integer = c(0:3, -7L, NA, .Machine$integer.max),
      float = ,
      double = c(awkward, rnorm(30)),
      outer(awkward[-(8:11)], awkward[-(8:11)], function(a, b) complex(real = a, imaginary = b))
    )
    pairs <- lapply(expand.grid(c(values), c(values)), as_gpu, type)
    results <- function(names) {
      found <- lapply(names, function(name) {
        tryCatch(
          .Call(cuarray:::C_map_many, name, pairs, length(pairs[[1L]]), NULL),
          cuarray_argument_error = function(error) pairs[[1L]]
        )
      })
      side_by_side(found)
    }
    for (group in split(operations, seq_along(operations) %/% 8L)) {
      eval(bquote(expect_same_bits(results(.(group)))))
    }
  }
})

test_that("NA and NaN meet as they do in R, in whatever order a compiler would put them", {
  data <- expand.grid(a = c(NA, NaN, 1), b = c(NA, NaN, Inf))
  codes <- expression(
    a + b, b + a, a - b, -a + b, a * b, b * a, a / b, a + NA_real_, NaN * a, NA_real_ - b,
    (a * 2) + b, b * (a + 1), a^b, (b - b) + a, a + (b * 0)
  )
  for (code in codes) {
    on_device <- function() eval(code, lapply(data, as_gpu))
    expect_same_bits(on_device())
    expect_identical(is.na(as_host(on_device())), is.na(eval(code, data)))
  }
  if (on_cuda()) {
    kept <- as_host(as_gpu(data$a) * as_gpu(data$b))
    expect_identical(is.nan(kept), is.nan(ifelse(is.na(data$a), data$a, data$b)))
  }
})

test_that("distributions and draws give the same bits either way", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  numbers <- lapply(
    expand.grid(c(awkward, runif(9), 30), c(0, 0.4, 3, 900, NA), c(0.2, 5, NaN)), as_gpu
  )
  for (name in intersect(cuarray:::rows_with("kernel"), cuarray:::rows_with("is_mask"))) {
    formula <- function(flag) .Call(cuarray:::C_map_distribution, name, numbers, !flag, flag, 0L)
    eval(bquote(expect_same_bits(list(.(name) > "", formula(FALSE), formula(TRUE)))))
  }
  expect_same_bits(list(gpu_runif(3001), gpu_rnorm(3001), gpu_rexp(3001), gpu_rlnorm(3001)))
  expect_same_bits(list(gpu_rgamma(3001, 0.7), gpu_rbeta(3001, 2, 3), gpu_sample(99, 3001, TRUE)))
  expect_same_bits(list(gpu_rpois(3001, c(2, 70)), gpu_rbinom(3001, c(5, 900), 0.3)))
})

test_that("reductions, views and writes give the same bits either way", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  for (extents in list(c(3, 5), c(1001, 37), c(40, 20011), c(2500, 2500))) {
    x <- gpu_eval(gpu_array(gpu_rnorm(prod(extents)), extents))
    rows <- sample(extents[[1L]], replace = TRUE)
    expect_same_bits(list(
      sum(exp(x)), mean(x / 3), prod(1 + x / 1e4), norm(x, "F"), range(x), which.max(x),
      which.min(x), any(x > 4), all(x < 9), sum(x * 1i), mean(x + 1i), prod(1 + x * 1e-4i),
      colSums(sin(x)), rowMeans(x^3), sum(as_gpu(x, "float")), sum(dnorm(x))
    ))
    expect_same_bits(list(
      t(x) + 1, x[rows, ], `[<-`(x, rows, 2, x[, 1]), `[<-`(x, 2:3, -1, 0), rbind(x, 1L)
    ))
  }
  # The longest expressions, and those that keep the most values alive.
  z <- as_gpu(complex(real = rnorm(99), imaginary = rnorm(99)))
  expect_same_bits(Reduce(function(a, k) a * 0.9 + k, 1:200, Re(z)))
  expect_same_bits(Reduce(function(a, k) Conj(z) + a, 1:200, z))
})

test_that("a batch gives the same bits from the kernel for any order", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  for (order in c(3L, 8L, 13L)) {
    a <- array(rnorm(order^2 * 5000) * rbinom(order^2 * 5000, 1, 0.6), c(order, order, 5000))
    a <- as_gpu(a + c(diag(order) * 9))
    positive <- batch_matmul(a, a, transpose_a = TRUE)
    expect_same_bits(list(
      batch_solve(a), batch_solve(a, a), batch_chol(positive), batch_det(a), batch_backsolve(a, a),
      batch_chol_solve(batch_chol(positive), a), batch_eigen(positive), batch_lstsq(a, a)
    ))
  }
})

empty_cache <- function(frame = parent.frame()) {
  c(CUARRAY_CACHE_DIR = withr::local_tempdir(.local_envir = frame), CUARRAY_COMPILE = "auto")
}

test_that("only a kernel that is used enough is compiled, and no call waits for it", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  found <- in_new_process(variables = empty_cache(), quote({
    x <- as_gpu(as.double(1:100))
    invisible(list(lm.fit(cbind(1, x), sqrt(x)), cor(x, exp(-x)), sum(gpu_rnorm(1e7)^2)))
    at_first <- gpu_stats()$compiles
    totals <- replicate(500L, sum(log(x) / 3))
    .Call(cuarray:::C_finish_compiling)
    c(at_first, gpu_stats()$compiles, length(unique(c(totals, sum(log(x) / 3)))))
  }))
  expect_identical(found, c(0, 1, 1))
})

test_that("a loop that branches at random compiles a bounded number of kernels", {
  walk <- function(x) {
    withr::local_seed(1)
    for (step in 1:6000) {
      x <- if (runif(1L) < 0.5) x * 0.5 else x + 1
    }
    x
  }
  found <- in_new_process(variables = empty_cache(), bquote(
    list(as_host(.(`environment<-`(walk, globalenv()))(as_gpu(1:3))), gpu_stats()$compiles)
  ))
  expect_identical(found, list(walk(1:3), 0))
})

test_that("a fork, an unload or R's end does no harm while kernels are being compiled", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  start <- quote(for (f in c(qgamma, qbeta)) for (k in 1:40) sum(f(as_gpu(0.3), 2, 3)))
  endings <- expression(
    1, unlist(parallel::mclapply(1:2, sqrt, mc.cores = 2L))[[1L]],
    length(list(unloadNamespace("cuarray"))) + 0
  )
  for (ending in endings) {
    found <- in_new_process(variables = empty_cache(), bquote({
      .(start)
      c(gpu_stats()$compiles, .(ending))
    }))
    expect_identical(found, c(2, 1))
  }
})

test_that("picks with replacement are even, from any size of population", {
  set.seed(1)
  n <- sample_size()
  expect_counts(tabulate(as_host(gpu_sample(7, n, TRUE))), rep(1, 7))
  large <- as_host(gpu_sample(3 * 2^50, n, TRUE))
  expect_draws_from(large, "unif", 0, 3 * 2^50)
  expect_counts(tabulate(large %% 12 + 1), rep(1, 12))
})

test_that("weighted picks with replacement follow their weights", {
  set.seed(2)
  weights <- c(0, 5, 0.05, 0, 0, 2, 1, 0)
  for (prob in list(weights, as_gpu(weights), weights * 3e307, weights * 1e-310)) {
    counts <- tabulate(as_host(gpu_sample(8, sample_size(), TRUE, prob)), 8L)
    expect_identical(counts > 0, weights > 0)
    expect_counts(counts[weights > 0], weights[weights > 0])
  }
})

test_that("every order is as likely as its successive picks", {
  set.seed(3)
  pairs_of <- function(count, prob = NULL) {
    picks <- replicate(600L, as_host(gpu_sample(count, 2, prob = prob)))
    table(factor(picks[1, ], seq_len(count)), factor(picks[2, ], seq_len(count)))
  }
  for (prob in list(c(1, 1, 1), rep(1, 8), c(1, 2, 5))) {
    counts <- pairs_of(length(prob), if (any(prob != 1)) prob)
    apart <- row(counts) != col(counts)
    expect_identical(sum(counts[apart]), 600L)
    expect_counts(counts[apart], outer(prob / (sum(prob) - prob), prob)[apart])
  }
})

test_that("picks without replacement are distinct and in no order", {
  set.seed(4)
  for (count in c(2e4, 5e4, 8e4, 1e13)) {
    picks <- as_host(gpu_sample(count, 2e4))
    expect_type(picks, typeof(sample(count, 1)))
    expect_true(!anyDuplicated(picks) && all(picks >= 1 & picks <= count & picks == floor(picks)))
    expect_independent((picks - 0.5) / count, (seq_along(picks) - 0.5) / 2e4)
  }
  expect_setequal(as_host(gpu_sample(5, 3, prob = c(1e-320, 0, 1e308, 0, 1))), c(1L, 3L, 5L))
})

test_that("a seed repeats a sample on either back end, and nothing is downloaded", {
  code <- quote({
    set.seed(5)
    x <- as_gpu(sqrt(1:500))
    list(
      gpu_sample(x), gpu_sample(x, 40), gpu_sample(x, 900, TRUE), gpu_sample(x, 40, prob = x),
      gpu_sample(x, 900, TRUE, x)
    )
  })
  expect_identical(counted("downloads", samples <- gpu_eval(eval(code))), 0)
  expect_identical(
    as_host(samples), in_new_process(bquote(as_host(.(code))), c(CUARRAY_BACKEND = "cpu"))
  )
})

test_that("the elements keep their type and names, as in sample()", {
  set.seed(6)
  populations <- list(
    4, 2.5, 1L, 0, 0.5, -3, NA, TRUE, Inf, integer(), NULL, c(a = 1.5, b = NA, c = 3), c(1i, 2i),
    matrix(1:6, 2), letters, factor(c("u", "v")), list(1, "a"), as.Date("2020-01-01") + 0:3
  )
  in_order <- function(x) if (length(x) > 1L) x[order(as.character(x))] else x
  for (x in populations) {
    expect_identical(in_order(as_host(gpu_sample(x))), in_order(sample(x)))
    expect_identical(as_host(gpu_sample(x, 0)), sample(x, 0))
  }
  expect_setequal(as_host(gpu_sample(as_gpu(3))), 1:3)
  expect_setequal(as_host(gpu_sample(creategpu(c(5, 7)))), c(5, 7))
  expect_identical(gpu_type(gpu_sample(as_gpu(1:3, "float"), 2.9)), "float")
})

test_that("what sample() refuses is refused in its words", {
  refused <- list(
    list(3, 4), list(3, -1), list(3, NA), list(3, 1:2), list(3, 2, NA), list(integer(), 1, TRUE),
    list(1e16, 2), list(3, 2, prob = 1:2), list(3, 2, prob = c(1, 0, 0)),
    list(3, 2, prob = c(1, NA, 1)), list(3, 2, prob = c(1, Inf, 1)), list(3, 2, prob = c(1, -1, 1)),
    list(3, 2, TRUE, c(0, 0, 0))
  )
  for (arguments in refused) {
    words <- tryCatch(do.call(sample, arguments), error = conditionMessage)
    words <- sub("^no positive", "positive", words)
    expect_error(
      do.call(gpu_sample, arguments), words, fixed = TRUE, class = "cuarray_argument_error"
    )
  }
})

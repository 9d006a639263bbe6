test_that("ifelse follows R in values, type and attributes", {
  set.seed(5)
  for (size in c(0, 1, 3, 40)) {
    for (yes_type in names(special_values)) {
      data <- list(
        test = random_array(size, "logical", 0.2, named = TRUE),
        yes = random_values(size, yes_type, 0.2), no = random_values(3, "double")
      )
      expect_like_base(
        expression(
          ifelse(test, yes, no), ifelse(test, yes, NA), ifelse(test | TRUE, yes, no),
          ifelse(test & FALSE, 1L, yes), ifelse(no, yes, 0L)
        ),
        data
      )
    }
  }
  data <- list(m = random_array(c(6, 5), named = TRUE, missing = 0.1), unknown = c(NA, NA))
  expect_like_base(
    expression(
      ifelse(m > 0, m, -m), ifelse(m > 0, 1:2, 0), ifelse(unknown, 1, 2),
      ifelse(m > 0, 1, numeric())
    ),
    data
  )
  expect_like_base(quote(ifelse(m > 0, "a", "b")), data, on_device = FALSE)
  for (x in list(1:3, 1:40)) {
    expect_like_base(quote(ifelse(x > 0, x, stop("not taken"))), list(x = x))
    expect_error(ifelse(as_gpu(x) > 2, x, stop("taken")), "taken")
  }
})

test_that("ifelse evaluates a branch only if some element takes it", {
  fib <- function(n) ifelse(n < 2, n, fib(n - 1) + fib(n - 2))
  next_draw <- function(code) withr::with_seed(1, c(as_host(code)[[1L]], runif(1)))
  count_of <- function(f) {
    count <- 0
    f(count <- count + 1)
    count
  }
  own <- function(x) stop("evaluated")
  expect_like_base(
    expression(
      fib(rep(1:4, 5) + 0 * x), ifelse(x > 0, x, undefined), ifelse(x > 0, x, sqrt(-1:0)),
      ifelse(x > 0, x, x + 1:3), ifelse(x > 0, 1L, 2.5), ifelse(x > 0, x, outer(x, 1, own)),
      ifelse(x > 0, x, sweep(t(x), 1, 1, "own")), ifelse(x > NA, 1, 2),
      ifelse(x < 0, own(), "a" > 1), ifelse(replace(x, 1, NA) > 9, 1, 2),
      count_of(function(lazy) ifelse(x > 0, x, lazy + 1)), ifelse(x > 9, x, x + 1:3),
      local(ifelse(x > 0, x, exp(x)), list2env(list(x = x, exp = own)))
    ),
    list(x = as.double(1:20))
  )
  x <- as_gpu(1:20)
  expect_identical(next_draw(ifelse(x > 0, 1, runif(20))), next_draw(1))
  expect_error(ifelse(x > 9, x, x + "a"), class = "cuarray_argument_error")
  expect_silent(ifelse(x > 0, x, message("not taken")))
  blocks <- gpu_blocks(1:20, 7)
  expect_identical(as_host(ifelse(blocks > 0, blocks, own())), 1:20)
})

test_that("an interrupt or a time limit is not lost while a branch is looked at", {
  skip_on_cran()
  result <- in_new_process(quote({
    x <- gpu_eval(as_gpu(1:20 + 0))
    # No element takes this branch, and looking through it would take days.
    endless <- Reduce(function(code, level) call("+", code, code), 1:40, 1)
    code <- call("ifelse", quote(x > 0), quote(x), endless)
    eval(call("ifelse", quote(x > 0), quote(x), 1))
    limited <- function() {
      setTimeLimit(elapsed = 0.5, transient = TRUE)
      eval(code)
    }
    ending <- tryCatch(limited(), error = conditionMessage)
    system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    c(ending, tryCatch(eval(code), interrupt = function(condition) "interrupted"))
  }))
  expect_identical(result, c("reached elapsed time limit", "interrupted"))
})

test_that("ifelse stays fused where its branches have no effect", {
  huber <- function(r, k = 1.5) ifelse(abs(r) < k, r^2 / 2, k * (abs(r) - k / 2))
  nested <- function(r, p) ifelse(r < 0, p$low, ifelse(r > 1, stats::dnorm(r), pmin(r, pi)))
  r <- as_gpu(-10:20 / 5)
  expect_identical(counted("launches", values <- huber(r - 1) + nested(r, list(low = 0))), 0)
  expect_equal(as_host(values), huber(as_host(r) - 1) + nested(as_host(r), list(low = 0)))
})

test_that("pmin and pmax follow R", {
  for (first in special_values) {
    for (second in special_values[1:3]) {
      data <- list(x = rep(first, each = length(second)), y = rep(second, length(first)))
      expect_like_base(
        expression(pmin(x, y), pmax(x, y), pmin(x, y, na.rm = TRUE), pmax(x, y, 0L, na.rm = TRUE)),
        data
      )
    }
  }
  shapes <- assorted_shapes()
  for (x in shapes) {
    expect_like_base(
      expression(pmax(x), pmax(x, 2), pmin(2, x), pmin(x, y), pmax(y, x)),
      list(x = x, y = shapes$labelled)
    )
  }
  expect_like_base(quote(pmax(x, "3")), list(x = c(1, 5)), on_device = FALSE)
})

test_that("base R's own pmin and pmax give the same, as other packages see them", {
  data <- list(x = c(a = 1, b = NA, c = 5, d = -2, e = 0, f = 9), y = c(3, 2))
  expect_like_base(
    expression(base::pmin(x, y), base::pmax(0, x), base::pmax(x, y, na.rm = TRUE)), data,
    on_device = FALSE
  )
})

test_that("a chain and its reduction are one kernel, with no temporary", {
  set.seed(28)
  data <- list(x = rnorm(1e5), y = runif(1e5))
  x <- as_gpu(data$x)
  y <- as_gpu(data$y)
  before <- gpu_stats()
  total <- sum(y * x - log1p(exp(x)))
  expect_identical(gpu_stats()$launches - before$launches, 1)
  expect_identical(gpu_stats()$bytes_allocated, before$bytes_allocated)
  expect_equal(total, with(data, sum(y * x - log1p(exp(x)))), tolerance = 1e-14)
})

test_that("slices, transposes, recycling, outer and sweep only record", {
  m <- as_gpu(matrix(as.double(1:900), 30))
  v <- as_gpu(as.double(1:30))
  expect_identical(
    counted("launches", {
      result <- ifelse(t(m) > v, sweep(m, 2, v), outer(v, v, pmin))[-1, ] + rev(v)[1:29]
      diag(result) <- 0
    }),
    0
  )
  expect_identical(counted("launches", colSums(result)), 1)
})

test_that("a loop with changing scalars and sizes has one kernel", {
  step <- function(k) sum(tanh(as_gpu(as.double(1:(10 + k)))[2:(5 + k)]^k - k) / (k + 0.5))
  expect_lte(new_kernels(step(1)), 1)
  expect_identical(new_kernels(lapply(as.double(2:30), step)), 0)
})

test_that("long and widely shared chains give R's values", {
  set.seed(29)
  data <- list(x = runif(50), y = runif(50))
  expect_like_base(
    expression(
      for (k in 1:500) {
        x <- x * 0.99 + y / k
      },
      for (k in 1:200) {
        x <- x * x * 0.5 + x / 4
      },
      for (k in 1:60) {
        x <- rev(x + 1) / 4 + rev(x * 2)[c(2:50, 1)] / 4
      },
      for (k in 1:100) {
        x <- x + as_gpu(as_host(k) * (1:50))
      }
    ) |>
      lapply(function(loop) call("{", loop, quote(as_host(x)[]))),
    data,
    on_device = FALSE
  )
})

test_that("a result that several kernels need is stored", {
  x <- as_gpu(runif(1000))
  costly <- exp(sin(x))
  for (k in 1:4) {
    sum(costly * k)
  }
  expect_identical(counted("launches", gpu_eval(costly)), 0)
})

test_that("a cheap result is stored later", {
  x <- as_gpu(runif(1000))
  cheap <- x - 1
  expect_identical(counted("launches", for (k in 1:6) sum(cheap * k)), 6)
  expect_identical(counted("launches", for (k in 1:6) sum(cheap * k)), 7)
})

test_that("a replay stores a result that it reuses, and not each of its parts", {
  launches <- function(transform) {
    force(transform)
    replayed <- gpu_jit(function(x) {
      costly <- transform(x)
      sum(costly * 2) + sum(costly * 3) + sum(costly * 4) + sum(costly * 5)
    })
    x <- as_gpu(runif(1000))
    replayed(x)
    counted("launches", replayed(x))
  }
  expect_identical(launches(function(x) exp(sin(cos(x)))), launches(function(x) exp(x)))
})

test_that("seeded random expressions agree with R", {
  unary <- c("-", "abs", "!", "is.na", "floor", "sign", "rev", "t_twice", "halve")
  binary <- c("+", "-", "*", "/", "%/%", ">", "<=", "==", "&", "|", "pmin", "pmax")
  endings <- c("identity", "identity", "sum", "max", "mean", "any_true", "which.min", "c")
  t_twice <- function(x) if (is.matrix(x)) t(t(x)) else x
  halve <- function(x) x * 0.5
  any_true <- function(x) any(x > 0)
  grow <- function(depth) {
    switch(
      if (depth == 0L) {
        sample(2L, 1L, prob = c(4, 1))
      } else {
        2L + sample(5L, 1L, prob = c(3, 8, 1, 1, 1))
      },
      as.name(pick_one(letters[1:4])),
      pick_one(list(2L, -1.5, 0, TRUE, NA)),
      call(pick_one(unary), grow(depth - 1L)),
      call(pick_one(binary), grow(depth - 1L), grow(depth - 1L)),
      call("ifelse", quote(a > b), grow(depth - 1L), grow(depth - 1L)),
      call(
        "[", call("+", quote(a), grow(depth - 1L)),
        pick_one(expression(-1, 2:1, c(2, 2, NA, 99), b > 0))
      ),
      call(
        "[<-", call("*", quote(a), grow(depth - 1L)),
        pick_one(expression(2, 1:2, c(2, 1, 2), b > 0)), value = 3L
      )
    )
  }
  set.seed(30)
  for (trial in 1:300) {
    extents <- pick_one(list(7, 64, c(3, 5), c(20, 17), c(2, 3, 4)))
    operand <- function(extents) {
      x <- random_array(
        extents, pick_one(c("logical", "integer", "double")), 0.1, named = runif(1) < 0.3
      )
      if (is.double(x)) {
        x[sample(length(x), 2L)] <- sample(c(Inf, -Inf, 0, NaN), 2L)
      }
      x
    }
    data <- list(
      a = operand(extents), b = operand(extents), c = operand(extents[[1L]]), d = operand(3)
    )
    code <- call(pick_one(endings), grow(3L))
    expect_like_base(code, data, tolerance = 1e-13, absolute = TRUE, nan_is_na = TRUE)
  }
})

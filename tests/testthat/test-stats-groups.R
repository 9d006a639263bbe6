group_data <- function() {
  set.seed(1)
  list(
    x = rnorm(90), k = c(rpois(89, 9), NA), flags = runif(90) < 0.3,
    named = `names<-`(1:90 / 2, paste0("n", 1:90)),
    f = factor(sample(c("b", "a", "d", NA), 90, TRUE), c("a", "b", "c", "d")),
    g = sample(c("u", "v"), 90, TRUE), lone = c(1, rep(2, 89))
  )
}
moved <- c("x", "k", "flags", "named")

test_that("tapply() summarises all groups at once", {
  for (name in c("sum", "mean", "min", "max", "median", "var", "sd")) {
    codes <- substitute(env = list(FUN = as.name(name)), expression(
      tapply(x, f, FUN), tapply(k, f, FUN), tapply(k, list(f = f, g = g), FUN, na.rm = TRUE),
      tapply(flags, g, FUN), tapply(x, lone, FUN), tapply(x, f, FUN, default = 0)
    ))
    expect_like_base(eval(codes), group_data(), moved, tolerance = 1e-13)
  }
  data <- group_data()
  x <- gpu_eval(as_gpu(data$x))
  expect_identical(
    counted("launches", gpu_eval(tapply(x, 1:90 %/% 2, mean))),
    counted("launches", gpu_eval(tapply(x, data$g, mean)))
  )
})

test_that("tapply() gives any other function each group on the device", {
  expect_like_base(
    expression(
      tapply(x, f, range), tapply(k, list(f, g), length), tapply(x, f), tapply(x, g, "sum"),
      tapply(named, g, function(own) own * 2), tapply(x, f, sum, simplify = FALSE),
      tapply(x, f, quantile, probs = 0.3), tapply(x, f, function(own) sum(own^2), default = -1),
      tapply(x, f[-1], sum), tapply(x, data.frame(f, g), mean, trim = 0.2)
    ),
    group_data(), moved, tolerance = 1e-13
  )
})

test_that("ave() is R's", {
  expect_like_base(
    expression(
      ave(x), ave(x, f), ave(k, f, g), ave(k, g, FUN = max), ave(named, g, FUN = median),
      ave(k, f, FUN = cumsum), ave(x, g, FUN = rank),
      ave(x, g, FUN = function(own) own - mean(own)), ave(flags, g, FUN = length)
    ),
    group_data(), moved, tolerance = 1e-13, absolute = TRUE
  )
})

test_that("complete cases are R's, whatever holds the columns", {
  m <- matrix(c(1, NA, 3, 4, 5, NaN), 3, dimnames = list(letters[1:3], NULL))
  data <- list(m = m, v = c(a = NA, b = 1L, c = 2L), frame = data.frame(s = c("a", NA, "c")))
  expect_like_base(
    expression(
      complete.cases(m), complete.cases(v), complete.cases(frame, v), complete.cases(m[, 0]),
      complete.cases(m, 1:2), complete.cases(m[, 1], NULL, v)
    ),
    data, c("m", "v")
  )
  expect_identical(as_host(complete.cases(gpu_sparse(m))), complete.cases(m))
  expect_identical(as_host(complete.cases(gpu_blocks(unname(m), 2), 1:3)), complete.cases(m))
})

test_that("with_gpu() takes groups to the device", {
  expect_same_in_scope(
    expression(tapply(v, factor(k), mean), ave(v, factor(k)), complete.cases(x)), scope_data(),
    stays = TRUE
  )
  expect_same_in_scope(quote(tapply(v, k, function(own) own[[1L]])), scope_data(), FALSE)
})

test_that("summaries by group are mapped and differentiated", {
  g <- c("a", "b", "a", "c", "b", "a")
  x <- matrix(sin(1:60), 10)
  expect_mapped(function(r) c(r - ave(r, g), tapply(r, g, sum), p.adjust(r^2, "BH")), x)
  expect_gradients(expression(ave(x, g), tapply(x, g, mean), tapply(x, g, max)), sqrt(1:6))
  calls <- 0
  apply(as_gpu(x), 1L, function(r) ave(r, g, FUN = function(own) calls <<- calls + 1))
  expect_identical(calls, 30)
})

test_that("sort and order follow R", {
  set.seed(1)
  code <- expression(sort(x, d, na.last = n), order(x, decreasing = d, na.last = n))
  for (x in ordering_samples()) {
    for (n in c(NA, TRUE, FALSE)) {
      expect_like_base(code, list(x = x, d = FALSE, n = n), moved = "x")
      expect_like_base(code, list(x = x, d = TRUE, n = n), moved = "x")
    }
  }
  x <- float_sample()
  expect_floats_like_base(expression(sort(x), sort(x, TRUE, na.last = TRUE)), x, TRUE)
  expect_floats_like_base(expression(order(x), order(x, decreasing = TRUE, na.last = FALSE)), x)
})

test_that("long and recorded vectors are sorted, and the input is kept", {
  set.seed(2)
  code <- expression(sort(x), order(x), sort(-x * 2L), order(x > 0), x, sort(x, partial = 9)[9])
  expect_like_base(code, list(x = rnorm(1e5)))
  expect_like_base(code, list(x = sample(1e5L)))
})

test_that("later keys break ties, wherever each key is", {
  set.seed(3)
  data <- list(
    x = random_values(200, "integer", 0.1), y = round(random_values(200, missing = 0.1)),
    z = random_values(200, "logical")
  )
  code <- expression(
    order(x, y, z), order(z, y, decreasing = TRUE), order(y, x, na.last = NA),
    order(x, y, na.last = FALSE), order(z, y, decreasing = c(TRUE, FALSE), method = "radix"),
    order(factor(rep(c("b", "a"), 100)), y), order(y, 1:3), order(y, method = "none")
  )
  expect_like_base(code, data)
  expect_like_base(code, data, moved = "y")
})

test_that("rare arguments go through the host", {
  code <- expression(
    sort(x + 1i), order(x * 1i), order(c("b", "a", "b"), x), sort(x, index.return = TRUE),
    sort(x, NA), order(x, decreasing = NA)
  )
  expect_like_base(code, list(x = c(3, 1, 2)), on_device = FALSE)
})

test_that("xtfrm stays on the device, and buffers are sorted", {
  expect_like_base(expression(xtfrm(x), xtfrm(x > 1)), list(x = c(a = 2, b = 1)))
  buffer <- creategpu(c(3, 1, 2, 1), 2, 2)
  code <- expression(
    sort(x), order(x), rank(x), cumsum(x), diff(x), unique(x), duplicated(x), median(x),
    quantile(x), match(x, 1), x %in% 1, tabulate(x), findInterval(x, 2), rowsum(x, 1:2), max.col(x),
    apply(x, 1, sum)
  )
  seeded <- function(each, x) withr::with_seed(1, eval(each, list(x = x)))
  for (each in code) {
    expect_identical(counted("downloads", actual <- seeded(each, buffer)), 0)
    expect_identical(as_host(actual), seeded(each, matrix(c(3, 1, 2, 1), 2)))
  }
})

test_that("R's own functions accept sorted, ranked and summed arrays", {
  set.seed(4)
  data <- list(x = round(rnorm(40), 1), y = runif(40), g = sample(3L, 40, TRUE))
  code <- expression(
    ecdf(x)(y), IQR(x), fivenum(x), mad(x), boxplot.stats(x), density(x)$y,
    approx(x, y, ties = mean), p.adjust(y, "BH"), p.adjust(y), shapiro.test(x)$p.value,
    ks.test(y, "punif")$p.value, kruskal.test(x, g)$p.value, union(g, x), intersect(g, 2:5),
    is.element(g, 2), setequal(g, 1:3), table(g), factor(x), cut(y, quantile(y)), base::order(g, x),
    base::rank(x), sort.int(x), sort.list(x), base::match(g, 2:3), base::apply(cbind(x, y), 1, sd),
    rowsum(1:40, g), tapply(x, g, median), ppoints(x)[order(x)], qqnorm(x, plot.it = FALSE),
    is.unsorted(sort(x)), stats::cor(x, y, method = "spearman"), smooth.spline(x, y)$y,
    isoreg(y)$yf, diffinv(diff(x)), data.frame(a = 1:40)[order(x), ], letters[which(g == 1L)],
    letters[match(g, 3:1)]
  )
  expect_like_base(code, data, on_device = FALSE, tolerance = 1e-12, absolute = TRUE)
})

test_that("zeros keep their signs and their order", {
  data <- list(x = c(0, 2, -1, 0, 0, 0, NA) * c(-1, 1, 1, -1, 1, 1, 1))
  expect_like_base(expression(1 / sort(x), 1 / sort(x, decreasing = TRUE)), data)
})

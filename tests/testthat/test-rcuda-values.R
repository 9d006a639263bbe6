test_that("all 61 functions have the arguments that RCUDA's specification gives", {
  file <- file.path(Sys.getenv("CUARRAY_REFERENCE_DIR"), "rcuda-api.md")
  skip_if_not(file.exists(file), "no reference data")
  rows <- grep("^[|] `[a-z0-9]*gpu[a-z]*[(].*[)]` [|]", readLines(file), value = TRUE)
  expect_length(rows, 61L)
  for (signature in sub("^[|] `([^`]*)`.*", "\\1", rows)) {
    name <- sub("[(].*", "", signature)
    expected <- eval(str2lang(paste(sub("^[^(]*", "function", signature), "NULL")))
    expect_identical(formals(getExportedValue("cuarray", name)), formals(expected), label = name)
  }
})

test_that("element-wise functions match base R, and give new buffers", {
  m <- matrix(c(0.25, 0.5, 3, 180, -1.5, 1), 2)
  other <- matrix(c(2, 0.5, 7, 100, 1, -4), 3)
  cases <- alist(
    addgpu(x, y), x + c(y), subtractgpu(x, y), x - c(y), multiplygpu(x, y), x * c(y),
    dividegpu(x, y), x / c(y), scalegpu(x, 2:3), 2 * x, vectincregpu(x), x + 1, powergpu(x, 3), x^3,
    sqrtgpu(x), sqrt(x), expgpu(x), exp(x), loggpu(x), log(x), gammagpu(x), gamma(x), betagpu(x, y),
    beta(x, c(y)), dnormgpu(x, 1, 2), dnorm(x, 1, 2), dnormgpu(x, sd = -1), x + NaN, pnormgpu(x),
    pnorm(x), dgammagpu(x, 200, 0.9), dgamma(x, 200, scale = 0.9), dgammagpu(x), dexp(x),
    dbetagpu(x, 100, 120), dbeta(x, 100, 120), dbetagpu(x), dunif(x), subsetgpu(x, c(6, 1.9, 1)),
    x[c(6, 1, 1)], subsetgpu(x, c(TRUE, TRUE)), x[c(1, 1)], subsetgpu(x, integer()), numeric()
  )
  for (k in seq(1L, length(cases), 2L)) {
    expected <- suppressWarnings(eval(cases[[k + 1L]], list(x = m, y = other)))
    for (move in list(as_buffer, as_gpu)) {
      data <- list(x = move(m), y = move(other))
      expect_identical(counted("downloads", result <- eval(cases[[k]], data)), 0)
      expect_s4_class(result, "gpuBuffer")
      expect_holds(result, expected, 1e-12, deparse1(cases[[k]]))
      gpu_fill(result, 0)
      expect_identical(as_host(data$x), m)
    }
  }
  column <- creategpu(1:6)
  expect_identical(dim(addgpu(column, as_buffer(m))), 2:3)
  expect_identical(dim(betagpu(column, as_buffer(m))), c(6L, 1L))
  big <- as_gpu(.Machine$integer.max)
  expect_identical(gathergpu(addgpu(big, big)), 2^32 - 2)
})

test_that("powergpu() and gammagpu() follow C where R differs", {
  expect_identical(gathergpu(powergpu(creategpu(c(-1, -2, -0.5)), Inf)), c(1, Inf, 0))
  expect_identical(gathergpu(powergpu(creategpu(c(-Inf, -4, 4)), 0.5)), c(Inf, NaN, 2))
  x <- creategpu(c(NA, 1))
  expect_identical(c(gathergpu(powergpu(x, 0)), powergpu(x, NA_real_)[[2L]]), c(1, 1, 1))
  expect_identical(gathergpu(gammagpu(creategpu(c(0, -0, -2, 1)))), c(Inf, -Inf, NaN, 1))
})

test_that("summaries are plain doubles that match base R", {
  m <- matrix(c(2, -7, 1, 7, -1, 3), 2)
  summaries <- function(x) {
    list(
      amaxgpu(x), amingpu(x), asumgpu(x), nrm2gpu(x), dotgpu(x, x), sumgpu(x), meangpu(x), vargpu(x)
    )
  }
  expected <- list(2, 3, 21, norm(m, "F"), sum(m^2), 5, mean(m), var(c(m)))
  for (x in list(as_buffer(m), as_gpu(m, "integer"), gpu_buffer(m, type = "int16"))) {
    expect_identical(counted("downloads", found <- summaries(x)), 0)
    expect_null(difference(found, expected, 1e-15))
  }
  expect_identical(summaries(creategpu(numeric())), list(0, 0, 0, 0, 0, 0, NaN, NaN))
  expect_identical(vargpu(creategpu(1)), NaN)
  expect_equal(vargpu(creategpu(1e9 + 1:3)), 1)
  expect_equal(nrm2gpu(creategpu(c(3e200, 4e200))), 5e200)
})

test_that("host data, unequal lengths and bad positions are classed errors", {
  x <- creategpu(1:3)
  for (each in expression(addgpu(x, creategpu(1)), dotgpu(x, creategpu(1:6)))) {
    expect_error(eval(each), "equal lengths", class = "cuarray_shape_error")
  }
  arguments <- expression(
    addgpu(x, 1:3), sumgpu(1), expgpu(x * 1i), scalegpu(x, "a"), subsetgpu(x, 0), subsetgpu(x, -1),
    subsetgpu(x, 4), subsetgpu(x, NA), subsetgpu(x, "a"), runifgpu(-1), runifgpu(1, NA_real_),
    rnormgpu(1, "a"), rdirichletgpu(1, "a")
  )
  for (each in arguments) {
    expect_error(eval(each), class = "cuarray_argument_error", label = deparse1(each))
  }
})

test_that("draws have the right distribution, repeat for a seed and leave R's generator alone", {
  set.seed(1)
  before <- .Random.seed
  distributions <- list(
    list(runifgpu, punif), list(function(...) rnormgpu(..., 3, 2), function(x) pnorm(x, 3, 2)),
    list(function(...) rlognormgpu(..., 1, 0.5), function(x) plnorm(x, 1, 0.5)),
    list(function(...) rgammagpu(..., 0.7, 3), function(x) pgamma(x, 0.7, scale = 3)),
    list(function(...) rbetagpu(..., 2, 5), function(x) pbeta(x, 2, 5)),
    list(function(...) rdirichletgpu(..., 1:3)[, 2, drop = FALSE], function(x) pbeta(x, 2, 4))
  )
  for (distribution in distributions) {
    draws <- distribution[[1L]](5001)
    expect_identical(dim(draws), c(5001L, 1L))
    expect_gt(ks.test(gathergpu(draws), distribution[[2L]])$p.value, 1e-3)
    expect_identical(gathergpu(distribution[[1L]](5001, seed = 1L)), gathergpu(draws))
    expect_false(any(distribution[[1L]](5001, seed = 2^32 + 1) == draws))
  }
  counts <- gathergpu(rpoisgpu(5001, 3))
  expect_gt(
    chisq.test(tabulate(pmin(counts, 7) + 1), p = diff(c(0, ppois(0:6, 3), 1)))$p.value, 1e-3
  )
  expect_identical(gathergpu(rpoisgpu(5001, 3, 1)), counts)
  expect_identical(gathergpu(rnormgpu(c(3, 9), 2, sd = 0)), c(2, 2, 2))
  expect_identical(gathergpu(rlognormgpu(1, sd = 0)), 1)
  expect_holds(rowSums(rdirichletgpu(4, c(a = 1, b = 0.01, c = 7))), rep(1, 4))
  expect_holds(rdirichletgpu(2, 5), c(1, 1))
  expect_holds(runifgpu(0, -1), numeric())
  expect_identical(.Random.seed, before)
})

test_that("gpuquery() prints through R", {
  output <- capture.output(expect_invisible(gpuquery()))
  expect_match(output[[1L]], "number of devices: [1-9]")
  expect_identical("warp size: 32" %in% output, gpu_info()$backend == "cuda")
})

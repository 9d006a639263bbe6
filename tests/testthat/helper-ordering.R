# Real vectors with ties, missing values and every kind of shape.
ordering_samples <- function() {
  shuffled <- lapply(special_values[c("logical", "integer", "double")], function(x) {
    sample(rep(x, 3L))
  })
  c(
    shuffled,
    assorted_shapes(),
    list(
      named_gaps = c(a = 2, b = NA, c = 2, d = NaN, e = -1), absent = c(NA, NA),
      negative_nan = c(1, -NaN, 0, NaN, -NA_real_, NA, -1), bare_line = array(c(2, 1, 2), 3L),
      no_integers = integer(), many = round(random_values(5000L, missing = 0.05), 1L)
    )
  )
}

# Doubles that a float holds exactly, with ties and both kinds of missing value.
float_sample <- function(count = 300L) {
  sample(c(round(rnorm(count) * 8) / 8, NA, NaN, Inf, -Inf, -0))
}

# `code` on floats must give base R's values for the same doubles, and any doubles as floats.
expect_floats_like_base <- function(code, x, stays_float = FALSE, tolerance = 0) {
  for (each in code) {
    downloads <- counted("downloads", actual <- eval(each, list(x = as_gpu(x, "float"))))
    problem <- difference(as_host(actual), eval(each, list(x = x)), tolerance, TRUE)
    testthat::expect_null(problem, label = paste(deparse1(each), problem))
    testthat::expect_identical(downloads, 0)
    if (stays_float) {
      testthat::expect_identical(gpu_type(actual), "float")
    }
  }
}

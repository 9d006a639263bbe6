# Every combination of the arguments' values, as a list of vectors.
combinations <- function(...) as.list(expand.grid(..., KEEP.OUT.ATTRS = FALSE))

# The calls of a function on `arguments`, with each setting of its flags.
calls_with_flags <- function(name, arguments, log = c(FALSE, TRUE)) {
  flags <- if (startsWith(name, "d")) {
    list(log = log)
  } else {
    combinations(lower.tail = c(TRUE, FALSE), log.p = log)
  }
  .mapply(function(...) as.call(c(as.name(name), arguments, list(...))), flags, NULL)
}

# Compares to 1e-10 of each value, or of `floor` for smaller ones. R warns of some values.
expect_distribution <- function(calls, data, floor = 1e-290, tolerance = 1e-10) {
  calls <- lapply(c(calls), function(code) call("suppressWarnings", code))
  expect_like_base(calls, data, tolerance = tolerance, absolute = floor)
}

# Each distribution's parameters, as its functions take them after their first argument.
distribution_arguments <- list(
  norm = alist(a, b), lnorm = alist(a, b), logis = alist(a, b), exp = alist(a), unif = alist(a, b),
  gamma = alist(a, scale = b), chisq = alist(a), beta = alist(a, b), t = alist(a),
  binom = alist(a, b), pois = alist(a), weibull = alist(a, b), nbinom = alist(a, b),
  f = alist(a, b), cauchy = alist(a, b), geom = alist(a)
)

distribution_calls <- function(prefix, distribution, ...) {
  calls_with_flags(
    paste0(prefix, distribution), c(quote(x), distribution_arguments[[distribution]]), ...
  )
}

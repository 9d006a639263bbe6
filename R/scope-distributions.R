# In some ranges R's own distribution functions lose digits, or miss a quantile, and the device's do
# not. with_gpu() must change no result, so R computes those elements, and the device the rest.

# Whether a probability, or its logarithm, is under `low` or within `high` of 1.
is_in_tails <- function(p, log.p, low, high = low) {
  if (log.p) {
    (p < log(low) & p > -Inf) | p > -high
  } else {
    (p < low & p > 0) | (1 - p < high & p < 1)
  }
}

# For each function, the elements that are R's. Each is given the arguments, and the device's
# `value`. Outside these ranges the two agree to 1e-8.
inexact_ranges <- local({
  # The incomplete beta ratio's terms underflow before it does.
  underflow <- 1e-230
  beta_tails <- function(value, log.p = FALSE, ...) is_in_tails(value, log.p, underflow)
  # R's search for a count allows for an absolute error in p, which near 1 spans several counts.
  count_tails <- function(p, log.p = FALSE, ...) is_in_tails(p, log.p, underflow, 1e-6)
  gamma_tails <- function(p, log.p = FALSE, ...) is_in_tails(p, log.p, 0, 1e-10)
  hard_beta <- function(p, a, b, log.p) {
    a < 0.1 | b < 0.1 | a > 1e6 | b > 1e6 | is_in_tails(p, log.p, 1e-50, 1e-10)
  }
  # R 4.2's search can stay at `size`. pbinom() is R's there too, so that qbinom() inverts it.
  skewed <- function(size, prob) size > 4000 & prob > 0.8
  # Where p is exactly at a jump, R's rounding can give the next count. A fair coin has one at 1/2.
  is_half <- function(p, log.p = FALSE, ...) p == if (log.p) log(0.5) else 0.5
  halves <- function(count, size, prob) prob == 0.5 & 2 * count + 1 == size
  fractional <- function(n, k, ...) n != floor(n) & k > n
  # R scales x first, which can underflow.
  tiny <- function(x) x > 0 & x < 1e-290
  list(
    dgamma = function(x, shape, ...) shape > 1e6 | tiny(x),
    dchisq = function(x, df, ...) df > 1e6 | tiny(x),
    dbeta = function(shape1, shape2, ...) shape1 > 1e6 | shape2 > 1e6,
    df = function(x, df1, df2, ...) df1 > 1e4 | df2 > 1e7 | tiny(x),
    dbinom = function(size, ...) size > 1e7,
    dpois = function(lambda, ...) lambda > 1e7,
    dnbinom = function(x, ...) x > 1e6,
    pbeta = beta_tails, pf = beta_tails, pnbinom = beta_tails,
    pbinom = function(value, q, size, prob, ...) {
      chosen <- skewed(size, prob) | beta_tails(value, ...)
      # At the jump this matters only to qbinom(), which has its own guard in a map.
      if (is_recorded(value)) chosen else chosen | halves(q, size, prob)
    },
    qbinom = function(value, p, size, prob, ...) {
      skewed(size, prob) | count_tails(p, ...) | (is_half(p, ...) & halves(value, size, prob))
    },
    qnbinom = function(value, p, size, ...) {
      count_tails(p, ...) | (is_half(p, ...) & value + 1 == size)
    },
    qpois = count_tails, qgamma = gamma_tails, qchisq = gamma_tails,
    qhyper = function(value, p, m, n, k, lower.tail = TRUE, log.p = FALSE) {
      at_jump <- abs(phyper(value, m, n, k, lower.tail) - if (log.p) exp(p) else p) < 1e-9
      m > 1e6 - n | is_in_tails(p, log.p, 1e-5) | at_jump
    },
    qbeta = function(p, shape1, shape2, log.p = FALSE, ...) hard_beta(p, shape1, shape2, log.p),
    # R subtracts 1 from the reciprocal of a beta quantile.
    qf = function(value, p, df1, df2, log.p = FALSE, ...) {
      hard_beta(p, df1 / 2, df2 / 2, log.p) | value * df1 / df2 < 1e-6 | value > 1e300
    },
    qt = function(p, df, log.p = FALSE, ...) df < 1 | is_in_tails(p, log.p, 1e-50),
    choose = fractional, lchoose = fractional,
    besselJ = function(nu, ...) nu < 0 & nu != floor(nu)
  )
})

# The `value` of the method that calls this, with R's elements in it. In a map the test is a guard,
# and a slice that fails it sends the whole map to R.
with_r_elements <- function(name, value) {
  # Floats, gradients and replays have no plain counterpart to agree with.
  if (!isTRUE(state$is_plain) || is.null(value) || type_of(value) != "double" ||
        (is_recorded(value) && !state$is_map)) {
    return(value)
  }
  original <- home_function(name)
  given <- given_arguments(names(formals(original)), parent.frame())
  numbers <- !names(given) %in% distribution_options
  given[numbers] <- lapply(given[numbers], function(x) {
    if (length(x) == 1L && !is_array(x)) as.vector(x) else recycle(x, length(value))
  })
  chosen <- call_with(inexact_ranges[[name]], c(given, list(value = reshaped(value))))
  if (!any(chosen, na.rm = TRUE)) {
    return(value)
  }
  if (is_recorded(value)) {
    stop_cuarray("argument", "some elements need R's own `", name, "`")
  }
  positions <- which(recycle(chosen, length(value)))
  picked <- function(x) if (is_array(x)) as_host(x[positions]) else x
  given[numbers] <- lapply(given[numbers], picked)
  value[positions] <- call_with(original, given)
  value
}

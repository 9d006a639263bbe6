#' Random numbers on the device
#'
#' These are [runif()], [rnorm()] and the like, drawn on the device. [set.seed()] makes them
#' repeatable, but they are not the numbers that base R gives for that seed. The draws are lazy, so
#' `mean(gpu_rnorm(1e9) > 3)` stores none of them. An array still has the same values each time that
#' it is read, and both back ends give the same draws, to rounding.
#'
#' The generator is Philox 4x32-10, and each call takes its 64-bit key from R's generator. A uniform
#' has 52 random bits and is never 0 or 1. Normals come from Box and Muller's method, and gamma,
#' beta and Dirichlet variates from Marsaglia and Tsang's. Counts come from inversion below a mean
#' of 32, and otherwise from Hoermann's transformed rejection. None of these is an approximation.
#'
#' @param n The number of draws. If `length(n)` is not 1, the length is taken.
#' @param min,max,mean,sd,meanlog,sdlog,rate,shape,scale,shape1,shape2,df,ncp,lambda,size,prob,mu
#'   The parameters of the base R function, on the host or the device. They are recycled to `n`.
#' @param alpha The Dirichlet's concentrations: a vector, or a matrix whose rows are recycled to
#'   `n`. A zero gives a share of zero.
#' @return A [gpuArray] of doubles, whatever the parameters' type. Counts are integers where R's
#'   are, unless a draw is too large for one. `gpu_rdirichlet()` gives a matrix with a row per draw,
#'   whose columns have the names of `alpha`. Invalid parameters give NaN or NA, as in base R, but
#'   no warning.
#' @seealso [gpu_sample()]
#' @examples
#' set.seed(1)
#' 4 * mean(gpu_runif(1e5)^2 + gpu_runif(1e5)^2 < 1)
#' gpu_rpois(5, gpu_rgamma(5, shape = 2, rate = 0.1))
#' gpu_rdirichlet(2, c(a = 1, b = 2, c = 7))
#' @name gpu_random
NULL

# 16 bits at a time, which every kind of R's generators gives evenly.
# The draws of a map share one key, which the tape varies.
random_key <- function() {
  if (.Call(C_draws_for_slices)) state$draw_key else floor(stats::runif(4L) * 65536)
}

random_state <- function() globalenv()$.Random.seed

restore_random_state <- function(seed) {
  if (!is.null(seed)) {
    assign(".Random.seed", seed, envir = globalenv()) # nolint: object_name_linter.
  }
}

# The key comes last, as the arguments may draw numbers of their own.
random_draws <- function(name, count, a, b = 0, key = random_key()) {
  .Call(C_random_draws, name, count, a, b, key)
}

check_draw_count <- function(n) {
  n <- read_operand(n)
  if (length(n) != 1L && !is.null(n) && (is.atomic(n) || is.list(n))) {
    return(as.double(length(n)))
  }
  count <- if (is.character(n)) {
    suppressWarnings(as.double(n))
  } else if (is.atomic(n)) {
    as.double(n)
  }
  if (!isTRUE(count >= 0 & count <= 2^52)) {
    stop_cuarray("argument", "invalid arguments: 'n' is ", describe_value(n))
  }
  trunc(count)
}

# A parameter as doubles with no attributes, on the side that it came from.
draw_parameter <- function(value, name) {
  if (is.double(value) && is.null(attributes(value))) {
    return(value)
  }
  value <- read_operand(value)
  if (!typeof(value) %in% c("logical", "integer", "double") || is.factor(value)) {
    stop_cuarray("argument", "invalid arguments: '", name, "' is ", describe_value(value))
  }
  if (is_numeric_gpu(value)) cast(value, "double", NULL) else as.double(value)
}

# Counts are integers unless one is too large. `reach` is the mean or the size, which settles that
# without drawing: 2^31 is thousands of standard deviations above 2e9.
as_counts <- function(draws, reach) {
  if (any(reach > 2e9, na.rm = TRUE)) integers_if_fit(draws) else cast(draws, "integer")
}

#' @rdname gpu_random
#' @export
gpu_runif <- function(n, min = 0, max = 1) {
  random_draws("runif", check_draw_count(n), draw_parameter(min, "min"), draw_parameter(max, "max"))
}

#' @rdname gpu_random
#' @export
gpu_rnorm <- function(n, mean = 0, sd = 1) {
  random_draws("rnorm", check_draw_count(n), draw_parameter(mean, "mean"), draw_parameter(sd, "sd"))
}

#' @rdname gpu_random
#' @export
gpu_rlnorm <- function(n, meanlog = 0, sdlog = 1) {
  count <- check_draw_count(n)
  random_draws("rlnorm", count, draw_parameter(meanlog, "meanlog"), draw_parameter(sdlog, "sdlog"))
}

#' @rdname gpu_random
#' @export
gpu_rexp <- function(n, rate = 1) {
  random_draws("rexp", check_draw_count(n), 1 / draw_parameter(rate, "rate"))
}

#' @rdname gpu_random
#' @export
gpu_rgamma <- function(n, shape, rate = 1, scale = 1 / rate) {
  both <- !missing(rate) && !missing(scale)
  rate <- draw_parameter(rate, "rate")
  if (both) {
    complaint <- "specify 'rate' or 'scale' but not both"
    if (!isTRUE(all(abs(rate * draw_parameter(scale, "scale") - 1) < 1e-15))) {
      stop_cuarray("argument", complaint)
    }
    warning(complaint)
  }
  random_draws(
    "rgamma", check_draw_count(n), draw_parameter(shape, "shape"), draw_parameter(scale, "scale")
  )
}

#' @rdname gpu_random
#' @export
gpu_rbeta <- function(n, shape1, shape2, ncp = 0) {
  count <- check_draw_count(n)
  shape1 <- draw_parameter(shape1, "shape1")
  shape2 <- draw_parameter(shape2, "shape2")
  if (missing(ncp)) {
    return(random_draws("rbeta", count, shape1, shape2))
  }
  # The non-central beta is a Poisson mixture over the first shape. It has no infinite shapes.
  checked <- function(shape) gpu_array(ifelse(is.finite(shape) & shape >= 0, shape, NaN), count)
  extra <- random_draws("rpois", count, draw_parameter(ncp, "ncp") / 2)
  random_draws("rbeta", count, checked(shape1) + extra, checked(shape2))
}

#' @rdname gpu_random
#' @export
gpu_rchisq <- function(n, df, ncp = 0) {
  count <- check_draw_count(n)
  df <- draw_parameter(df, "df")
  if (!missing(ncp)) {
    extra <- random_draws("rpois", count, draw_parameter(ncp, "ncp") / 2)
    df <- gpu_array(ifelse(df >= 0, df, NaN), count) + 2 * extra
  }
  random_draws("rchisq", count, df)
}

#' @rdname gpu_random
#' @export
gpu_rt <- function(n, df, ncp) {
  count <- check_draw_count(n)
  df <- draw_parameter(df, "df")
  if (missing(ncp)) {
    return(random_draws("rt", count, df))
  }
  gpu_rnorm(count, ncp) / sqrt(gpu_rchisq(count, df) / gpu_array(df, count))
}

#' @rdname gpu_random
#' @export
gpu_rnbinom <- function(n, size, prob, mu) {
  count <- check_draw_count(n)
  size <- draw_parameter(size, "size")
  if (!missing(mu)) {
    if (!missing(prob)) {
      stop_cuarray("argument", "'prob' and 'mu' both specified")
    }
    draws <- random_draws("rnbinom_mu", count, size, draw_parameter(mu, "mu"))
    return(if (is.integer(stats::rnbinom(0L, 1, mu = 1))) integers_if_fit(draws) else draws)
  }
  prob <- draw_parameter(prob, "prob")
  # The gamma variate behind a count is never this large.
  reach <- (2 * max(size, 0, na.rm = TRUE) + 1000) * max(1 / prob, 0, na.rm = TRUE)
  as_counts(random_draws("rnbinom", count, size, prob), reach)
}

#' @rdname gpu_random
#' @export
gpu_rpois <- function(n, lambda) {
  count <- check_draw_count(n)
  lambda <- draw_parameter(lambda, "lambda")
  as_counts(random_draws("rpois", count, lambda), lambda)
}

#' @rdname gpu_random
#' @export
gpu_rbinom <- function(n, size, prob) {
  count <- check_draw_count(n)
  size <- draw_parameter(size, "size")
  as_counts(random_draws("rbinom", count, size, draw_parameter(prob, "prob")), size)
}

#' @rdname gpu_random
#' @export
gpu_rdirichlet <- function(n, alpha) draw_dirichlet(n, alpha, random_key())

draw_dirichlet <- function(n, alpha, key) {
  count <- check_draw_count(n)
  alpha <- numeric_data(if (is.table(alpha)) unclass(alpha) else alpha, "alpha")
  if (length(dim(alpha)) > 2L) {
    stop_cuarray("shape", "'alpha' must be a vector or a matrix, not ", describe_shape(alpha))
  }
  labels <- if (is.matrix(alpha)) colnames(alpha) else names(alpha)
  extents <- as_dim(c(count, if (is.matrix(alpha)) ncol(alpha) else length(alpha)))
  shape <- list(dim = extents, dimnames = if (!is.null(labels)) list(NULL, labels))
  alpha <- draw_parameter(alpha, "alpha")
  if (count == 0 || length(alpha) == 0L) {
    return(reshaped(gpu_array(NA_real_, prod(extents)), shape))
  }
  rows <- length(alpha) / extents[[2L]]
  repeated <- .Call(
    C_strided_view, alpha, 0, c(rows, ceiling(count / rows), extents[[2L]]), c(1, 0, rows), NULL
  )
  shapes <- .Call(C_strided_view, repeated, 0, extents, c(1, rows * ceiling(count / rows)), NULL)
  # Gamma variates of small shapes underflow, so each row is divided by its largest in logarithms.
  shrink <- 2^-64
  logs <- gpu_eval(random_draws("rloggamma", prod(extents), shapes, shrink, key))
  by_row <- function(x, name) .Call(C_reduce_middle, x, name, FALSE, c(extents, 1), NULL)
  weights <- exp((logs - by_row(logs, "max")) * (1 / shrink))
  reshaped(weights / by_row(weights, "sum"), shape)
}

# How R's distribution functions and their kin reach inst/kernels/distributions/table.h.

# The arguments that are not recycled numbers.
distribution_options <- c("log", "lower.tail", "log.p", "ncp")

distribution_operands <- function(name) {
  setdiff(names(formals(home_function(name))), distribution_options)
}

# A method with the arguments of R's function.
distribution_method <- function(name) {
  arguments <- formals(home_function(name))
  symbols <- sapply(names(arguments), as.name)
  numbers <- symbols[distribution_operands(name)]
  # The gamma distribution's `scale` defaults to 1 / rate.
  has_rate_and_scale <- all(c("rate", "scale") %in% names(numbers))
  operands <- unname(numbers[names(numbers) != "rate" | !has_rate_and_scale])
  if (name == "besselK") {
    operands[[3L]] <- quote(as.logical(expon.scaled))
  }
  options <- symbols[names(symbols) %in% c("lower.tail", "log", "log.p")]
  names(options) <- sub("log.p", "log", names(options), fixed = TRUE)
  options$rare <- if (has_rate_and_scale) {
    quote(!missing(rate) && !missing(scale))
  } else if ("ncp" %in% names(symbols)) {
    quote(!missing(ncp))
  }
  on_device <- as.call(c(quote(map_distribution), name, as.call(c(quote(list), operands)), options))
  as.function(c(arguments, on_device), envir = topenv())
}

# A `rare` call goes through the host.
map_distribution <- function(name, numbers, lower.tail = TRUE, log = FALSE, rare = FALSE) {
  if (!rare) {
    result <- .Call(
      C_map_distribution, name, numbers, lower.tail, log, distribution_version_flags()
    )
    if (!is.null(result)) {
      return(result)
    }
  }
  original <- home_function(name)
  given <- given_arguments(names(formals(original)), parent.frame())
  if (any_blocks(given)) {
    blocks_elementwise(name, given)
  } else if (!rare && all_operands(numbers) && any(lengths(numbers) == 0L)) {
    given <- given[!names(given) %in% distribution_options]
    by_name <- function(...) call_with(original, `names<-`(list(...), names(given)))
    call_with(empty_result, c(by_name, unname(given)))
  } else {
    call_with(checked_on_host, c(name, given))
  }
}

# The flags of inst/kernels/distributions/basics.h that describe the running R.
distribution_version_flags <- function() {
  state$version_flags %or% {
    holds <- suppressWarnings(c(
      kStrictCounts = stats::dpois(1 + 1e-8, 1) == 0,
      kShortNormalTail = stats::pnorm(-38) == 0,
      kRoughNormalQuantile = stats::qnorm(-1e6, log.p = TRUE) < -1414.21,
      kFlatBetaBelow = stats::pbeta(0, 0, 1) == 1,
      kFlatBetaAbove = stats::pbeta(1, 1, 0) == 0,
      kUndefinedSuccesses = is.nan(stats::dbinom(1, Inf, 0.5)),
      kUndefinedNoSuccess = is.nan(stats::dbinom(0, Inf, 0.05))
    ))
    state$version_flags <- sum(bitwShiftL(2L, which(holds)))
  }
}

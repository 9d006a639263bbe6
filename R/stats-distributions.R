# How R's distribution functions and their kin reach inst/kernels/distributions/table.h.

# The arguments that are not recycled numbers.
distribution_options <- c("log", "lower.tail", "log.p", "ncp")

distribution_operands <- function(name) {
  setdiff(names(formals(home_function(name))), distribution_options)
}

# The engine's call in terms of the arguments of R's function, and the test of whether it applies.
# `by_mean` is code for whether the negative binomial has been given its mean.
distribution_code <- function(name, by_mean = quote(!missing(mu))) {
  symbols <- sapply(names(formals(home_function(name))), as.name)
  numbers <- symbols[distribution_operands(name)]
  # The gamma distribution's `scale` defaults to 1 / rate.
  has_rate_and_scale <- all(c("rate", "scale") %in% names(numbers))
  operands <- unname(numbers[names(numbers) != "rate" | !has_rate_and_scale])
  if (name == "besselK") {
    operands[[3L]] <- quote(as.logical(expon.scaled))
  }
  row <- name
  has_mean <- "mu" %in% names(numbers)
  if (has_mean) {
    either <- function(yes, no) {
      if (is.call(by_mean)) call("if", by_mean, yes, no) else if (by_mean) yes else no
    }
    operands <- c(operands[1:2], either(quote(mu), quote(prob)))
    row <- either(paste0(name, "_mu"), name)
  }
  usual <- if (has_mean) {
    quote(missing(prob) || missing(mu))
  } else if (has_rate_and_scale) {
    quote(missing(rate) || missing(scale))
  } else if ("ncp" %in% names(symbols)) {
    quote(missing(ncp))
  }
  numbers <- as.call(c(quote(list), operands))
  log <- symbols[["log"]] %or% symbols[["log.p"]] %or% FALSE
  code <- call("map_distribution", row, numbers, symbols[["lower.tail"]] %or% TRUE, log)
  list(call = code, numbers = numbers, usual = usual %or% TRUE)
}

distribution_short_path <- function(name) {
  code <- distribution_code(name)
  test <- code$usual
  if (name %in% names(inexact_ranges)) {
    test <- bquote(.(test) && !isTRUE(state$is_plain))
  }
  call("if", test, `[[<-`(code$call, 1L, quote(distribution)))
}

# A method with the arguments of R's function.
distribution_method <- function(name) {
  code <- distribution_code(name)
  if (name %in% names(inexact_ranges)) {
    code$call <- call("with_r_elements", name, code$call)
  }
  body <- bquote(
    (if (.(code$usual)) .(code$call)) %or%
      unusual_distribution(.(name), .(code$numbers), !.(code$usual))
  )
  as.function(c(formals(home_function(name)), body), envir = topenv())
}

map_distribution <- function(name, numbers, lower.tail, log) {
  .Call(C_quick_distribution, name, numbers, lower.tail, log)
}

# A `rare` call goes through the host.
unusual_distribution <- function(name, numbers, rare) {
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

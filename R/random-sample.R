#' Random samples and permutations on the device
#'
#' [sample()], drawn on the device with the generator of [gpu_runif()]. [set.seed()] repeats it.
#'
#' Without replacement, `prob` works as in base R: each pick is in proportion to the weights of the
#' elements that remain.
#'
#' @param x The elements to choose from, on the host or the device; or one number of at least 1,
#'   which stands for `1:x`.
#' @param size How many to choose. By default, as many as there are.
#' @param replace Whether an element may be chosen again.
#' @param prob Weights, one for each element, on the host or the device.
#' @return The chosen elements, with their names, as a [gpuArray]. If `x` is of a kind that the
#'   device does not hold, such as text, a factor or a list, the picks are downloaded and the result
#'   is of that kind.
#' @examples
#' set.seed(1)
#' gpu_sample(10)
#' mean(gpu_sample(faithful$waiting, replace = TRUE))
#' gpu_sample(c(-1, 1), 8, replace = TRUE, prob = c(0.2, 0.8))
#' @export
gpu_sample <- function(x, size, replace = FALSE, prob = NULL) {
  x <- buffer_as_array(x)
  counts_up <- length(x) == 1L && is.numeric(x) && isTRUE(as.double(x) >= 1 & as.double(x) < Inf)
  count <- if (counts_up) trunc(as.double(x)) else length(x)
  size <- if (missing(size)) count else check_sizes(size, "size", 1L)
  if (length(replace) != 1L) {
    refuse_argument(replace, "replace")
  }
  picks <- sample_positions(count, size, check_flag(replace, "replace"), prob)
  picks <- cast(picks, position_type(count), NULL)
  if (counts_up) {
    picks
  } else if (is_operand(x)) {
    exact_like(as_gpu(x)[picks, drop = FALSE], list(x))
  } else {
    to_host(x, "gpu_sample")[to_host(picks, "gpu_sample")]
  }
}

sample_positions <- function(count, size, replace, prob) {
  if (count > 4.5e15 || (count == 0 && size > 0)) {
    stop_cuarray("argument", "invalid first argument: it has ", describe_count(count), " elements")
  }
  if (!replace && size > count) {
    stop_cuarray(
      "argument", "cannot take a sample larger than the population when 'replace = FALSE': ",
      describe_count(size), " of ", describe_count(count)
    )
  }
  if (!is.null(prob)) {
    prob <- check_weights(prob, count, if (replace) 1 else max(size, 1))
  }
  if (size == 0) {
    gpu_array(0L, 0)
  } else if (!is.null(prob) && replace) {
    weighted_picks(prob, size)
  } else if (!is.null(prob)) {
    # Exponential clocks with these rates ring in the order of successive weighted picks.
    subvector(order(log(random_draws("rexp", count, 1)) - log(prob)), 0, size)
  } else if (replace) {
    random_draws("rindex", size, count)
  } else if (.Call(C_draws_for_slices) && count >= 1000 && count < .Machine$integer.max) {
    # Sorting each replicate's keys would take far longer.
    random_draws("rshuffle", size, count, size)
  } else if (size > count / 4) {
    subvector(order(random_draws("runif", count, 0, 1)), 0, size)
  } else {
    first_distinct_picks(count, size)
  }
}

check_weights <- function(prob, count, fewest_positive) {
  prob <- as_gpu(draw_parameter(prob, "prob"))
  problem <- if (length(prob) != count) {
    paste("incorrect number of probabilities:", length(prob), "for", describe_count(count))
  } else if (!all(is.finite(prob))) {
    "NA in probability vector"
  } else if (any(prob < 0)) {
    "negative probability"
  } else if (sum(prob > 0) < fewest_positive) {
    "too few positive probabilities"
  }
  if (!is.null(problem)) {
    stop_cuarray("argument", problem)
  }
  prob
}

weighted_picks <- function(prob, size) {
  # Running sums made in parallel may dip or rise by a rounding, which must not favour a zero.
  possible <- which(prob > 0)
  ends <- cummax(cumsum(prob[possible] / max(prob)))
  points <- random_draws("runif", size, 0, max(ends))
  possible[findInterval(points, ends, left.open = TRUE) + 1L, drop = FALSE]
}

# The first distinct values among picks with replacement, for a sample that is a small part of its
# population. Picks enough for all but the rarest luck are made at once.
first_distinct_picks <- function(count, size) {
  picks <- NULL
  while (length(picks) < size) {
    repeats <- size * (size / count)
    more <- random_draws("rindex", ceiling(size + repeats + 6 * sqrt(repeats)), count)
    more <- if (count > .Machine$integer.max) more else cast(more, "integer")
    picks <- unique(if (is.null(picks)) more else c(picks, more))
  }
  subvector(picks, 0, size)
}

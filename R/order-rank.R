tie_rules <- c("average", "first", "last", "random", "max", "min")

# Ranks within each stretch of `period` elements. Missing values come last, each in its turn.
ranks_within <- function(x, period, ties) {
  before <- (iota(length(x)) - 1L) %/% as.integer(period) * as.integer(period)
  ranks_in_order(x, order_within(x, period), before, ties)
}

# The same for any stretches, given x's order within them, and how many elements come `before` each
# element's stretch.
ranks_in_order <- function(x, positions, before, ties) {
  place <- iota(length(x))
  if (ties == "first" || length(x) == 0L) {
    return(scatter(place - before, positions))
  }
  values <- gpu_eval(gather(x, positions))
  differs <- values != gather(values, place - 1L)
  opens <- gpu_eval(is.na(differs) | differs | place - before == 1L)
  # The places at which each element's run of ties starts and ends.
  starts <- function() cumulate("cummax", place * opens)
  ends <- function() reverse(cumulate("cummin", reverse(where(run_ends(opens), place, length(x)))))
  ranks <- switch(
    ties,
    average = (as_gpu(starts(), "double") + ends()) / 2 - before,
    last = ends() - (place - starts()) - before,
    max = ends() - before,
    min = starts() - before,
    dense = {
      runs <- cumulate("cumsum", opens)
      runs - gather(runs, before + 1L) + 1L
    }
  )
  scatter(ranks, positions)
}

# Average ranks within each column of a real matrix, as doubles. NA stays NA.
rank_columns <- function(x) {
  extents <- c(NROW(x), NCOL(x))
  x <- reshaped(x)
  ranks <- ranks_within(x, max(extents[[1L]], 1L), "average")
  .Call(C_select_where, is.na(x), NA_real_, ranks, list(dim = extents))
}

# Base R draws one number for each value that is present, and orders ties by those.
random_ranks <- function(x) {
  absent <- is.na(x)
  draws <- gather(stats::runif(length(x) - sum(absent)), cumulate("cumsum", !absent))
  positions <- order_by(list(x, .Call(C_select_where, absent, 0, draws, NULL)))
  scatter(iota(length(x)), positions)
}

array_rank <- function(x, na.last = TRUE, ties.method = tie_rules) {
  ties <- with_error_class("argument", match.arg(ties.method, tie_rules))
  keeps <- identical(na.last, "keep")
  if (!is_sortable(x) || !(keeps || is_plain_logical(na.last))) {
    return(checked_on_host("rank", x, na.last, ties))
  }
  if (is.na(na.last)) {
    x <- subset_at(x, true_positions(!is.na(x)))
  }
  labels <- list(names = bare_labels(names(x)))
  x <- reshaped(x)
  ranks <- if (ties == "random") random_ranks(x) else ranks_within(x, max(length(x), 1L), ties)
  if (keeps) {
    ranks <- .Call(C_select_where, is.na(x), NA, ranks, NULL)
  } else if (isFALSE(na.last)) {
    count <- sum(is.na(x))
    ranks <- ranks + .Call(C_select_where, is.na(x), count - length(x), count, NULL)
  }
  cast(ranks, if (ties == "average") "double" else "integer", labels)
}

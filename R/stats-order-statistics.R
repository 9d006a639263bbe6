# Medians, quantiles and their kin for each of the slices of R/stats-slices.R.

# How many `values` each slice has, which is NA if it has none or misses one that `counts`, and a
# function that gives its value `of_rank`. A slice's zeros stand for `fill`.
sorted_slices <- function(slices, na.rm, values = slices$values, fill = 0) {
  sorted <- slices$sort(values)
  present <- gpu_eval(slices$size - slices$reduce(is.na(values), "sum"))
  of_stored <- function(rank) gather(sorted$values, gather(sorted$positions, sorted$before + rank))
  of_rank <- if (is.null(slices$zeros)) {
    of_stored
  } else {
    fill <- recycle(fill, length(present))
    lower <- slices$reduce(values < slices$broadcast(fill), "sum", TRUE)
    function(rank) {
      skipped <- (rank > lower) * slices$zeros
      where(rank > lower & rank - skipped <= lower, fill, of_stored(rank - skipped))
    }
  }
  counts <- where(present < (if (na.rm) 1 else slices$size) | present == 0, NA, present)
  list(counts = counts, is_empty = present == 0 & (na.rm | slices$size == 0), of_rank = of_rank)
}

sorted_extremes <- function(slices, values, name, na.rm) {
  sorted <- sorted_slices(slices, na.rm, values)
  found <- sorted$of_rank(if (name == "min") sorted$counts * 0 + 1 else sorted$counts)
  where(sorted$is_empty, if (name == "min") Inf else -Inf, found)
}

sorted_medians <- function(sorted) {
  middles <- c(
    sorted$of_rank(ceiling(sorted$counts / 2)), sorted$of_rank(floor(sorted$counts / 2) + 1)
  )
  .Call(C_reduce_middle, middles, "mean", FALSE, c(length(sorted$counts), 2, 1), NULL)
}

# As median() gives them: only the mean of two values makes a double of an integer.
slice_medians <- function(x, over, na.rm) {
  sorted <- sorted_slices(slices_of(x, over), na.rm)
  keeps_type <- is_integral(x) && !any(sorted$counts %% 2 == 0, na.rm = TRUE)
  if (keeps_type) cast(sorted_medians(sorted), typeof(x)) else cast_like(sorted_medians(sorted), x)
}

# The median distance of each slice's values from its centre.
median_deviations <- function(slices, centres, na.rm) {
  deviations <- abs(slices$values - slices$broadcast(centres))
  medians <- sorted_medians(sorted_slices(slices, na.rm, deviations, abs(centres)))
  where(is.na(centres), centres, medians)
}

# A column for each of the `probs`.
sorted_quantiles <- function(sorted, probs, type) {
  counts <- recycle(sorted$counts, length(sorted$counts) * length(probs))
  probs <- broadcast(probs, c(length(sorted$counts), length(probs)), 2L, NULL)
  places <- quantile_places(probs, counts, type)
  of_rank <- function(rank) sorted$of_rank(pmin(pmax(rank, 1), counts))
  blend(of_rank(places$below), of_rank(places$below + (places$weight > 0)), places$weight)
}

# Medians, quantiles and trimmed means, as plain R values.

# The values of the given ranks among the `present` ones that are not missing, in x's type.
values_of_rank <- function(x, ranks, present) {
  if (is_recorded(x)) {
    return(.Call(C_sort_values, x)[ranks])
  }
  distinct <- sort(unique(ranks))
  values <- .Call(C_select_ranks, x, distinct, present)
  # Selection gives 0 for a zero of either sign.
  if (is.double(x) && any(values == 0) && !any(x == 0 & 1 / x > 0, na.rm = TRUE)) {
    values[values == 0] <- -values[values == 0]
  }
  as.vector(values[match(ranks, distinct)], typeof(x))
}

# Sorting reads stored values, so a recorded array is computed only once.
count_present <- function(x) length(x) - as_host(sum(is.na(gpu_eval(x))))

#' @importFrom stats median
array_median <- function(x, na.rm = FALSE, ...) {
  if (!is_sortable(x)) {
    return(checked_on_host("median", x, na.rm, ...))
  }
  na.rm <- check_flag(na.rm, "na.rm")
  if (length(x) == 0L) {
    return(median(`names<-`(vector(typeof(x)), names(x))))
  }
  x <- reshaped(x)
  present <- count_present(x)
  if (present == 0 || (present < length(x) && !na.rm)) {
    return(as.vector(NA, typeof(x)))
  }
  if (present %% 2 == 1) {
    values_of_rank(x, (present + 1) / 2, present)
  } else {
    mean(values_of_rank(x, present / 2 + 0:1, present))
  }
}

trimmed_mean <- function(x, trim, na.rm) {
  x <- reshaped(x)
  present <- count_present(x)
  if (present == 0 || (present < length(x) && !na.rm)) {
    return(if (na.rm || length(x) == 0L) NaN else NA_real_)
  }
  if (trim >= 0.5) {
    return(median(x, na.rm = TRUE))
  }
  cut <- floor(present * trim)
  reduce_all(.Call(C_sort_values, x)[(cut + 1):(present - cut)], "mean")
}

# Hyndman and Fan (1996) define each type of sample quantile as (1 - weight) times the value of rank
# `below`, plus `weight` times the next.
quantile_places <- function(probs, count, type) {
  if (type == 7L) {
    place <- 1 + (count - 1) * probs
    return(list(below = floor(place), weight = place - floor(place)))
  }
  # A place that is a rank but for rounding counts as that rank. R's versions differ on how near.
  fuzz <- 4 * .Machine$double.eps
  relative <- "fuzz" %in% names(formals(asNamespace("stats")$quantile.default))
  if (type <= 3L) {
    place <- count * probs - if (type == 3L) 0.5 else 0
    below <- floor(if (relative) place * (1 + fuzz) else place)
    at_rank <- switch(type, 0, 0.5, below %% 2)
    off_rank <- if (type == 3L) place != below else place > below
    return(list(below = below, weight = ifelse(off_rank, 1, at_rank)))
  }
  alpha <- c(0, 0.5, 0, 1, 1 / 3, 3 / 8)[[type - 3L]]
  beta <- if (type == 4L) 1 else alpha
  place <- alpha + probs * (count + 1 - alpha - beta)
  below <- floor(if (relative) place * (1 + fuzz) else place + fuzz)
  list(below = below, weight = ifelse(place - below < fuzz, 0, place - below))
}

# Between equal values a derivative is still shared, so only those that are not recorded are kept.
blend <- function(low, high, weight) {
  is_end <- !(weight > 0 & weight < 1) | (low == high & !(is_recorded(low) & is.finite(low)))
  where(is_end, where(weight >= 1, high, low), (1 - weight) * low + weight * high)
}

interpolate <- function(low, high, weight) {
  if (is_recorded(low) && is.double(low)) {
    return(blend(low, high, weight))
  }
  between <- which(weight > 0 & weight < 1 & low != high)
  values <- ifelse(weight >= 1, high, low)
  if (length(between) > 0L) {
    values[between] <- ((1 - weight) * low + weight * high)[between]
  }
  values
}

#' @importFrom stats quantile
array_quantile <- function(
  x,
  probs = seq(0, 1, 0.25),
  na.rm = FALSE,
  names = TRUE,
  type = 7,
  digits = 7,
  ...
) {
  probs <- to_host(probs, "quantile")
  if (!is_sortable(x) || !is_count(type) || type > 9 || "fuzz" %in% ...names()) {
    return(checked_on_host("quantile", x, probs, na.rm, names, type, digits, ...))
  }
  x <- reshaped(x)
  present <- count_present(x)
  # On a few values like x's, base R makes its checks and shows the result's names and type.
  like <- as.vector(c(if (present > 0) 1L, if (present < length(x)) NA), typeof(x))
  result <- with_error_class("argument", quantile(like, probs, na.rm, names, type, digits))
  known <- which(!is.na(probs))
  if (present == 0 || length(known) == 0L) {
    return(result)
  }
  places <- quantile_places(base::pmin(base::pmax(probs[known], 0), 1), present, type)
  ranks <- c(places$below, places$below + (places$weight > 0))
  values <- matrix(values_of_rank(x, base::pmin(base::pmax(ranks, 1), present), present), ncol = 2L)
  result <- if (is_array(values)) as_gpu(result) else result
  result[known] <- interpolate(values[, 1L], values[, 2L], places$weight)
  result
}

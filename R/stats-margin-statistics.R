# The row and column statistics of matrixStats and MatrixGenerics.

# A centre for each slice. matrixStats recycles only a single number.
slice_centres <- function(center, x, over) {
  count <- if (over == "rows") nrow(x) else ncol(prototype_of(x))
  if (!is_real_operand(center) || !length(center) %in% c(1, count)) {
    stop_cuarray(
      "argument", "'center' must have a number for each of the ", count, " ", over, ", not ",
      describe_value(center)
    )
  }
  recycle(cast(center, "double", NULL), count)
}

margin_variances <- function(x, over, na.rm = FALSE, center = NULL) {
  if (is.null(center)) {
    return(slice_variances(x, over, na.rm))
  }
  centres <- slice_centres(center, x, over)
  counts <- reduce_slices(x, "sum", over, na.rm, counted = TRUE)$counts
  variances <- centred_squares(x, over, centres, na.rm) / (counts - 1)
  where(counts < 2, NA, where(is.infinite(centres), NaN, variances))
}

margin_medians <- function(x, over, na.rm = FALSE) {
  sorted <- sorted_slices(slices_of(x, over), na.rm)
  where(sorted$is_empty, NaN, sorted_medians(sorted))
}

margin_mads <- function(x, over, center = NULL, constant = 1.4826, na.rm = FALSE) {
  centres <- if (is.null(center)) margin_medians(x, over, na.rm) else slice_centres(center, x, over)
  mads <- constant * median_deviations(slices_of(x, over), gpu_eval(centres), na.rm)
  if (is.null(center)) where(is.infinite(centres), NaN, mads) else mads
}

margin_extremes <- function(x, over, na.rm, names) {
  found <- lapply(names, function(name) reduce_slices(x, name, over, na.rm)$values)
  values <- if (length(found) == 1L) found[[1L]] else call_with(cbind, found)
  if (gpu_type(x) == "integer") integers_if_fit(values) else values
}

margin_quantiles <- function(x, over, probs = seq(0, 1, 0.25), na.rm = FALSE, type = 7L, ...) {
  sorted <- sorted_slices(slices_of(x, over), na.rm)
  values <- sorted_quantiles(sorted, base::pmin(base::pmax(probs, 0), 1), type)
  # These types pick values, which stay whole.
  stays_whole <- is_integral(stored_values(x)) && !is_sparse(x) && type %in% c(1, 3)
  shape <- list(dim = as_dim(c(length(sorted$counts), length(probs))))
  cast(values, if (stays_whole) typeof(x) else "double", shape)
}

# `f` takes each slice as one stretch. Its result has x's shape.
along_margin <- function(x, over, f) {
  x <- dense_block(x)
  x <- reshaped(x, list(dim = dim(x)))
  turn <- if (over == "rows") t else identity
  x <- turn(x)
  turn(reshaped(f(reshaped(x), nrow(x)), list(dim = dim(x))))
}

# The method has matrixStats' names for its arguments.
margin_ranks <- function(x, over, ties.method = "max", preserveShape = FALSE) { # nolint
  rules <- c(tie_rules, "dense")
  ties <- rules[charmatch(ties.method[[1L]], rules)]
  ranks <- along_margin(x, over, function(values, period) {
    ranks <- where(is.na(values), NA, ranks_within(values, period, ties))
    cast(ranks, if (ties == "average") "double" else "integer")
  })
  if (over == "rows" || preserveShape) ranks else t(ranks)
}

margin_cumsums <- function(x, over) {
  along_margin(x, over, function(values, period) cumulate("cumsum", values, period, NULL))
}

# Over the largest term, that and its ties are counted apart, so that a tiny rest keeps its digits.
exponentials_part <- function(x, over, tops, na.rm) {
  slices <- slices_of(x, over)
  sums <- function(f) {
    zeros <- slices$zeros
    unstored <- if (is.null(zeros)) 0 else where(zeros > 0, zeros * f(-tops), 0)
    slices$reduce(f(slices$values - slices$broadcast(tops)), "sum", na.rm) + unstored
  }
  list(sums(function(gaps) gaps == 0), sums(function(gaps) exp(gaps) * (gaps < 0)))
}

margin_log_sum_exps <- function(x, over, na.rm = FALSE) {
  tops <- gpu_eval(reduce_slices(x, "max", over, na.rm)$values)
  sums <- fold_blocks("exponentials_part", "+", x, over, tops, na.rm)
  where(is.finite(tops), tops + log1p(sums[[1L]] - 1 + sums[[2L]]), tops)
}

# Each takes a matrix, what its slices are, and the arguments that follow `rows` and `cols`.
margin_statistics <- list(
  Vars = margin_variances, Medians = margin_medians, Mads = margin_mads,
  Sds = function(x, over, na.rm = FALSE, center = NULL) {
    sqrt(margin_variances(x, over, na.rm, center))
  },
  Mins = function(x, over, na.rm = FALSE) margin_extremes(x, over, na.rm, "min"),
  Maxs = function(x, over, na.rm = FALSE) margin_extremes(x, over, na.rm, "max"),
  Ranges = function(x, over, na.rm = FALSE) margin_extremes(x, over, na.rm, c("min", "max")),
  Ranks = margin_ranks, Quantiles = margin_quantiles, Cumsums = margin_cumsums,
  LogSumExps = margin_log_sum_exps
)

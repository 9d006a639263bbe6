# Summaries of the slices of an array, a sparse matrix or blocks, each written once. A part
# summarises one block, a rule merges two parts, and what is left finishes the result. An array or a
# sparse matrix is a single block.
#
# `over` says what one slice is: "all", "columns", "rows", the middle of three extents, or a line of
# a layout whose entries are x's values. Blocks take only the first two.

# A block's `values` as doubles, the `size` of a slice, and functions that `reduce` such values to
# one for each slice, `broadcast` those back, and `sort` them. A sparse block's slices also have
# `zeros`.
slices_of <- function(x, over) {
  if (is_sparse(x)) {
    return(sparse_slices(x, over))
  }
  if (is.list(over)) {
    return(line_slices(with_values(over, x), line_lengths(over)))
  }
  extents <- if (is.numeric(over)) {
    over
  } else {
    switch(
      over,
      all = c(1, length(x), 1),
      columns = c(1, NROW(x), NCOL(x)),
      rows = c(NROW(x), NCOL(x), 1)
    )
  }
  list(
    values = as_double_precision(reshaped(x)), size = extents[[2L]],
    reduce = function(values, name, na.rm = FALSE) {
      .Call(C_reduce_middle, values, name, na.rm, extents, NULL)
    },
    broadcast = function(values) broadcast(values, extents, c(1L, 3L), NULL),
    sort = function(values) {
      along <- c(2L, 1L, 3L)
      values <- .Call(C_strided_view, values, 0, extents[along], strides_of(extents)[along], NULL)
      before <- (iota(prod(extents[-2L])) - 1) * extents[[2L]]
      list(values = values, positions = order_within(values, extents[[2L]]), before = before)
    }
  )
}

# Over all of x, it reduces to sums and means, and to whatever else zeros do not change.
sparse_slices <- function(x, over) {
  if (over != "all") {
    return(sparse_line_slices(layout_by(x, over == "columns")))
  }
  stored <- slices_of(stored_values(x), over)
  slices <- list(
    size = length(x), zeros = length(x) - stored$size, values = stored$values,
    broadcast = stored$broadcast
  )
  with_sums(slices, function(values) stored$reduce(values, "sum"), stored$reduce)
}

sparse_line_slices <- function(layout) {
  line_slices(layout, layout$width, layout$width - line_lengths(layout))
}

# It reduces to sums, means and extremes. A layout of groups has a mask of what `opens` each.
line_slices <- function(layout, size, zeros = NULL) {
  slices <- list(
    size = size, zeros = zeros, values = as_double_precision(layout$values),
    broadcast = function(values) gather(values, entry_lines(layout) + 1L),
    sort = function(values) {
      positions <- order_of_indices(entry_lines(layout), line_count(layout), order_by(list(values)))
      before <- subvector(layout$starts, 0, line_count(layout))
      list(values = values, positions = positions, before = before)
    }
  )
  add <- function(values) {
    if (is.null(layout$opens)) {
      return(line_sums(layout, values))
    }
    .Call(C_sum_groups, values, iota(length(values)), layout$opens, FALSE)
  }
  slices <- with_sums(slices, add, function(...) sorted_extremes(slices, ...))
}

# `add` gives each slice's sum, and `other` does what is neither a sum nor a mean.
with_sums <- function(slices, add, other) {
  slices$reduce <- function(values, name, na.rm = FALSE) {
    if (!name %in% c("sum", "mean")) {
      return(other(values, name, na.rm))
    }
    counts <- if (name == "mean") slice_counts(slices, na.rm)
    present <- if (na.rm) zero_unless(values, !is.na(values)) else values
    sum_in_range(present, if (is.null(counts)) add else function(values) add(values) / counts)
  }
  slices
}

# R adds in a wider range than that of doubles. A sum that is not finite is therefore redone on
# values that have been scaled down by a power of two.
sum_in_range <- function(values, add) {
  sums <- add(values)
  if (all(is.finite(sums))) sums else where(is.finite(sums), sums, add(values * 2^-64) * 2^64)
}

slice_counts <- function(slices, na.rm) {
  slices$size - if (na.rm) slices$reduce(is.na(slices$values), "sum") else 0
}

# A reduction of the engine on each slice. It gives the `values`, the `size` of a slice, whether x
# is `integral`, and if `counted` how many values each slice has.
reduce_slices <- function(x, name, over, na.rm = FALSE, counted = name == "mean" && is_blocks(x)) {
  fold_blocks("slices_part", "merge_slices", x, name, over, na.rm, counted)[[1L]]
}

slices_part <- function(x, name, over, na.rm, counted) {
  slices <- slices_of(x, over)
  values <- slices$reduce(slices$values, name, na.rm)
  list(list(
    name = name, values = values, size = slices$size, integral = is_integral(stored_values(x)),
    counts = if (counted) recycle(slice_counts(slices, na.rm), length(values))
  ))
}

# Every reduction but the mean gives the whole from its own results for the parts.
merge_slices <- function(a, b) {
  values <- if (a$name == "mean") {
    pooled_means(a, b)
  } else {
    .Call(C_reduce_middle, c(a$values, b$values), a$name, FALSE, c(length(a$values), 2, 1), NULL)
  }
  list(
    name = a$name, values = eval_async(values), size = a$size + b$size,
    integral = all(a$integral, b$integral),
    counts = if (!is.null(a$counts)) eval_async(a$counts + b$counts)
  )
}

# A constant slice keeps its exact value, and no sum can overflow.
pooled_means <- function(a, b) {
  share <- b$counts / (a$counts + b$counts)
  gap <- b$values - a$values
  means <- where(is.finite(gap), a$values + gap * share, a$values * (1 - share) + b$values * share)
  where(a$counts == 0, b$values, where(b$counts == 0, a$values, means))
}

# Each slice's sum of squares about its centre, in units of `scale`.
centred_squares <- function(x, over, centres, na.rm = FALSE, scale = 1) {
  fold_blocks("squares_part", "merge_slices", x, over, centres, na.rm, scale)[[1L]]$values
}

squares_part <- function(x, over, centres, na.rm, scale) {
  slices <- slices_of(x, over)
  square <- function(deviations) abs(deviations * (1 / scale))^2
  # Only missing data gives NA, or is left out. A NaN that the arithmetic made stays.
  squares <- square(slices$values - slices$broadcast(centres))
  sums <- slices$reduce(where(is.na(slices$values), if (na.rm) 0 else NA, squares), "sum")
  sums <- if (is.null(slices$zeros)) sums else eval_async(sums + slices$zeros * square(centres))
  list(list(name = "sum", values = sums))
}

# The engine's reduction takes one pass over a whole array. Blocks take two, since merging squares
# about each one's own mean loses digits far from the origin. So does a record: a map's slice stays
# in the cache, where two short steps take a third of the time of that reduction's long one.
slice_variances <- function(x, over, na.rm) {
  if (is_real_operand(x) && !is.list(over) && !is_recorded(x)) {
    return(reduce_slices(x, "var", over, na.rm)$values)
  }
  means <- reduce_slices(x, "mean", over, na.rm, counted = TRUE)
  # Dividing by this is exact, and keeps the squares' sum in range wherever their mean is.
  scale <- 2^ceiling(log2(max(means$size, 1)) / 2)
  squares <- centred_squares(x, over, means$values, na.rm, scale)
  where(means$counts < 2, NA, squares / (means$counts - 1) * scale^2)
}

# R's function `name` of each slice, in the type that R gives.
summarise_slices <- function(x, name, over, na.rm, attributes = NULL) {
  if (name == "median") {
    return(reshaped(slice_medians(x, over, na.rm), attributes))
  }
  if (name %in% c("var", "sd")) {
    variances <- slice_variances(x, over, na.rm)
    return(cast_like(if (name == "sd") sqrt(variances) else variances, x, attributes))
  }
  found <- reduce_slices(x, name, over, na.rm)
  if (name %in% c("any", "all")) {
    cast(found$values, "logical", attributes)
  } else if (found$integral && name %in% c("sum", "min", "max")) {
    integers_if_fit(reshaped(found$values, attributes))
  } else {
    cast_like(found$values, x, attributes)
  }
}

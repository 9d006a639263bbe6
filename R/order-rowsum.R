# Sums of a matrix's rows by group.

array_rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (!has_columns(x) || !is_grouping(group) || !is_plain_flag(reorder) || !is_plain_flag(na.rm)) {
    return(checked_on_host("rowsum", x, group, reorder, na.rm = na.rm))
  }
  if (!is.numeric(x)) {
    stop_cuarray("argument", "'x' must be numeric, not of type ", typeof(x))
  }
  groups <- groups_for_rowsum(group, NROW(x), reorder)
  extents <- unname(c(length(groups$labels), NCOL(x)))
  sums <- reshaped(.Call(C_sum_groups, x, groups$listed, groups$opens, na.rm), list(dim = extents))
  if (is.integer(x) && sum(abs(x), na.rm = TRUE) > .Machine$integer.max) {
    sums <- where(reshaped(overflows_on_the_way(x, groups), list(dim = extents)), NA, sums)
  }
  if (!is.null(groups$rows)) {
    sums <- sums[groups$rows, , drop = FALSE]
  }
  labels <- list(groups$labels, if (is.matrix(x)) colnames(x))
  cast(sums, gpu_type(x), list(dim = extents, dimnames = labels))
}

# R's sum of integers is NA once a partial sum is too large, whatever the total.
overflows_on_the_way <- function(x, groups) {
  listed <- bare_matrix(x)[groups$listed, , drop = FALSE]
  listed <- zero_unless(listed, !is.na(listed))
  running <- cumulate("cumsum", listed, nrow(listed), list(dim = dim(listed)))
  firsts <- gather(true_positions(groups$opens), cumulate("cumsum", groups$opens))
  partial <- running - (running - listed)[firsts, , drop = FALSE]
  too_large <- abs(partial) > .Machine$integer.max
  .Call(C_sum_groups, too_large + 0, iota(nrow(listed)), groups$opens, FALSE) > 0
}

is_grouping <- function(group) is.atomic(group) && length(group) <= .Machine$integer.max

groups_for_rowsum <- function(group, rows, reorder) {
  if (!is_grouping(group) || length(group) != rows) {
    stop_cuarray("shape", "incorrect length for 'group': ", length(group), " for ", rows, " rows")
  }
  if (is_sortable(group)) {
    number_groups(reshaped(group), reorder)
  } else {
    label_groups(to_host(group, "rowsum"), reorder)
  }
}

# The rows listed by group in rising order, with a mask of each group's first.
group_rows <- function(group) {
  listed <- order_by(list(group), missing = "apart")
  list(listed = listed, opens = run_starts(list(group), listed))
}

# The same with the groups' labels, and their order in the result if that is another.
number_groups <- function(group, reorder) {
  groups <- group_rows(group)
  firsts <- gather(groups$listed, true_positions(groups$opens))
  values <- gather(group, firsts)
  labels <- positions_on_host(values)
  if (anyNA(labels)) {
    warning("missing values for 'group'", call. = FALSE)
  }
  # NA and NaN are two groups, which keep the order in which they appear.
  if (!reorder || anyNA(labels)) {
    groups$rows <- order_by(c(if (reorder) list(values), list(firsts)))
    labels <- labels[positions_on_host(groups$rows)]
  }
  c(groups, list(labels = as.character(labels)))
}

# Base R orders and names the distinct values of a factor, of text or of another class.
label_groups <- function(group, reorder) {
  if (!is.null(dim(group))) {
    dim(group) <- NULL
  }
  distinct <- unique(group)
  sample <- with_error_class("argument", rowsum(seq_along(distinct), distinct, reorder))
  codes <- if (is.factor(group)) unclass else identity
  numbers <- match(codes(group), codes(distinct[as.vector(sample)]))
  c(group_rows(reshaped(numbers)), list(labels = rownames(sample)))
}

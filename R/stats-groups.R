# tapply() and ave(). The factors stay on the host, and number the groups.

# Any other function is called once for each group, which pays only for so many.
most_called_groups <- 1000L

grouped_summaries <- c("sum", "mean", "min", "max", "median", "var", "sd")

# The name of a function that is run on all groups at once, or NULL.
grouped_summary_name <- function(f, ...) {
  is_plain <- ...length() == 0L || (identical(...names(), "na.rm") && is_plain_flag(..1))
  if (is_plain) function_name(f, grouped_summaries)
}

# The groups that occur among `codes`: their `cells`, the elements `listed` group after group, and a
# `layout` with a line for each group. An element whose code is NA is in none.
groups_of_codes <- function(codes) {
  codes <- gpu_eval(reshaped(codes))
  listed <- subvector(order_by(list(codes)), 0, length(codes) - sum(is.na(codes)))
  count <- length(listed)
  opens <- run_starts(list(codes), listed)
  firsts <- true_positions(opens)
  layout <- new_layout(c(firsts - 1L, count), recycle(0L, count), opens, 1)
  list(
    cells = positions_on_host(gather(codes, gather(listed, firsts))), listed = listed,
    layout = c(layout, list(opens = opens))
  )
}

suits_device <- function(groups, name) {
  length(groups$cells) > 0L && (!is.null(name) || length(groups$cells) <= most_called_groups)
}

grouped_summary <- function(x, groups, name, na.rm = FALSE) {
  summarise_slices(gather(x, groups$listed), name, groups$layout, na.rm)
}

# A list of f's value for each group's elements, which stay on the device.
call_on_groups <- function(x, groups, f, ...) {
  starts <- positions_on_host(groups$layout$starts)
  x <- subset_at(reshaped(x, list(names = names(x))), groups$listed)
  lapply(seq_along(groups$cells), function(k) {
    f(subvector(x, starts[[k]], starts[[k + 1L]] - starts[[k]]), ...)
  })
}

array_tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  FUN <- if (!is.null(FUN)) with_error_class("argument", match.fun(FUN))
  INDEX <- to_host(INDEX, "tapply")
  by_base <- function() {
    checked_on_host("tapply", X, INDEX, FUN, ..., default = default, simplify = simplify)
  }
  if (!is_sortable(X) || length(X) == 0L || is.language(INDEX)) {
    return(by_base())
  }
  factors <- lapply(if (is.list(INDEX)) INDEX else list(INDEX), as.factor)
  codes <- with_error_class("argument", base::tapply(seq_along(X), factors))
  if (is.null(FUN)) {
    return(codes)
  }
  groups <- groups_of_codes(codes)
  name <- if (all(isTRUE(simplify), is_operand(default), length(default) == 1L)) {
    grouped_summary_name(FUN, ...)
  }
  if (!suits_device(groups, name)) {
    return(by_base())
  }
  labels <- lapply(factors, levels)
  if (is.null(name)) {
    values <- call_on_groups(X, groups, FUN, ...)
    return(arranged_by_base(values, groups$cells, labels, default, simplify))
  }
  values <- grouped_summary(X, groups, name, ...)
  result <- recycle(default, prod(lengths(labels)))
  result <- if (is.logical(default) && is.na(default)) cast(result, type_of(values)) else result
  result[groups$cells] <- values
  reshaped(result, list(dim = lengths(labels, FALSE), dimnames = labels))
}

# Base R's tapply() is given one element for each group, which stands for its value.
arranged_by_base <- function(values, cells, labels, default, simplify) {
  places <- asplit(arrayInd(cells, lengths(labels)), 2L)
  factors <- Map(labels, places, f = function(levels, codes) {
    structure(as.integer(codes), levels = levels, class = "factor")
  })
  value_of <- function(k) if (length(values[[k]]) == 1L) as_host(values[[k]]) else values[[k]]
  base::tapply(seq_along(values), factors, value_of, default = default, simplify = simplify)
}

array_ave <- function(x, ..., FUN = mean) {
  FUN <- with_error_class("argument", match.fun(FUN))
  if (missing(...)) {
    x[] <- FUN(x)
    return(x)
  }
  factors <- to_host(list(...), "ave")
  codes <- as.integer(with_error_class("argument", call_with(interaction, factors)))
  groups <- if (is_sortable(x) && length(codes) == length(x)) groups_of_codes(codes)
  name <- grouped_summary_name(FUN)
  if (!suits_device(groups, name)) {
    return(call_with(checked_on_host, c(list("ave", x), factors, FUN = FUN)))
  }
  values <- if (!is.null(name)) {
    gather(grouped_summary(x, groups, name), entry_lines(groups$layout) + 1L)
  } else {
    call_with(c, call_on_groups(x, groups, function(own) `[<-`(own, TRUE, value = FUN(own))))
  }
  x[groups$listed] <- values
  x
}

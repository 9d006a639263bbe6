# The name of a function that apply() runs on all slices at once, or NULL.
slice_function_name <- function(f) function_name(f, rows_with("slices"))

array_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  if (!is.function(FUN)) {
    FUN <- with_error_class("argument", get(as.character(FUN), parent.frame(), mode = "function"))
  }
  name <- slice_function_name(FUN)
  plain <- !is.null(name) &&
    isTRUE(simplify) &&
    is_operand(X) &&
    length(X) > 0L &&
    (...length() == 0L ||
      (identical(...names(), function_table[[name]]$slices) && is_plain_flag(..1)))
  if (plain && name %in% c("sum", "prod", "cumsum", "cumprod")) {
    require_exact_totals("apply", list(X = X, MARGIN = MARGIN, FUN = FUN, ...))
  }
  result <- if (plain) apply_on_device(X, as_host(MARGIN), name, ...length() > 0L && ..1)
  result %or% base::apply(to_host(X, "apply"), MARGIN, FUN, ..., simplify = simplify)
}

# NULL for a case that is left to the host.
apply_on_device <- function(x, MARGIN, name, na.rm) {
  # Base R checks the margins on a small array like x, and shows the result's type and labels.
  small <- base::pmin(dim(x), 2L)
  labels <- if (!is.null(dimnames(x))) Map(utils::head, dimnames(x), small)
  like <- if (is.array(x)) array(scalar_prototype(x), small, labels) else scalar_prototype(x)
  model <- with_error_class("argument", base::apply(like, MARGIN, get(name, asNamespace("stats"))))
  kept <- if (is.character(MARGIN)) match(MARGIN, names(dimnames(x))) else seq_along(small)[MARGIN]
  across <- seq_along(small)[-kept]
  irregular <- length(kept) == 0L || length(kept) != length(MARGIN) || anyDuplicated(kept) > 0L
  covariances <- name == "var" && length(across) == 2L
  unordered <- is.complex(x) && !name %in% c("sum", "mean", "prod", "cumsum", "cumprod")
  too_long <- name == "median" && !is_sortable(x)
  if (irregular || covariances || unordered || too_long) {
    return(NULL)
  }
  size <- prod(dim(x)[across])
  values <- if (name %in% cumulative_functions) {
    cumulate(name, contiguous_slices(x, kept), size, NULL)
  } else {
    summarise_margins(x, kept, name, na.rm)
  }
  if (!is.null(values)) {
    reshaped(values, applied_shape(x, kept, length(values) / prod(dim(x)[kept]), model))
  }
}

# `model` is base R's result for a small array like x. Each slice gives `size` values.
applied_shape <- function(x, kept, size, model) {
  labels <- dimnames(x)[kept]
  if (size == 1 && length(kept) == 1L) {
    return(list(names = labels[[1L]]))
  }
  if (size > 1 && !is.null(dimnames(model))) {
    own <- if (!is.null(dimnames(model)[[1L]])) dimnames(x)[-kept][[1L]]
    labels <- c(list(own), labels)
  }
  list(
    dim = as_dim(c(if (size > 1) size, dim(x)[kept])),
    dimnames = if (!is.null(dimnames(model))) `names<-`(labels, names(dimnames(model)))
  )
}

# x's values with each slice in one stretch.
contiguous_slices <- function(x, kept) {
  along <- c(seq_along(dim(x))[-kept], kept)
  .Call(C_strided_view, x, 0, dim(x)[along], strides_of(dim(x))[along], NULL)
}

# One value for each slice, or NULL.
summarise_margins <- function(x, kept, name, na.rm) {
  extents <- unname(dim(x))
  across <- seq_along(extents)[-kept]
  size <- prod(extents[across])
  if (name == "median") {
    return(slice_medians(contiguous_slices(x, kept), size, na.rm))
  }
  # Slices that span neighbouring dimensions are reduced where they lie.
  in_place <- length(across) > 0L && !is.unsorted(kept) && all(diff(across) == 1L)
  inner <- if (in_place) prod(extents[seq_len(across[[1L]] - 1L)]) else 1
  over <- c(inner, size, length(x) / inner / size)
  x <- if (in_place) reshaped(x) else contiguous_slices(x, kept)
  if (!startsWith(name, "which.")) {
    return(summarise_slices(x, name, over, na.rm))
  }
  # A slice with no values gives an empty result, and apply() then a list.
  positions <- reduce_slices(x, name, over)$values
  if (min(positions) > 0) cast(positions, "integer")
}

slice_medians <- function(x, size, na.rm) {
  positions <- order_within(x, size)
  counts <- .Call(C_reduce_middle, !is.na(x), "sum", FALSE, c(1, size, length(x) / size), NULL)
  counts <- .Call(C_select_where, counts < (if (na.rm) 1 else size), NA, counts, NULL)
  before <- (iota(length(counts)) - 1) * size
  of_rank <- function(rank) gather(x, gather(positions, before + rank))
  low <- of_rank(ceiling(counts / 2))
  # Only the mean of two values makes a double of an integer.
  if (!is.double(x) && !any(counts %% 2 == 0, na.rm = TRUE)) {
    return(low)
  }
  middles <- c(low, of_rank(floor(counts / 2) + 1))
  .Call(C_reduce_middle, middles, "mean", FALSE, c(length(counts), 2, 1), NULL)
}

blocks_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  name <- slice_function_name(with_error_class("argument", match.fun(FUN)))
  known <- c("sum", "min", "max", "any", "all", "mean", "sd", "var")
  plain <- ...length() == 0L || (identical(...names(), "na.rm") && is_plain_flag(..1))
  if (!all(isTRUE(name %in% known), plain, isTRUE(MARGIN %in% 1:2), is_block_matrix(X), simplify)) {
    stop_cuarray(
      "argument", "apply() on a gpuBlocks takes a matrix, one margin, 'na.rm', and one of ",
      toString(known)
    )
  }
  require_real_blocks(X)
  na.rm <- ...length() > 0L && ..1
  if (MARGIN == 1) {
    map_blocks("apply_on_device", X, 1L, name, na.rm)
  } else {
    summarise_slices(X, name, "columns", na.rm, column_labels(X))
  }
}

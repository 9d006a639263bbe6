# The name of a function that apply() runs on all slices at once, or NULL.
slice_function_name <- function(f) function_name(f, rows_with("slices"))

array_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  if (!is.function(FUN)) {
    FUN <- with_error_class("argument", get(as.character(FUN), parent.frame(), mode = "function"))
  }
  name <- slice_function_name(FUN)
  kept <- if (isTRUE(simplify) && is_operand(X) && length(X) > 0L) kept_margins(X, as_host(MARGIN))
  plain <- !is.null(name) && !is.null(kept) &&
    (...length() == 0L ||
      (identical(...names(), function_table[[name]]$slices) && is_plain_flag(..1)))
  if (plain && name %in% c("sum", "prod", "cumsum", "cumprod")) {
    require_exact_totals("apply", list(X = X, MARGIN = MARGIN, FUN = FUN, ...))
  }
  if (!plain) {
    refuse_exact_slices(X, "apply")
  }
  found <- list(result = if (plain) apply_on_device(X, kept, name, ...length() > 0L && ..1))
  if (is.null(found$result) && !is.null(kept)) {
    found <- mapped_apply(X, kept, FUN, environment())
  }
  found$result %or% with_host_cause(
    found$reason, base::apply(to_host(X, "apply"), MARGIN, FUN, ..., simplify = simplify)
  )
}

# An array like x, but with at most two elements along each dimension.
small_array_like <- function(x, extents = base::pmin(dim(x), 2L)) {
  labels <- if (!is.null(dimnames(x))) Map(utils::head, dimnames(x), extents)
  if (is.array(x)) base::array(scalar_prototype(x), extents, labels) else scalar_prototype(x)
}

# The numbers of the margins, which base R checks. They are NULL if irregular.
kept_margins <- function(x, MARGIN) {
  if (is.numeric(MARGIN) && length(MARGIN) == 1L && isTRUE(any(MARGIN == seq_along(dim(x))))) {
    return(as.integer(MARGIN))
  }
  with_error_class("argument", base::apply(small_array_like(x), MARGIN, length))
  kept <- if (is.character(MARGIN)) match(MARGIN, names(dimnames(x))) else seq_along(dim(x))[MARGIN]
  if (length(kept) > 0L && length(kept) == length(MARGIN) && anyDuplicated(kept) == 0L) kept
}

# NULL for a case that has no kernel of its own.
apply_on_device <- function(x, kept, name, na.rm) {
  # Base R shows the result's type and labels.
  f <- get(name, asNamespace("stats"))
  model <- with_error_class("argument", base::apply(small_array_like(x), kept, f))
  across <- seq_along(dim(x))[-kept]
  covariances <- name == "var" && length(across) == 2L
  unordered <- is.complex(x) && !name %in% c("sum", "mean", "prod", "cumsum", "cumprod")
  too_long <- name == "median" && !is_sortable(x)
  if (covariances || unordered || too_long) {
    return(NULL)
  }
  size <- prod(dim(x)[across])
  values <- if (name %in% cumulative_functions) {
    cumulate(name, contiguous_slices(x, kept), size, NULL)
  } else {
    summarise_margins(x, kept, name, na.rm)
  }
  if (!is.null(values)) {
    size <- length(values) / prod(dim(x)[kept])
    reshaped(values, applied_shape(x, kept, size, model, dimnames(x)[across][1L][[1L]]))
  }
}

# `model` is base R's result for a small array like x. Each slice gives `size` values, which have
# the labels `own` if the model's have any.
applied_shape <- function(x, kept, size, model, own) {
  labels <- dimnames(x)[kept]
  if (size == 1 && length(kept) == 1L) {
    return(list(names = bare_labels(labels[[1L]])))
  }
  if (size > 1 && !is.null(dimnames(model))) {
    own <- if (!is.null(dimnames(model)[[1L]])) bare_labels(own)
    labels <- c(list(own), labels %or% vector("list", length(kept)))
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

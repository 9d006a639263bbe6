# Element-wise operations. A result is sparse if zeros stay zero, and otherwise dense.

# A sparse matrix on the device, or else a dense operand.
sparse_or_dense <- function(x, name) {
  if (is_sparse(x) || is_host_sparse(x)) as_sparse(x, name) else dense_matrix_data(x, name)
}

all_zero <- function(values) isTRUE(all(values == 0))

zero_like <- function(x) vector(typeof(stored_values(x)), 1L)

map_entries <- function(x, f) {
  if (all_zero(with_error_class("argument", suppressWarnings(f(zero_like(x)))))) {
    with_entry_values(x, f(stored_values(x)))
  } else {
    f(as_dense(x))
  }
}

sparse_math <- function(x, ...) {
  f <- get(.Generic, baseenv())
  if (any(lengths(list(...)) != 1L)) {
    return(f(as_dense(x), ...))
  }
  map_entries(x, function(values) f(values, ...))
}

# The values of two matrices of one shape wherever either has an entry, and the layout of those.
aligned_values <- function(x, y) {
  a <- own_layout(x)
  b <- layout_by(y, x@by_column)
  pattern <- merged_pattern(a, b)
  lines <- entry_lines(pattern)
  same <- length(pattern$indices) == length(a$indices)
  list(
    pattern = pattern, first = if (same) a$values else values_at(a, lines, pattern$indices),
    second = values_at(b, lines, pattern$indices)
  )
}

first_labels <- function(x, y) labels_or_null(dimnames(x)) %or% labels_or_null(dimnames(y))

combine_sparse <- function(operator, x, y, intersects) {
  if (!all_zero(operator(zero_like(x), zero_like(y)))) {
    return(operator(as_dense(x), as_dense(y)))
  }
  pair <- aligned_values(x, y)
  layout <- with_values(pair$pattern, operator(pair$first, pair$second))
  # A zero times NA is NA, so a product's entries are not only those that both matrices have.
  if (intersects) {
    layout <- keep_entries(layout, is_nonzero(layout$values))
  }
  new_sparse(layout, x@by_column, first_labels(x, y))
}

# `operator` takes the sparse matrix's values first.
combine_with_dense <- function(operator, x, y, scales) {
  if (length(y) > length(x) && length(x) > 0L) {
    stop_cuarray(
      "shape", "dims [product ", describe_count(length(x)), "] do not match the length of object [",
      describe_count(length(y)), "]"
    )
  }
  if (length(y) == 0L && length(x) > 0L) {
    return(operator(stored_values(x)[0L], y))
  }
  if ((is.matrix(y) && !scales) || !all_zero(operator(zero_like(x), y))) {
    return(operator(as_dense(x), y))
  }
  if (length(y) == 1L) {
    number <- if (is_array(y)) reshaped(y) else y[[1L]]
    return(with_entry_values(x, operator(stored_values(x), number)))
  }
  if (isTRUE(length(x) %% length(y) != 0)) {
    warning("longer object length is not a multiple of shorter object length", call. = FALSE)
  }
  offsets <- if (length(y) == nrow(x)) entry_coordinates(x, 1L) else entry_offsets(x) %% length(y)
  with_entry_values(x, operator(stored_values(x), gather(y, offsets + 1L)))
}

sparse_operator <- function(e1, e2) {
  name <- as.vector(.Generic)
  if (missing(e2)) {
    return(map_entries(e1, get(name, baseenv())))
  }
  e1 <- sparse_or_dense(e1, "e1")
  e2 <- sparse_or_dense(e2, "e2")
  if (length(dim(e1)) == 2L && length(dim(e2)) == 2L && any(dim(e1) != dim(e2))) {
    stop_cuarray(
      "shape", "non-conformable arrays: ", describe_shape(e1), " and ", describe_shape(e2)
    )
  }
  # As in the Matrix package, arithmetic makes doubles of logical entries.
  counted <- function(x) {
    logical <- is_sparse(x) && is.logical(stored_values(x))
    if (logical && name %in% getGroupMembers("Arith")) sparse_of_type(x, "double") else x
  }
  e1 <- counted(e1)
  e2 <- counted(e2)
  operator <- function(a, b) with_error_class("argument", get(name, baseenv())(a, b))
  if (is_sparse(e1) && is_sparse(e2)) {
    return(combine_sparse(operator, e1, e2, name %in% c("*", "&")))
  }
  scales <- name %in% c("*", "/", "&")
  result <- if (is_sparse(e1)) {
    combine_with_dense(operator, e1, e2, scales)
  } else {
    combine_with_dense(function(a, b) operator(b, a), e2, e1, scales)
  }
  if (is_sparse(result) && is.matrix(if (is_sparse(e1)) e2 else e1)) {
    dimnames(result) <- first_labels(e1, e2)
  }
  result
}

# A vector recycles down the columns, so one along the rows is swept out of the transpose.
sparse_sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- with_error_class("argument", match.fun(FUN))
  margin <- if (is.character(MARGIN)) match(MARGIN, names(x@Dimnames)) else MARGIN
  STATS <- dense_data(STATS, "STATS")
  if (
    !isTRUE(margin %in% 1:2) || !length(STATS) %in% c(1L, x@Dim[[margin]]) || !is.primitive(FUN)
  ) {
    return(sweep(as_dense(x), MARGIN, STATS, FUN, check.margin, ...))
  }
  STATS <- if (is_array(STATS)) reshaped(STATS) else as.vector(STATS)
  if (margin == 1L) FUN(x, STATS, ...) else t(FUN(t(x), STATS, ...))
}

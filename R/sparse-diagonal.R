# The diagonal and the triangles of a sparse matrix.

sparse_diagonal <- function(x) {
  places <- iota(min(x@Dim)) - 1L
  sparse_lookup(values_at, x, places, places)
}

sparse_diag <- function(x = 1, nrow, ncol, names = TRUE) {
  if (!missing(nrow) || !missing(ncol)) {
    stop_cuarray("argument", "'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
  }
  labels <- lapply(x@Dimnames, utils::head, min(x@Dim))
  named <- check_flag(names, "names") && identical(labels[[1L]], labels[[2L]])
  reshaped(sparse_diagonal(x), list(names = if (named) labels[[1L]]))
}

# The entries from `lowest` to `highest` columns right of the diagonal.
sparse_band <- function(x, lowest, highest) {
  offsets <- entry_coordinates(x, 2L) - entry_coordinates(x, 1L)
  kept <- keep_entries(own_layout(x), offsets >= lowest & offsets <= highest)
  as_pattern(new_sparse(kept, x@by_column, x@Dimnames), is_pattern(x))
}

diagonal_offset <- function(k) {
  if (!is.numeric(k) || length(k) != 1L || is.na(k)) {
    refuse_argument(k, "k")
  }
  trunc(k)
}

sparse_tril <- function(x, k = 0, ...) sparse_band(x, -Inf, diagonal_offset(k))

sparse_triu <- function(x, k = 0, ...) sparse_band(x, diagonal_offset(k), Inf)

sparse_nnzero <- function(x, na.counted = NA) {
  nonzero <- stored_values(x) != 0
  sum(if (isTRUE(na.counted)) is.na(nonzero) | nonzero else nonzero, na.rm = !is.na(na.counted))
}

with_diagonal <- function(values, labels = NULL) {
  order <- length(values)
  new_sparse(new_layout(iota(order + 1) - 1L, iota(order) - 1L, values, order), FALSE, labels)
}

sparse_identity <- function(order, type) {
  with_diagonal(cast(recycle(1, order), algebra_type(cast(FALSE, type))))
}

# Matrix's Diagonal().
array_diagonal_matrix <- function(n = length(x), x, names = FALSE) {
  n <- check_sizes(n, "n", 1L)
  if (length(x) == 0L && n > 0) {
    stop_cuarray("argument", "attempt to recycle 'x' of length 0 to length 'n' (n > 0)")
  }
  labels <- if (isTRUE(names) && !is.null(names(x))) {
    rep_len(names(x), n)
  } else if (is.character(names) && length(names) == n) {
    names
  }
  with_diagonal(recycle(x, n), list(labels, labels))
}

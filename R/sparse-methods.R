# The shape of a sparse matrix, its printing, and what it shares with dense matrices.

#' @export
dim.gpuSparse <- function(x) x@Dim

#' @export
length.gpuSparse <- function(x) prod(x@Dim)

#' @export
dimnames.gpuSparse <- function(x) x@Dimnames

#' @export
`dimnames<-.gpuSparse` <- function(x, value) {
  require_matrix_labels(value)
  labels <- lapply(value %or% list(NULL, NULL), function(side) {
    if (length(side) > 0L) as.character(side)
  })
  for (k in which(lengths(labels) > 0L & lengths(labels) != x@Dim)) {
    stop_cuarray(
      "shape", "length of 'dimnames' [", k, "] not equal to array extent: ", length(labels[[k]]),
      " and ", x@Dim[[k]]
    )
  }
  x@Dimnames <- labels
  x
}

#' @export
`dim<-.gpuSparse` <- function(x, value) {
  extents <- as_dim(check_sizes(value, "dim", 2L))
  if (prod(extents) != length(x)) {
    stop_cuarray(
      "shape", "dims [product ", describe_count(prod(extents)),
      "] do not match the length of object [", describe_count(length(x)), "]"
    )
  }
  x <- new_sparse(layout_by(x, TRUE), TRUE)
  offsets <- entry_offsets(x)
  rows <- max(extents[[1L]], 1L)
  starts <- starts_among(cast(offsets %/% rows, "integer"), extents[[2L]])
  new_sparse(new_layout(starts, offsets %% rows, stored_values(x), extents[[1L]]), TRUE)
}

sparse_diff <- function(x, lag = 1L, differences = 1L, ...) {
  if (!is_count(lag) || !is_count(differences)) {
    stop_cuarray("argument", "'lag' and 'differences' must be integers >= 1")
  }
  for (round in seq_len(min(differences, nrow(x)))) {
    rows <- seq_len(max(nrow(x) - lag, 0))
    x <- x[rows + lag, , drop = FALSE] - x[rows, , drop = FALSE]
  }
  x
}

sparse_t <- function(x) {
  turned <- list(by_column = !x@by_column, Dim = rev(x@Dim), Dimnames = rev(x@Dimnames))
  for (name in names(turned)) {
    attr(x, name) <- turned[[name]]
  }
  x
}

sparse_drop <- function(x) x[, ]

sparse_any_na <- function(x, recursive = FALSE) anyNA(stored_values(x))

# The method has base R's names for its arguments.
# nolint start: object_name_linter.
sparse_is_symmetric <- function(object, tol = 100 * .Machine$double.eps, checkDN = TRUE, ...) {
  named <- checkDN && !isFALSE(list(...)$check.attributes)
  if (
    nrow(object) != ncol(object) || (named && !identical(object@Dimnames, rev(object@Dimnames)))
  ) {
    return(FALSE)
  }
  pair <- aligned_values(object, conjugate_sparse(t(object)))
  isTRUE(all(pair$first == pair$second)) || nearly_equal(pair$first, pair$second, tol)
}
# nolint end

conjugate_sparse <- function(x) if (is.complex(stored_values(x))) Conj(x) else x

sparse_heading <- function(x) {
  entries <- length(stored_values(x))
  noun <- if (entries == 1) " entry" else " entries"
  device_heading(x, "gpuSparse", describe_shape(x), ", ", describe_count(entries), noun)
}

#' @export
str.gpuSparse <- function(object, ...) writeLines(paste0(" ", sparse_heading(object)))

# Shows the top left corner, with a dot where there is no entry.
#' @export
print.gpuSparse <- function(x, ..., n = 10L) {
  writeLines(sparse_heading(x))
  shown <- base::pmin(x@Dim, n)
  if (all(shown > 0L)) {
    rows <- margin_index(as_dim(shown), 1L) - 1L
    columns <- margin_index(as_dim(shown), 2L) - 1L
    present <- as_host(sparse_lookup(locate, x, rows, columns)$found)
    cells <- matrix(".", shown[[1L]], shown[[2L]])
    cells[present] <- format(as_host(sparse_lookup(values_at, x, rows, columns))[present], ...)
    dimnames(cells) <- Map(utils::head, x@Dimnames, shown)
    print(cells, quote = FALSE, right = TRUE)
    if (any(shown < x@Dim)) {
      writeLines(sprintf(
        " [ %d more rows and %d more columns ]", nrow(x) - shown[[1L]], ncol(x) - shown[[2L]]
      ))
    }
  }
  invisible(x)
}

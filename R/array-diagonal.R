# The run of positions on the diagonal of a matrix.
diagonal_run <- function(extents) list(c(min(extents), 1, extents[[1L]] + 1))

extract_diagonal <- function(x, with_names) {
  on_diagonal <- seq_len(min(dim(x)))
  labels <- rownames(x)[on_diagonal]
  named <- with_names && length(labels) > 0L && identical(labels, colnames(x)[on_diagonal])
  attributes <- list(names = if (named) bare_labels(labels))
  .Call(C_extract_elements, x, diagonal_run(dim(x)), length(x), attributes)
}

# That depends on R's version.
base_diag_keeps_names <- function(x, names) {
  pair <- if (is.array(x)) array(1:2, 2L, list(c("a", "b"))) else c(a = 1L, b = 2L)
  length(x) > 0L && !is.null(dimnames(base::diag(pair, names = names)))
}

array_diag <- function(x = 1, nrow, ncol, names = TRUE) {
  sized <- !missing(nrow) || !missing(ncol)
  if (!is_operand(x)) {
    arguments <- c(
      list(x), if (!missing(nrow)) list(nrow = nrow), if (!missing(ncol)) list(ncol = ncol)
    )
    return(call_with(
      checked_on_host, c("diag", arguments, if (!missing(names)) list(names = names))
    ))
  }
  if (is.matrix(x)) {
    if (sized) {
      stop_cuarray("argument", "'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
    }
    return(extract_diagonal(x, check_flag(names, "names")))
  }
  if (length(x) == 1L && !sized && missing(names)) {
    return(diag(reshaped(1), Re(x[[1L]]) + 0))
  }
  rows <- if (missing(nrow)) length(x) else check_sizes(nrow, "nrow", 1L)
  diagonal_matrix(
    x, as_dim(c(rows, if (missing(ncol)) rows else check_sizes(ncol, "ncol", 1L))), names
  )
}

diagonal_matrix <- function(x, extents, with_names) {
  if (length(dim(x)) > 1L) {
    stop_cuarray("shape", "'x' is an array, but not one-dimensional.")
  }
  if (length(x) == 0L && min(extents) > 0L) {
    stop_cuarray("argument", "'x' must have positive length")
  }
  named <- !is.null(names(x)) && all(extents == length(x)) && base_diag_keeps_names(x, with_names)
  attributes <- list(dim = extents, dimnames = if (named) list(names(x), names(x)))
  zeros <- .Call(C_recycle_array, cast(0, gpu_type(x)), prod(extents), attributes)
  .Call(C_replace_elements, zeros, diagonal_run(extents), length(zeros), x)
}

array_replace_diag <- function(x, value) {
  if (!is_operand(x) || !is_operand(value)) {
    return(checked_on_host("diag<-", x, value))
  }
  if (!is.matrix(x)) {
    stop_cuarray("shape", "only matrix diagonals can be replaced")
  }
  if (length(value) != 1L && length(value) != min(dim(x))) {
    stop_cuarray(
      "shape", "replacement diagonal has wrong length: ", length(value), " for a matrix of ",
      describe_shape(x)
    )
  }
  if (length(x) == 0L) x else .Call(C_replace_elements, x, diagonal_run(dim(x)), length(x), value)
}

buffer_replace_diag <- function(x, value) {
  # The array's method checks the length.
  `diag<-`(element_positions(x), iota(length(value)))
  assign_buffer(x, list(diag(element_positions(x))), value)
}

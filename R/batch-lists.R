# Between a table and a list of matrices, in one transfer either way.

listed_table <- function(x, name) {
  x <- listed_matrices(x, name)
  count <- length(x)
  sizes <- as.integer(unlist(lapply(x, dim), use.names = FALSE))
  if (any_on_device(x)) {
    values <- .Call(C_bind_arrays, unname(x), as.double(lengths(x)), 1, NULL)
    sizes <- as_gpu(sizes)
  } else {
    # The sizes travel with the values. Every type of R's holds them exactly.
    values <- unlist(x, use.names = FALSE) %or% double()
    both <- as_gpu(c(values, sizes))
    sizes <- Re(.Call(C_strided_view, both, length(values), length(sizes), 1, NULL))
    values <- cast(.Call(C_strided_view, both, 0, length(values), 1, NULL), typeof(values))
  }
  field <- function(k) gpu_eval(cast(.Call(C_strided_view, sizes, k, count, 2, NULL), "integer"))
  table <- packed_table(count, field(0), field(1), values, listed_labels(x))
  table$is_batch <- TRUE
  table
}

# A plain list of operands that are all matrices.
listed_matrices <- function(x, name) {
  x <- lapply(x, identity) # It may be a classed list, or one with dimensions.
  for (k in which(!vapply(x, is_operand, NA))) {
    x[[k]] <- numeric_data(x[[k]], paste0(name, "[[", k, "]]"))
  }
  ranks <- lengths(lapply(x, dim))
  if (any(ranks > 2L)) {
    stop_cuarray(
      "shape", "'", name, "' must be a list of matrices, but element ", which.max(ranks > 2L),
      " has more dimensions"
    )
  }
  # as_column_matrix() would upload each.
  x[ranks < 2L] <- lapply(x[ranks < 2L], function(vector) {
    if (is_array(vector)) as_column_matrix(vector) else as.matrix(vector)
  })
  x
}

listed_labels <- function(x) {
  dimnames <- lapply(unname(x), dimnames)
  unlabelled <- lengths(dimnames) == 0L
  if (all(unlabelled)) {
    return(list(no_side, no_side, list(names(x))))
  }
  dimnames[unlabelled] <- list(list(NULL, NULL))
  sides <- unlist(dimnames, recursive = FALSE)
  if (!is.null(names(sides))) {
    names(sides)[rep(lengths(lapply(dimnames, names)) == 0L, each = 2L)] <- NA
  }
  list(sides[c(TRUE, FALSE)], sides[c(FALSE, TRUE)], list(names(x)))
}

# A list of plain matrices, by one call of `fetch`.
batch_on_host <- function(x, fetch = download) {
  table <- packed_copy(table_of(x, "x"))
  values <- fetch(table$values)
  each <- function(field) rep_len(as.integer(positions_on_host(field)), table$count)
  rows <- each(table$rows)
  columns <- each(table$columns)
  sizes <- as.double(rows) * columns
  starts <- cumsum(sizes) - sizes
  sides <- lapply(table$labels[1:2], rep_len, table$count)
  labelled <- lengths(sides[[1L]]) + lengths(sides[[2L]]) > 0L
  titled <- !is.null(names(c(table$labels[[1L]], table$labels[[2L]])))
  matrices <- lapply(seq_along(rows), function(k) {
    slice <- values[starts[[k]] + seq_len(sizes[[k]])]
    dim(slice) <- c(rows[[k]], columns[[k]])
    if (labelled[[k]]) {
      # The second way is much faster.
      dimnames(slice) <- if (titled) slice_dimnames(table, k) else c(sides[[1L]][k], sides[[2L]][k])
    }
    slice
  })
  structure(matrices, names = names(x), status = table$status)
}

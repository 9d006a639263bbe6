# Subsets of sparse matrices, and cbind() and rbind().

sparse_extract <- function(x, ..., drop = TRUE) {
  subscripts <- .Call(C_quick_extract, x, environment(), ...length(), drop)
  if (length(subscripts) == 1L && !is_missing_subscript(subscripts, 1L)) {
    found <- sparse_elements(x, positions_in_dense(x, subscripts[[1L]]))
    return(if (length(found) == 1L) found[[1L]] else found)
  }
  if (length(subscripts) <= 1L) {
    return(x)
  }
  for (k in which(vapply(subscripts, function(i) is_sparse(i) || is_host_matrix(i), NA))) {
    subscripts[[k]] <- dense_data(subscripts[[k]], "i")
  }
  check_rank(subscripts, x, "incorrect number of dimensions")
  picks <- array_picks(subscripts, x)
  if (any(vapply(picks, pick_has_na, NA))) {
    stop_cuarray(
      "argument", "NA subscripts are not supported for the rows or columns of a gpuSparse"
    )
  }
  labels <- Map(picked_labels, picks, x@Dimnames)
  labels <- `names<-`(lapply(labels, function(side) if (length(side) > 0L) side), names(x@Dimnames))
  pattern <- is_pattern(x)
  # Whole lines are cheap to pick, and what is left of them is cheaper to cross.
  for (margin in if (x@by_column) 2:1 else 1:2) {
    x <- pick_margin(x, margin, picks[[margin]])
  }
  x@Dimnames <- labels
  if (isFALSE(as.logical(drop)[1L]) || all(x@Dim != 1L)) {
    return(as_pattern(x, pattern))
  }
  if (length(x) == 1L) {
    return(as_dense(x)[[1L]])
  }
  reshaped(as_dense(x), list(names = labels[[which(x@Dim != 1L)]]))
}

picked_positions <- function(pick) {
  if (is.list(pick)) {
    return(reshaped(pick$positions))
  }
  (iota(pick[[1L]]) - 1) * pick[[3L]] + pick[[2L]]
}

# The positions in the dense matrix that a lone subscript picks. A sparse mask stays sparse.
positions_in_dense <- function(x, i) {
  require_exact_positions(x)
  if (is_sparse(i) || is_host_sparse(i)) {
    i <- as_sparse(i, "i")
    if (!is.logical(stored_values(i))) {
      stop_cuarray("argument", "a sparse subscript must be logical, not ", gpu_type(i))
    }
    if (length(i) == length(x)) {
      mask <- layout_by(i, TRUE)
      mask <- keep_entries(mask, is_nonzero(mask$values))
      return(
        .Call(C_select_where, mask$values, entry_offsets(new_sparse(mask, TRUE)) + 1, NA, NULL)
      )
    }
  }
  i <- if (is_sparse(i) || is_host_matrix(i)) dense_data(i, "i") else i
  picked_positions(vector_pick(list(i), x))
}

pick_margin <- function(x, margin, pick) {
  extent <- x@Dim[[margin]]
  if (!is.list(pick) && all(pick == c(extent, 1, 1))) {
    return(x)
  }
  by_column <- margin == 2L
  new_sparse(pick_lines(layout_by(x, by_column), picked_positions(pick)), by_column)
}

# The elements at positions in the dense matrix, and NA where those are.
sparse_elements <- function(x, positions) {
  if (length(x) == 0L) {
    return(gather(stored_values(x), positions))
  }
  outside <- is.na(positions) | positions > length(x)
  offsets <- zero_unless(positions - 1L, !outside)
  values <- sparse_lookup(values_at, x, offsets %% nrow(x), offsets %/% nrow(x))
  .Call(C_select_where, outside, NA, values, NULL)
}

# Calls locate() or values_at() for 0-based rows and columns.
sparse_lookup <- function(lookup, x, rows, columns) {
  places <- list(reshaped(rows), reshaped(columns))
  lookup(own_layout(x), places[[1L + x@by_column]], places[[2L - x@by_column]])
}

sparse_replace <- function(x, ..., value) {
  subscripts <- .Call(C_quick_extract, x, environment(), ...length(), TRUE)
  if (is.complex(stored_values(x)) || is.complex(value)) {
    stop_cuarray("argument", "complex elements of a gpuSparse cannot be replaced")
  }
  type <- gpu_type(x)
  result <- as_sparse(subscript_on_host("[<-", x, subscripts, value = value), "value")
  if (type == "float") sparse_of_type(result, type) else result
}

# The method has base R's names for its arguments.
# nolint start: object_name_linter.
sparse_which <- function(x, arr.ind = FALSE, useNames = TRUE) {
  x <- new_sparse(layout_by(x, TRUE), TRUE, x@Dimnames)
  positions <- (entry_offsets(x) + 1)[which(stored_values(x))]
  positions <- cast(positions, position_type(length(x)))
  if (check_flag(arr.ind, "arr.ind")) {
    array_indices(positions, x, check_flag(useNames, "useNames"))
  } else {
    positions
  }
}
# nolint end

# bind() has named the vectors among the values.
bind_sparse <- function(name, values) {
  by_column <- name == "cbind"
  shared <- 2L - by_column
  values <- lapply(Filter(Negate(is.null), values), sparse_or_dense, "...")
  vectors <- vapply(values, function(x) length(dim(x)) != 2L, NA)
  size <- shared_extent(values, vectors, shared)
  entries <- own_layout(Find(is_sparse, values))$values
  counts <- vapply(
    values,
    function(x) {
      if (length(dim(x)) == 2L) dim(x)[[3L - shared]] else as.integer(length(x) > 0L || size == 0)
    },
    0L
  )
  layouts <- lapply(which(counts > 0L | !vectors), function(k) {
    x <- values[[k]]
    if (vectors[[k]]) {
      layout_by(as_sparse(recycle(scalar_like(x, entries), size), "..."), TRUE)
    } else {
      layout_by(as_sparse(x, "..."), by_column)
    }
  })
  labels <- list(
    shared_labels(values, vectors, shared, size),
    joined_labels(values, vectors, 3L - shared, counts)
  )
  joined <- new_sparse(join_lines(layouts), by_column, labels[c(shared, 3L - shared)])
  as_pattern(joined, all(vapply(values, is_pattern, NA)))
}

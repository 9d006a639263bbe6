# Subscripts as picks. A pick is a regular run, c(count, from, by), or else a list made by
# listed_pick(). Base R resolves host subscripts, on positions in place of the data.

# Above this extent it is faster to resolve masks and negative subscripts on the device.
long_extent <- 1e5

listed_pick <- function(positions, may_repeat, has_na = anyNA(positions)) {
  list(count = length(positions), positions = positions, may_repeat = may_repeat, has_na = has_na)
}

# Where repeats are cheap to rule out, an assignment need not look for them on the device.
host_pick <- function(positions) {
  rising <- isFALSE(is.unsorted(positions, strictly = TRUE))
  listed_pick(positions, !rising && (length(positions) > 1e4 || anyDuplicated(positions) > 0L))
}

pick_has_na <- function(pick) is.list(pick) && pick$has_na

# The names that a pick selects from `labels`.
picked_labels <- function(pick, labels) {
  if (is.null(labels)) {
    return(NULL)
  }
  if (!is.list(pick)) {
    return(labels[seq.int(pick[[2L]], by = pick[[3L]], length.out = pick[[1L]])])
  }
  labels[positions_on_host(pick$positions)]
}

# Positions that pick names, which live on the host. Fetching them is not counted as a download.
positions_on_host <- function(positions) {
  if (is_array(positions)) .Call(C_to_host, positions, TRUE) else positions
}

runs_of <- function(subscripts, extents) .Call(C_as_runs, subscripts, extents)

# One pick for each dimension of x.
array_picks <- function(subscripts, x) {
  extents <- dim(x)
  picks <- runs_of(subscripts, extents)
  for (k in which(lengths(picks) == 0L)) {
    picks[[k]] <- resolve_subscript(subscripts[[k]], extents[[k]], dimnames(x)[[k]], TRUE)
  }
  picks
}

# The pick of a lone subscript, which may pass the end of x.
vector_pick <- function(subscripts, x) {
  if (is_missing_subscript(subscripts, 1L) || !is_matrix_subscript(subscripts[[1L]], x)) {
    runs_of(subscripts, length(x))[[1L]] %or%
      resolve_subscript(subscripts[[1L]], length(x), names(x), FALSE)
  } else {
    matrix_pick(subscripts[[1L]], x)
  }
}

is_missing_subscript <- function(subscripts, k) identical(subscripts[[k]], quote(expr = )) # nolint

is_matrix_subscript <- function(i, x) {
  is.matrix(i) && ncol(i) == length(dim(x)) && (is.numeric(i) || is.character(i))
}

resolve_subscript <- function(i, extent, labels, in_array) {
  if (length(i) > 2^37) {
    stop_cuarray(
      "memory", "a subscript of ", describe_count(length(i)),
      " elements would select more than 1 TiB"
    )
  }
  if (is_buffer(i)) {
    i <- reshaped(buffer_contents(i))
  } else if (inherits(i, "integer64")) {
    i <- as.double(i)
  }
  if (
    extent > long_extent &&
      is_operand(i) &&
      !is_array(i) &&
      (is.logical(i) || (is.numeric(i) && any(i < 0, na.rm = TRUE)))
  ) {
    i <- reshaped(i)
  }
  if (!is_numeric_gpu(i)) {
    return(host_pick(positions_by_base(to_host(i, "["), extent, labels, in_array)))
  }
  if (is.complex(i)) {
    stop_cuarray("argument", "invalid subscript type 'complex'")
  }
  if (is.logical(i)) {
    mask_pick(reshaped(i), extent, in_array)
  } else {
    number_pick(reshaped(i), extent, in_array)
  }
}

positions_by_base <- function(i, extent, labels, in_array) {
  if (is.numeric(i) && !is.object(i) && isTRUE(all(i >= 1 & i <= extent))) {
    return(if (is.double(i)) trunc(as.vector(i)) else as.vector(i))
  }
  positions <- seq_len(extent)
  if (in_array) {
    attributes(positions) <- list(
      dim = c(extent, 1L), dimnames = if (is.character(i)) list(labels, NULL)
    )
  } else if (is.character(i)) {
    names(positions) <- labels
  }
  withCallingHandlers(
    as.vector(if (in_array) positions[i, 1L] else positions[i]),
    error = function(error) {
      stop_cuarray(
        "argument", conditionMessage(error), ": ", describe_value(i), " for an extent of ",
        describe_count(extent)
      )
    }
  )
}

mask_pick <- function(mask, extent, in_array) {
  if (length(mask) > extent && in_array) {
    stop_cuarray(
      "argument", "(subscript) logical subscript too long: ", length(mask), " for an extent of ",
      extent
    )
  }
  if (length(mask) > 0L && length(mask) < extent) {
    mask <- recycle(mask, extent)
  }
  positions <- .Call(C_which_nonzero, mask)
  has_na <- anyNA(mask)
  if (has_na) {
    positions <- .Call(C_select_where, gather(mask, positions), positions, positions, NULL)
  }
  listed_pick(positions, FALSE, has_na)
}

# Whole numbers, and NA for any that is not finite.
truncate_subscripts <- function(i) {
  if (is.double(i)) replace(trunc(i), !is.finite(i), NA) else i
}

number_pick <- function(i, extent, in_array) {
  i <- truncate_subscripts(if (is.double(i)) cast(i, "double") else i)
  lowest <- reduce_all(i, "min")
  has_na <- is.na(lowest)
  if (has_na) {
    lowest <- reduce_all(i, "min", TRUE)
  }
  if (lowest < 0 || in_array) {
    highest <- reduce_all(i, "max", TRUE)
    if (lowest < 0 && (highest > 0 || has_na)) {
      positions_by_base(c(-1, if (has_na) NA else 1), 1L, NULL, in_array)
    }
    if (highest > extent) {
      stop_cuarray(
        "argument", "subscript out of bounds: ", describe_count(highest), " for an extent of ",
        extent
      )
    }
  }
  if (lowest < 0) {
    dropped <- listed_pick(-i, FALSE, FALSE)
    kept <- .Call(C_replace_elements, recycle(TRUE, extent), list(dropped), extent, FALSE)
    return(listed_pick(.Call(C_which_nonzero, kept), FALSE, FALSE))
  }
  listed_pick(if (lowest == 0) i[is.na(i) | i != 0, drop = FALSE] else i, TRUE, has_na)
}

# A matrix with a column for each dimension. The first zero or NA in a row decides it. The same
# arithmetic serves on the host and on the device.
matrix_pick <- function(i, x) {
  if (inherits(i, "integer64")) {
    i <- matrix(as.double(i), ncol = ncol(i))
  }
  positions <- rep(if (is_numeric_gpu(i)) reshaped(1) else 1, nrow(i))
  strides <- strides_of(dim(x))
  for (k in seq_len(ncol(i))) {
    column <- coordinates(i[, k, drop = FALSE], dimnames(x)[[k]])
    if (any(column < 0, na.rm = TRUE)) {
      stop_cuarray("argument", "negative values are not allowed in a matrix subscript")
    }
    if (any(column > dim(x)[[k]], na.rm = TRUE)) {
      stop_cuarray(
        "argument", "subscript out of bounds: column ", k, " passes an extent of ", dim(x)[[k]]
      )
    }
    column[is.na(positions) | positions == 0] <- 1L
    positions <- (positions + (column - 1) * strides[[k]]) * (column != 0)
  }
  resolve_subscript(positions, length(x), NULL, FALSE)
}

# One column of a matrix subscript as numbers. A name that is not found is out of bounds.
coordinates <- function(column, labels) {
  if (is.character(column)) {
    found <- match(column, labels, incomparables = c(NA, ""))
    replace(found, is.na(found) & !is.na(column), Inf)
  } else {
    truncate_subscripts(
      if (is_numeric_gpu(column)) cast(column, "double", NULL) else as.vector(column)
    )
  }
}

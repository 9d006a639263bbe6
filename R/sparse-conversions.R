# Sparse matrices from and to dense ones, triplets and the Matrix package's classes.

# Any matrix as a gpuSparse. Logical values stay so, since they may serve as subscripts.
as_sparse <- function(x, name) {
  if (is_sparse(x)) {
    return(x)
  }
  if (is_host_sparse(x)) {
    return(sparse_from_host(x))
  }
  x <- as_column_matrix(as_gpu(dense_matrix_data(x, name)))
  present <- gpu_eval(is_nonzero(x))
  positions <- true_positions(present)
  layout <- new_layout(
    starts_for(colSums(present)), (positions - 1L) %% nrow(x), gather(x, positions), nrow(x)
  )
  new_sparse(layout, TRUE, dimnames(x))
}

# An operand with at most two dimensions.
dense_matrix_data <- function(x, name) {
  x <- dense_data(x, name)
  if (length(dim(x)) > 2L) {
    stop_cuarray("shape", "'", name, "' must be a matrix, not an array of ", describe_shape(x))
  }
  x
}

# An operand for anything dense that a user may give.
dense_data <- function(x, name) {
  if (isS4(x) && inherits(x, "sparseVector")) {
    as.vector(x)
  } else if (is_sparse(x)) {
    as_dense(x)
  } else if (is_host_matrix(x)) {
    as(x, "matrix")
  } else {
    numeric_data(x, name)
  }
}

# Matrix adds up repeated triplets by its own rules, which for logical values differ from ours.
sparse_from_host <- function(x) {
  by_column <- !inherits(x, "dgRMatrix")
  pattern <- is(x, "nMatrix")
  if (by_column) {
    x <- as(as(x, "CsparseMatrix"), "generalMatrix")
    x <- as(x, if (is(x, "dMatrix")) "dMatrix" else "lMatrix")
  }
  layout <- new_layout(x@p, if (by_column) x@i else x@j, x@x, x@Dim[[2L - by_column]])
  as_pattern(new_sparse(layout, by_column, x@Dimnames), pattern)
}

# A pattern matrix says only where its entries are, and so does the product of two.
is_pattern <- function(x) is_sparse(x) && isTRUE(attr(x, "pattern"))

as_pattern <- function(x, pattern = TRUE) `attr<-`(x, "pattern", if (pattern) TRUE)

sparse_from_triplets <- function(i, j, x, dims) {
  rows <- triplet_numbers(i, "i", dims[1L])
  columns <- triplet_numbers(j, "j", dims[2L])
  x <- dense_data(x, "x")
  count <- length(rows$indices)
  if (length(columns$indices) != count || (count > 0L && !isTRUE(count %% length(x) == 0))) {
    stop_cuarray(
      "shape", "'i', 'j' and 'x' must have one length, or 'x' a divisor of it, not ",
      toString(describe_count(c(count, length(j), length(x))))
    )
  }
  values <- recycle(cast(x, algebra_type(x), NULL), count)
  layout <- layout_of_triplets(rows$indices, columns$indices, values, rows$extent, columns$extent)
  new_sparse(layout, FALSE)
}

triplet_numbers <- function(numbers, name, extent) {
  numbers <- read_operand(numbers)
  if (!is_operand(numbers) || !is.numeric(numbers)) {
    stop_cuarray("argument", "'", name, "' must be numbers, not ", describe_value(numbers))
  }
  numbers <- reshaped(numbers)
  ends <- if (length(numbers) > 0L) trunc(range(numbers)) else c(1, 0)
  limit <- extent %or% .Machine$integer.max
  if (!isTRUE(ends[[1L]] >= 1 && ends[[2L]] <= limit)) {
    stop_cuarray(
      "argument", "'", name, "' must be from 1 to ", limit, " with no NA, but runs from ",
      describe_count(ends[[1L]]), " to ", describe_count(ends[[2L]])
    )
  }
  list(indices = gpu_eval(cast(numbers, "integer") - 1L), extent = extent %or% ends[[2L]])
}

# `convert` downloads each array.
sparse_on_host <- function(x, convert) {
  if (is.complex(stored_values(x)) || is.double(own_layout(x)$starts)) {
    parts <- list(
      i = entry_coordinates(x, 1L) + 1L, j = entry_coordinates(x, 2L) + 1L, x = stored_values(x)
    )
    return(c(lapply(parts, convert), list(dims = x@Dim, dimnames = labels_or_null(x@Dimnames))))
  }
  if (!requireNamespace("Matrix", quietly = TRUE)) {
    stop_cuarray("argument", "a gpuSparse needs the Matrix package on the host: try as.matrix()")
  }
  layout <- layout_by(x, TRUE)
  class <- if (is.logical(layout$values)) "lgCMatrix" else "dgCMatrix"
  new(
    getClass(class, where = asNamespace("Matrix")), p = convert(layout$starts),
    i = convert(layout$indices), x = convert(layout$values), Dim = x@Dim, Dimnames = x@Dimnames
  )
}

# The 0-based row (margin 1) or column of each entry of x's own layout.
entry_coordinates <- function(x, margin) {
  if (x@by_column == (margin == 2L)) entry_lines(own_layout(x)) else own_layout(x)$indices
}

# Each entry's 0-based place in the dense matrix.
entry_offsets <- function(x) {
  require_exact_positions(x)
  entry_coordinates(x, 1L) + as.double(nrow(x)) * entry_coordinates(x, 2L)
}

# Doubles count no further.
require_exact_positions <- function(x) {
  if (length(x) > 2^52) {
    stop_cuarray(
      "shape", "a matrix of ", describe_shape(x), " has too many elements to number them: ",
      "take rows and columns, as in x[i, j]"
    )
  }
}

element_bytes <- function(type) {
  c(logical = 4, float = 4, double = 8, cfloat = 8, complex = 16)[[type]]
}

require_dense_room <- function(extents, type) {
  require_room(
    prod(extents), element_bytes(type), "a dense result of ", paste(extents, collapse = " x ")
  )
}

as_dense <- function(x) {
  values <- stored_values(x)
  require_dense_room(x@Dim, type_of(values))
  shape <- list(dim = x@Dim, dimnames = labels_or_null(x@Dimnames))
  zeros <- .Call(C_recycle_array, cast(FALSE, type_of(values)), length(x), shape)
  if (length(values) == 0L) {
    return(zeros)
  }
  positions <- entry_offsets(x) + 1
  .Call(C_replace_elements, zeros, list(listed_pick(positions, FALSE, FALSE)), length(x), values)
}

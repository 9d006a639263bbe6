#' Batches of matrices
#'
#' A batch is a collection of matrices, called its *slices*. The `batch_` functions do one operation
#' on all of them in one call, which is much faster than a loop. They take an array
#' `a[m, n, count]`, a list of matrices, or a `gpuBatch`, which keeps matrices of any sizes on the
#' device.
#'
#' * `gpu_batch()` copies an array, a list of matrices or another batch into a new `gpuBatch`.
#' * `batch_view()` treats the memory of a [gpu_buffer()] as a batch of matrices of one size.
#' * `batch_block()` selects a submatrix of each slice, without row or column names.
#'
#' The last two check their bounds and copy nothing: they share their argument's memory. So a
#' `gpuBatch` changes when that memory is written, through `out` in [batch_matmul()] or by
#' assignment to the buffer. Results that were computed from it earlier do not change.
#'
#' `length()` counts the slices, `x[i]` is a `gpuBatch` that shares some of them, and `x[[i]]` is
#' one as a `gpuArray`. `as_host()` and `as.list()` give a list of plain matrices, so `lapply()`
#' runs on the host. `names()`, `anyNA()` and `all.equal()` work too. Arithmetic, `c()` and
#' assignment to elements are errors, and `identical()` asks whether two batches share memory.
#'
#' The first use of a size can take a few seconds for floats or complex numbers. Workspace is
#' sized for the most rows and the most columns, so do not mix very tall and very wide slices.
#'
#' @param x A three-dimensional array or a list of matrices, on the host or the device. In a list a
#'   vector is one column, and all are brought to one type.
#' @param type The type of the elements, as for [as_gpu()].
#' @param buffer A `gpuBuffer`.
#' @param nrow,ncol The size of the matrices. `batch_block()` takes one for each matrix too, and by
#'   default runs to the last row and column.
#' @param count How many matrices there are.
#' @param ld,stride The distance, in elements, between the starts of successive columns (the leading
#'   dimension), and between the starts of successive matrices.
#' @param row,col Where the first element is, counting from 1. `batch_block()` takes one position
#'   for all matrices, or one for each.
#' @param batch A `gpuBatch`, or anything that `gpu_batch()` takes.
#' @return A `gpuBatch`.
#' @seealso [batch_matmul()], [batch_solve()], [batch_chol()], [batch_lm()], [batch_status()], and
#'   `vignette("batches")`.
#' @aliases gpuBatch gpuBatch-class
#' @examples
#' mixed <- gpu_batch(list(small = diag(2), large = matrix(1:9, 3)))
#' as_host(batch_crossprod(mixed))
#'
#' # Two 3 x 3 matrices in one buffer, and the lower right 2 x 2 corner of each.
#' both <- batch_view(gpu_buffer(1:18), nrow = 3, ncol = 3, count = 2)
#' corners <- batch_block(both, row = 2, col = 2)
#' corners[[2]]
#' @export
gpu_batch <- function(x, type = NULL) {
  table <- table_of(x, "x")
  if (is_batch(x)) {
    table <- packed_copy(table)
  }
  table$count <- common_count(table)
  new_batch(new_cell(reshaped(as_gpu(table$values, type))), table)
}

#' @exportClass gpuBatch
setClass("gpuBatch", slots = c(ptr = "externalptr", table = "list"))

# The values are in a cell, which a view shares with its buffer.
new_batch <- function(cell, table) {
  table[c("values", "cell", "is_batch")] <- list(NULL, NULL, TRUE)
  new("gpuBatch", ptr = cell, table = table)
}

#' @rdname gpu_batch
#' @export
batch_view <- function(buffer, nrow, ncol, count, ld = nrow, stride = ld * ncol, row = 1, col = 1) {
  require_buffer(buffer, "buffer")
  if (!buffer_type(buffer) %in% c("int32", element_types)) {
    stop_cuarray("argument", "a batch cannot view a buffer of type \"", buffer_type(buffer), "\"")
  }
  nrow <- check_sizes(nrow, "nrow", 1L)
  ncol <- check_sizes(ncol, "ncol", 1L)
  count <- check_sizes(count, "count", 1L)
  ld <- check_sizes(ld, "ld", 1L)
  stride <- check_sizes(stride, "stride", 1L)
  corner <- c(check_sizes(row, "row", 1L), check_sizes(col, "col", 1L)) - 1
  as_dim(c(nrow, ncol, count, ld))
  if (any(corner < 0) || corner[[1L]] + nrow > ld) {
    stop_cuarray(
      "shape", "a matrix of ", nrow, " rows at row ", row, " and column ", col,
      " is out of bounds for 'ld' = ", ld
    )
  }
  offset <- corner[[1L]] + corner[[2L]] * ld
  end <- offset + (count - 1) * stride + (ncol - 1) * ld + nrow
  if (nrow * ncol * count > 0 && end > length(buffer)) {
    stop_cuarray(
      "shape", "the view is out of bounds: it needs ", describe_count(end),
      " elements, and the buffer has ", describe_count(length(buffer))
    )
  }
  offset <- offset + .Call(C_buffer_offset, buffer)
  table <- new_table(NULL, as.integer(count), nrow, ncol, ld, offset, stride)
  # Matrices that follow one another cannot overlap. Others are checked if they are written to.
  table$may_overlap <- count > 1 && stride < (ncol - 1) * ld + nrow
  new_batch(.Call(C_root_cell, buffer), table)
}

#' @rdname gpu_batch
#' @export
batch_block <- function(batch, row = 1, col = 1, nrow = NULL, ncol = NULL) {
  batch <- if (is_batch(batch)) batch else gpu_batch(batch)
  table <- batch@table
  above <- slice_sizes(row, "row", table$count) - 1
  left <- slice_sizes(col, "col", table$count) - 1
  rows <- if (is.null(nrow)) table$rows - above else slice_sizes(nrow, "nrow", table$count)
  columns <- if (is.null(ncol)) table$columns - left else slice_sizes(ncol, "ncol", table$count)
  outside <- above < 0 |
    left < 0 |
    rows < 0 |
    columns < 0 |
    above + rows > table$rows |
    left + columns > table$columns
  if (any(outside)) {
    where <- if (is.object(outside)) paste0(" in ", describe_slices(which(outside)))
    stop_cuarray("shape", "the block is out of bounds", where)
  }
  shift <- above + left * table$leading
  offset <- shift + if (is.object(shift)) all_offsets(table) else table$offset
  whole <- function(sizes) if (is.object(sizes)) cast(sizes, "integer") else sizes
  block <- new_table(
    NULL, table$count, whole(rows), whole(columns), table$leading, offset, table$stride,
    list(no_side, no_side, table$labels[[3L]])
  )
  block$may_overlap <- table$may_overlap
  block$status <- table$status
  new_batch(batch@ptr, block)
}

# One plain whole number, or an array with one for each slice.
slice_sizes <- function(value, name, count) {
  if (length(value) == 1L) {
    return(check_sizes(value, name))
  }
  if (
    length(value) != count || !is.numeric(value) || !is_operand(value) || !all(is.finite(value))
  ) {
    stop_cuarray(
      "argument", "'", name, "' must be one number, or one for each of the ", count, " matrices"
    )
  }
  trunc(cast(value, "double", NULL))
}

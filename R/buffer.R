buffer_format <- 1L

buffer_types <- c(
  "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float", "double",
  "cfloat", "complex"
)

#' Mutable matrices on the device
#'
#' A `gpuBuffer` is a column-major matrix whose memory all its copies and views share.
#' `gpu_buffer()` makes one, and `gpu_copy()` makes one with memory of its own. `gpu_view()` gives
#' any shape to a run of a buffer's elements, and keeps the memory alive. `gpu_fill()` sets every
#' element.
#'
#' A buffer is an operand wherever a [gpuArray] is, and stands for its contents at that moment.
#' `b[i, j]` and `b[k]` read. Assigning to them writes in place, and `b[] <- expression` computes
#' straight into the buffer, even if the expression reads it. A write shows in every copy and view,
#' and in no earlier result: it allocates memory only to keep values that such a result still needs,
#' or needed and has not yet been collected. An expression that reads the buffer is such a result,
#' so its values go to new memory if there is room. A buffer has no names and cannot grow. `b$m` and
#' `b$n` are its numbers of rows and columns; assigning to them or to `dim(b)` reshapes that one
#' copy.
#'
#' A function that assigns to its argument changes a buffer that it is given, unless it is one of
#' R's own, such as `replace()`. And code that does not dispatch on a buffer cannot read it, as in
#' `c(1, b)`, `sprintf("%g", b)`, `is.double(b)`, `all.equal(m, b)`, `m[b]`, `write.csv(b)` and
#' model formulas. Pass `as_gpu(b)` to such code: it copies nothing.
#'
#' [saveRDS()] saves a buffer with its contents. A view is saved with all the memory that it keeps
#' alive, so use `gpu_copy()` to save a small one alone. Objects that are saved together still
#' share their memory when they are read.
#'
#' @section Element types:
#' | Type | Read as | Holds NA |
#' | --- | --- | --- |
#' | `int8`, `uint8`, `int16`, `uint16` | integer | no |
#' | `int32` | integer | yes, in place of -2^31 |
#' | `uint32` | double | no |
#' | `int64` | `integer64` or double | yes, in place of -2^63 |
#' | `uint64` | `integer64` or double | no |
#' | `float`, `double`, `cfloat`, `complex` | itself | yes |
#'
#' A value that does not fit the type is an error, and then nothing is written. A fraction does not
#' fit an integer type. Rounding to single precision is allowed, and overflow is not.
#'
#' Narrow integers are widened inside the kernel that reads them, and a matrix product widens a few
#' columns at a time. Arithmetic on them is R's, in which an integer overflow gives NA.
#'
#' 64-bit integers go in and out exactly as `integer64` vectors of the bit64 package: [as_host()]
#' and `[` give those, on the host. A `uint64` of 2^63 or more has no such form, and is an error
#' there. Any operation on such a buffer is exact, or is an error:
#' * It works in doubles on the device while its operands and its sums and products are below 2^53.
#' * Beyond that, `+`, `-`, `*`, `%%`, `%/%` and comparisons of whole numbers are exact, on the
#'   host. So are `c()`, `cbind()`, `rbind()` and `max()` if another operand is an `integer64`.
#' * `as.double()` rounds, with a warning. `as_gpu(b)`, C kernels that take doubles, and RCUDA's
#'   BLAS functions read exact values, and then compute as on any doubles.
#'
#' `[` gives doubles inside R's own functions, such as `t.test()`. Most of those misread an
#' `integer64` vector, so give them `as_gpu(b)[i]` and not `b[i]`.
#'
#' @param data Numbers on the host or the device, raw bytes or an `integer64` vector. They are
#'   recycled a whole number of times.
#' @param nrow,ncol The shape. `gpu_buffer()` works out one that is missing. If both are, a matrix
#'   keeps its shape and anything else becomes one column.
#' @param type An element type.
#' @param buffer A `gpuBuffer`, which may itself be a view.
#' @param offset The number of elements of `buffer` that come before the view.
#' @param value One number.
#' @return A `gpuBuffer`. `gpu_fill()` gives `buffer`, invisibly.
#' @seealso [cuarray-rcuda-blas] for BLAS routines that write in place, [cuarray-header] for C++,
#'   and `vignette("migration")`.
#' @examples
#' genotypes <- gpu_buffer(c(0, 1, 2, 2, 1, 1), 2, 3, type = "uint8")
#' colMeans(genotypes)
#' tcrossprod(genotypes)
#'
#' b <- gpu_buffer(1:6, 2, 3)
#' earlier <- b * 10
#' gpu_fill(gpu_view(b, 2, 1, offset = 4), 0)
#' b[] <- b + 0.5
#' b
#' earlier
#' @export
gpu_buffer <- function(data = 0, nrow, ncol, type = "double") {
  if (!is.character(type) || length(type) != 1L || !type %in% buffer_types) {
    stop_cuarray(
      "argument", "'type' must be one of ", toString(dQuote(buffer_types, FALSE)), ", not ",
      describe_value(type)
    )
  }
  data <- buffer_data(data, "data")
  size <- length(data)
  rows <- if (!missing(nrow)) check_sizes(nrow, "nrow", 1L)
  columns <- if (!missing(ncol)) check_sizes(ncol, "ncol", 1L)
  other <- function(extent) if (extent > 0) ceiling(size / extent) else 0
  extents <- if (is.null(rows) && is.null(columns)) {
    matrix_extents(data)
  } else {
    c(rows %or% other(columns), columns %or% other(rows))
  }
  if (size != 1L && prod(extents) != size && !is_multiple(prod(extents), size)) {
    refuse_buffer_shape(extents, size)
  }
  new_buffer(data, as_dim(extents), type)
}

#' @rdname gpu_buffer
#' @export
gpu_view <- function(buffer, nrow, ncol, offset = 0) {
  require_buffer(buffer, "buffer")
  extents <- as_dim(c(check_sizes(nrow, "nrow", 1L), check_sizes(ncol, "ncol", 1L)))
  offset <- min(check_sizes(offset, "offset", 1L), 2^62)
  .Call(C_make_view, buffer, extents[[1L]], extents[[2L]], offset)
}

#' @rdname gpu_buffer
#' @export
gpu_fill <- function(buffer, value) {
  require_buffer(buffer, "buffer")
  value <- buffer_data(value, "value")
  if (length(value) != 1L) {
    stop_cuarray("shape", "'value' must be one number, not ", describe_count(length(value)))
  }
  invisible(overwrite_buffer(buffer, value))
}

#' @rdname gpu_buffer
#' @export
gpu_copy <- function(buffer) {
  require_buffer(buffer, "buffer")
  new_buffer(buffer, dim(buffer), buffer_type(buffer))
}

# With NULL for `data`, the caller must set every element.
new_buffer <- function(data, extents, type = "double") {
  .Call(C_make_buffer, data, type, extents[[1L]], extents[[2L]])
}

buffer_type <- function(x) .Call(C_buffer_type, x)

buffer_contents <- function(x) .Call(C_buffer_contents, x)

buffer_as_array <- function(x) if (is_buffer(x)) buffer_contents(x) else x

# An argument as numbers. A buffer stands for its contents at this moment.
read_operand <- function(x, read = buffer_contents) {
  if (!.Call(C_is_packed_operand, x)) x else if (isS4(x)) read(x) else integer64_as_doubles(x)
}

# A buffer's contents for a result that is computed before the next write. Unlike buffer_contents(),
# they leave no garbage that would make that write keep a copy.
borrow_buffer <- function(x) if (is_buffer(x)) .Call(C_borrow_buffer, x) else x

overwrite_buffer <- function(x, values) {
  .Call(C_write_buffer, x, values)
  x
}

# What can be written to a buffer: an operand, another buffer or 64-bit integers.
buffer_data <- function(x, name) {
  if (is_operand(x) || is_buffer(x) || (is.double(x) && inherits(x, "integer64"))) {
    x
  } else {
    numeric_data(bytes_as_integers(x), name)
  }
}

bytes_as_integers <- function(x) {
  if (is.raw(x) && !is.object(x)) `storage.mode<-`(x, "integer") else x
}

matrix_extents <- function(x) if (length(dim(x)) == 2L) dim(x) else c(length(x), 1L)

is_multiple <- function(count, size) size > 0 && count >= size && count %% size == 0

require_buffer <- function(x, name) {
  if (!is_buffer(x)) {
    stop_cuarray("argument", "'", name, "' must be a gpuBuffer, not ", describe_value(x))
  }
}

refuse_buffer_shape <- function(extents, size) {
  stop_cuarray(
    "shape", "a buffer of ", describe_count(size), " elements cannot be ",
    paste(describe_count(extents), collapse = " x ")
  )
}

# src/r/buffer.h describes cells. Batches use the plain kind, list(format, values). Nothing else may
# keep the vector of values, because it is written in place when nothing else shares its memory.
new_cell <- function(values) .Call(C_new_cell, list(buffer_format, values))

cell_values <- function(cell, class) {
  state <- .Call(C_read_cell, cell)
  if (
    !is.list(state) ||
      length(state) < 2L ||
      !identical(state[[1L]], buffer_format) ||
      !is_operand(state[[2L]])
  ) {
    stop_cuarray("argument", "the ", class, " is damaged, or was saved by a newer cuarray")
  }
  values <- state[[2L]]
  if (!.Call(C_is_resident, values)) {
    values <- as_gpu(values)
    .Call(C_write_cell, cell, list(buffer_format, values))
  }
  values
}

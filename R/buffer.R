buffer_format <- 1L

buffer_types <- c(
  "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float", "double",
  "cfloat", "complex"
)

#' Matrices that are modified in place
#'
#' A `gpuBuffer` is a matrix on the device with reference semantics: after `b2 <- b`, a change to
#' either shows in both. Use one to update memory in place, or to store small integers such as
#' genotypes in one byte each; otherwise use [as_gpu()]. `gpu_buffer()` makes a buffer, `gpu_copy()`
#' makes an independent copy, and `gpu_fill()` sets every element. `gpu_view()` gives a buffer that
#' shares a range of consecutive elements (in column order) with another.
#'
#' Use a buffer wherever you would use a [gpuArray]. Assigning to `b[i, j]` or `b[k]` writes in
#' place, and so does `b[] <- expression`, even if the expression reads `b`. A write never changes
#' an earlier result: extra memory is taken if such a result, that expression included, still refers
#' to the old values. A buffer has no names and cannot grow. `b$m` and `b$n` are its numbers of rows
#' and columns; assigning to them or to `dim(b)` reshapes `b`, but not its copies.
#'
#' A function that assigns to its argument changes your buffer, unless it is one of R's own, such as
#' `replace()`. A buffer is not an R vector, so code with no method for it cannot read it: for
#' example `c(1, b)`, `sum(1, b)`, `sprintf("%g", b)`, `is.double(b)`, `all.equal(m, b)`, `m[b]`,
#' `write.csv(b)` and model formulas. Pass `as_gpu(b)` to such code, which copies nothing.
#'
#' [saveRDS()] saves a buffer's contents. A view is saved with the whole of its parent, so save
#' `gpu_copy()` of a small one. Buffers that are saved together still share memory when read.
#'
#' @section Element types:
#' | Type | R reads it as | Can hold NA |
#' | --- | --- | --- |
#' | `int8`, `uint8`, `int16`, `uint16` | integer | no |
#' | `int32` | integer | yes, in place of -2^31 |
#' | `uint32` | double | no |
#' | `int64` | `integer64` or double | yes, in place of -2^63 |
#' | `uint64` | `integer64` or double | no |
#' | `float`, `double`, `cfloat`, `complex` | the same type | yes |
#'
#' Writing a value that does not fit the type, such as a fraction to an integer type, is an error
#' and changes nothing. Rounding to single precision is allowed, and overflow is not. Arithmetic on
#' small integer types is R's, in which overflow gives NA, and makes no full-size copy.
#'
#' For 64-bit integers, [as_host()] and `[` give exact `integer64` vectors of the bit64 package, on
#' the host, or an error for a `uint64` of 2^63 or more. Operations are exact, or are errors:
#' * They run on the device, in doubles, while operands, sums and products are below 2^53.
#' * Beyond that, `+`, `-`, `*`, `%%`, `%/%` and comparisons of whole numbers are exact, on the
#'   host. So are `c()`, `cbind()`, `rbind()` and `max()` if another operand is an `integer64`.
#' * Arrays of whole numbers that are made from them, such as `t(b)` or `cumsum(b)`, do the same.
#'   `apply()` and [gpu_sapply()] refuse to hand them to a function of your own.
#' * `as.double()` rounds, with a warning. `as_gpu(b)`, `gpu_array(b)`, C kernels that take doubles,
#'   and RCUDA's BLAS functions read exact values, and then compute as on any doubles.
#' * Most of R's own functions, such as `t.test()`, misread an `integer64`. Inside them `[` gives
#'   doubles, so `b` itself is safe to pass, but write `as_gpu(b)[i]` in place of `b[i]`.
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
#' gpu_fill(gpu_view(b, 2, 1, offset = 4), 0) # sets the third column of b
#' b[] <- b + 0.5
#' b
#' earlier # still from the old values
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

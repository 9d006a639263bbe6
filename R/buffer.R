#' @include classes.R
NULL

buffer_format <- 1L

#' Buffers, as RCUDA makes them
#'
#' `creategpu()` uploads numbers into a `gpuBuffer`, a mutable matrix of doubles that all its copies
#' share. `gathergpu()` downloads one. Both have the arguments and results of RCUDA's functions.
#'
#' A buffer is an operand wherever a [gpuArray] is, and stands for its contents at that moment.
#' Assigning to its elements changes every copy of the buffer, and no earlier result. `x$m` and
#' `x$n` are its numbers of rows and columns; assigning to them reshapes that one copy.
#'
#' @param input For `creategpu()`, numbers, which lose their attributes. For `gathergpu()`, a
#'   `gpuBuffer` or a `gpuArray`.
#' @param nrow,ncol The shape, whose product must be the length of `input`. If either is `NULL` the
#'   buffer has one column, even if `input` is a matrix.
#' @return `creategpu()` gives a `gpuBuffer`. `gathergpu()` gives a double vector with no
#'   attributes, in column-major order; it is complex for complex input.
#' @examples
#' a <- creategpu(1:6, 2, 3)
#' gathergpu(a %*% t(a) + 1)
#' @export
creategpu <- function(input, nrow = NULL, ncol = NULL) {
  input <- numeric_data(unbuffered(input), "input")
  extents <- if (is.null(nrow) || is.null(ncol)) {
    c(length(input), 1)
  } else {
    c(check_sizes(nrow, "nrow", 1L), check_sizes(ncol, "ncol", 1L))
  }
  check_buffer_shape(extents, length(input))
  if (is.complex(input)) {
    stop_cuarray("argument", "'input' must not be complex: a gpuBuffer holds doubles")
  }
  extents <- as_dim(extents)
  contents <- reshaped(as_gpu(input, "double"))
  new("gpuBuffer", ptr = new_cell(contents), m = extents[[1L]], n = extents[[2L]])
}

#' @rdname creategpu
#' @export
gathergpu <- function(input) {
  if (!is_numeric_gpu(input)) {
    stop_cuarray(
      "argument", "'input' must be a gpuBuffer or a gpuArray, not ", describe_value(input)
    )
  }
  input <- unbuffered(input)
  download(if (is.complex(input)) reshaped(input) else cast(input, "double", NULL))
}

check_buffer_shape <- function(extents, size) {
  if (prod(extents) != size) {
    stop_cuarray(
      "shape", "a buffer of ", describe_count(size), " elements cannot be ",
      paste(extents, collapse = " x ")
    )
  }
}

# A cell holds list(format, values). That is also how a buffer or a batch is saved. Nothing else may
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

buffer_contents <- function(x) {
  values <- cell_values(x@ptr, "gpuBuffer")
  check_buffer_shape(dim(x), length(values))
  reshaped(values, list(dim = dim(x)))
}

overwrite_buffer <- function(x, values) {
  if (!is_numeric_gpu(values) || is.complex(values)) {
    stop_cuarray(
      "argument", "a gpuBuffer holds doubles, not values of type \"", typeof(values), "\""
    )
  }
  if (length(values) != length(x)) {
    stop_cuarray("argument", "subscript out of bounds: a gpuBuffer cannot grow")
  }
  .Call(C_write_cell, x@ptr, list(buffer_format, reshaped(values)))
  x
}

#' @export
dim.gpuBuffer <- function(x) as.integer(c(x@m, x@n))

#' @export
length.gpuBuffer <- function(x) prod(dim(x))

# lintr does not know that these two are methods.
# nolint start: object_name_linter.
#' @export
`$.gpuBuffer` <- function(x, name) if (name %in% c("ptr", "m", "n")) slot(x, name)

#' @export
`$<-.gpuBuffer` <- function(x, name, value) {
  if (!name %in% c("m", "n")) {
    stop_cuarray("argument", "only 'm' and 'n' of a gpuBuffer can be set, not '", name, "'")
  }
  slot(x, name) <- as_dim(check_sizes(value, name, 1L))
  x
}
# nolint end

#' @export
`dim<-.gpuBuffer` <- function(x, value) {
  extents <- check_sizes(value, "dim", 2L)
  check_buffer_shape(extents, length(x))
  x$m <- extents[[1L]]
  x$n <- extents[[2L]]
  x
}

#' @export
`[.gpuBuffer` <- function(x, ...) buffer_contents(x)[...]

#' @export
`[[.gpuBuffer` <- function(x, ...) buffer_contents(x)[[...]]

#' @export
`[<-.gpuBuffer` <- function(x, ..., value) {
  overwrite_buffer(x, `[<-`(buffer_contents(x), ..., value = value))
}

#' @export
`[[<-.gpuBuffer` <- function(x, ..., value) {
  overwrite_buffer(x, `[[<-`(buffer_contents(x), ..., value = value))
}

#' @export
print.gpuBuffer <- function(x, ...) {
  writeLines(array_heading(x, "gpuBuffer"))
  print_values(buffer_contents(x), ...)
  invisible(x)
}

#' @exportMethod drop
setMethod("drop", "gpuBuffer", function(x) drop(buffer_contents(x)))

# S3 generics that read a buffer as the array that it holds.
register_buffer_methods <- function() {
  home_of <- function(name) {
    asNamespace(if (name %in% c("head", "str", "tail")) "utils" else "stats")
  }
  on_contents <- function(...) {
    call_with(get(.Generic, home_of(.Generic)), lapply(list(...), unbuffered))
  }
  generics <- c(
    "!", "Complex", "Math", "Summary", "anyNA", "aperm", "as.array", "as.character", "as.complex",
    "as.data.frame", "as.double", "as.integer", "as.list", "as.logical", "as.matrix", "as.vector",
    "c", "format", "head", "is.array", "is.finite", "is.infinite", "is.matrix", "is.na", "is.nan",
    "is.numeric", "mean", "rep", "rev", "scale", "sort", "str", "t", "tail", "anyDuplicated",
    "diff", "duplicated", "median", "quantile", "rowsum", "unique", "xtfrm", "prcomp", "na.omit",
    "na.exclude"
  )
  for (name in generics) {
    registerS3method(name, "gpuBuffer", on_contents, home_of(name))
  }
  registerS3method("cbind", "gpuBuffer", cbind.gpuArray, baseenv())
  registerS3method("rbind", "gpuBuffer", rbind.gpuArray, baseenv())
}

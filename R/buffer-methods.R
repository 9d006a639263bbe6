#' @export
dim.gpuBuffer <- function(x) {
  # Code such as `mode<-` copies the class onto a plain vector.
  if (is.atomic(x)) {
    stop_cuarray("argument", "this code cannot read a gpuBuffer: give it as_gpu(x)")
  }
  as.integer(c(x@m, x@n))
}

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
  if (prod(extents) != length(x)) {
    refuse_buffer_shape(extents, length(x))
  }
  x$m <- extents[[1L]]
  x$n <- extents[[2L]]
  x
}

refuse_names <- function() {
  stop_cuarray(
    "argument", "a gpuBuffer has no names: x$m and x$n are its sizes, and as_gpu(x) can have names"
  )
}

#' @export
`names<-.gpuBuffer` <- function(x, value) if (is.null(value)) x else refuse_names()

#' @export
`dimnames<-.gpuBuffer` <- function(x, value) if (is.null(unlist(value))) x else refuse_names()

#' @export
`length<-.gpuBuffer` <- function(x, value) {
  stop_cuarray("argument", "a gpuBuffer cannot change its length: use gpu_view() for a part")
}

#' @export
print.gpuBuffer <- function(x, ...) {
  writeLines(array_heading(x, "gpuBuffer"))
  exact <- holds_64_bits(x) && length(x) > 0L && fits_integer64(x)
  print_values(if (exact) x else rounded_contents(x), ...)
  invisible(x)
}

#' @export
str.gpuBuffer <- function(object, ...) str(.Call(C_borrow_rounded, object), ...)

#' @method is.array gpuBuffer
#' @export
is.array.gpuBuffer <- function(x) {
  refuse_callers(sys.parent(), "marginSums")
  TRUE
}

#' @method is.matrix gpuBuffer
#' @export
is.matrix.gpuBuffer <- function(x) TRUE

#' @method is.numeric gpuBuffer
#' @export
is.numeric.gpuBuffer <- function(x) is.numeric(.Call(C_borrow_raw, x))

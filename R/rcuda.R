# RCUDA's transfers, and the checks that all its functions share.

#' RCUDA's functions: moving data
#'
#' These functions are for scripts written for the RCUDA package of Yuan Li and Hua Zhou; new code
#' should use [as_gpu()]. cuarray has all 61 of RCUDA's functions, with their arguments and
#' defaults, so only the `library()` line must change. `creategpu()` uploads, `gathergpu()`
#' downloads, and `gpuquery()` describes the device. The others are in [cuarray-rcuda-blas],
#' [cuarray-rcuda-values] and [cuarray-rcuda-random].
#'
#' All work in double precision on a [gpu_buffer()], in which a vector is one column. An input may
#' be a buffer of any real type or a [gpuArray], but not plain data. An output must be a buffer of
#' doubles, and all its copies see the change. A scalar argument uses its first element. An error
#' leaves every argument unchanged.
#'
#' `x$m`, `x$n` and `x$ptr` work as in RCUDA, but `[`, `length()` and `dim()` refer to the data:
#' `x[2]` is the second element, not the number of rows. Where RCUDA gives a wrong or undefined
#' result, these give base R's, or an error; `vignette("migration")` lists the cases.
#'
#' @param input For `creategpu()`, whatever `as.numeric()` takes without a warning. For
#'   `gathergpu()`, a `gpuBuffer` or a `gpuArray`.
#' @param nrow,ncol The shape, whose product must be the length of `input`. If either is `NULL` the
#'   buffer has one column, even if `input` is a matrix.
#' @return `creategpu()` gives a `gpuBuffer` of doubles. `gathergpu()` gives a double vector with no
#'   attributes, in column-major order; it is complex for complex input. `gpuquery()` prints the
#'   devices, and gives [gpu_info()] invisibly.
#' @aliases cuarray-rcuda
#' @examples
#' a <- creategpu(1:6, 2, 3)
#' gathergpu(mmgpu(a, tgpu(a)))
#' gathergpu(a %*% t(a) + 1)
#' gpuquery()
#' @export
creategpu <- function(input, nrow = NULL, ncol = NULL) {
  as_it_is <- is_operand(input) || is_buffer(input) || inherits(input, c("data.frame", "integer64"))
  input <- if (as_it_is) buffer_data(input, "input") else as_plain_numbers(input)
  extents <- if (is.null(nrow) || is.null(ncol)) {
    c(length(input), 1)
  } else {
    c(check_sizes(nrow, "nrow", 1L), check_sizes(ncol, "ncol", 1L))
  }
  if (prod(extents) != length(input)) {
    refuse_buffer_shape(extents, length(input))
  }
  new_buffer(input, as_dim(extents))
}

#' @rdname creategpu
#' @export
gathergpu <- function(input) {
  if (!is_numeric_gpu(input)) {
    refuse_host_data(input, "input")
  }
  input <- borrow_buffer(input)
  download(if (is.complex(input)) reshaped(input) else cast(input, "double", NULL))
}

#' @rdname creategpu
#' @export
gpuquery <- function() {
  info <- gpu_info()
  writeLines(paste("number of devices:", nrow(info$devices)))
  print(info)
  limits <- .Call(C_device_limits)
  writeLines(sprintf("%s: %s", names(limits), describe_count(limits)))
  invisible(info)
}

as_plain_numbers <- function(input) {
  refuse <- function(condition) {
    stop_cuarray("argument", "'input' is not numeric: ", conditionMessage(condition))
  }
  tryCatch(as.numeric(input), error = refuse, warning = refuse)
}

refuse_host_data <- function(x, name) {
  stop_cuarray(
    "argument", "'", name, "' must be a gpuBuffer or a gpuArray, not ", describe_value(x)
  )
}

# The rows and columns of an argument that is only read.
read_shape <- function(x, name) {
  shape <- .Call(C_dim_if_doubles, x)
  if (!is.null(shape)) {
    return(shape)
  }
  if (!is_numeric_gpu(x)) {
    refuse_host_data(x, name)
  }
  if (gpu_type(x) %in% c("cfloat", "complex")) {
    stop_cuarray("argument", "'", name, "' must be real, not of type \"", gpu_type(x), "\"")
  }
  matrix_extents(x)
}

# The same for one that is overwritten.
written_shape <- function(x, name) {
  shape <- .Call(C_dim_if_doubles, x)
  if (is.null(shape)) {
    stop_cuarray(
      "argument", "'", name, "' is overwritten, so it must be a gpuBuffer of doubles, not ",
      if (is_buffer(x)) paste0("one of type \"", buffer_type(x), "\"") else describe_value(x)
    )
  }
  shape
}

# An argument's values as a vector of doubles, for a result that is computed at once.
read_values <- function(x, name) {
  read_shape(x, name)
  values <- borrow_buffer(x)
  if (is_wide_buffer(x)) recycle(values, length(x)) else cast(values, "double", NULL)
}

require_shape <- function(shape, name, wanted) {
  if (any(shape != wanted)) {
    stop_cuarray(
      "shape", "'", name, "' must be ", paste(describe_count(wanted), collapse = " x "), ", not ",
      paste(describe_count(shape), collapse = " x ")
    )
  }
}

square_order <- function(shape, name) {
  if (shape[[1L]] != shape[[2L]]) {
    stop_cuarray("shape", "'", name, "' must be square, not ", paste(shape, collapse = " x "))
  }
  shape[[1L]]
}

# The shape of the result for x and y, which need only have equal lengths.
pair_shape <- function(x_shape, y_shape) {
  if (prod(x_shape) != prod(y_shape)) {
    stop_cuarray(
      "shape", "'x' and 'y' must have equal lengths, not ", describe_count(prod(x_shape)), " and ",
      describe_count(prod(y_shape))
    )
  }
  if (x_shape[[2L]] == 1L) y_shape else x_shape
}

first_number <- function(value, name) {
  if (!is.numeric(value) || length(value) == 0L) {
    stop_cuarray("argument", "'", name, "' must be a number, not ", describe_value(value))
  }
  as.double(value[[1L]])
}

# Whether a mode that counts from 1 to `last` is past the first.
is_nondefault_mode <- function(value, name, last = 2L) {
  mode <- first_number(value, name)
  if (!mode %in% seq_len(last)) {
    stop_cuarray(
      "argument", "'", name, "' must be ", if (last == 2L) "1 or 2" else "1, 2 or 3", ", not ", mode
    )
  }
  mode != 1
}

is_transposed <- function(value, name = "trans") is_nondefault_mode(value, name, 3L)

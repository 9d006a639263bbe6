# Arithmetic, comparison and logic on arrays and buffers.

array_operator <- function(e1, e2) {
  if (missing(e2)) {
    return(unary_operator(.Generic, e1))
  }
  result <- .Call(C_binary_operator, .Generic, e1, e2)
  if (is.null(result)) other_operator(.Generic, e1, e2, parent.frame()) else result
}

buffer_operator <- function(e1, e2) {
  operator <- baseenv()[[.Generic]]
  other <- if (!missing(e2)) e2
  if (is_wide_buffer(e1) || is_wide_buffer(other)) {
    operands <- c(list(e1), if (!missing(e2)) list(e2))
    if (any(vapply(operands, is_integer64, NA))) {
      return(call_with(operator, read_together(operands, .Generic)))
    }
    if (any(vapply(Filter(is_wide_buffer, operands), has_large_integers, NA))) {
      return(integer64_operator(.Generic, operands))
    }
  }
  if (missing(e2)) {
    return(operator(buffer_contents(e1)))
  }
  operator(buffer_as_array(e1), buffer_as_array(e2))
}

# Everything that the engine's routine for operators does not take.
other_operator <- function(name, e1, e2, caller) {
  operator <- get(name, baseenv())
  plain <- function(x) is.null(x) || is_operand(x)
  if (plain(e1) && plain(e2)) {
    if (length(e1) > 0L && length(e2) > 0L) {
      return(integer64_operator(name, list(e1, e2)))
    }
    return(empty_result(operator, e1, e2))
  }
  foreign <- function(x) is.object(x) && !is_numeric_gpu(x)
  if (foreign(e1) || foreign(e2)) {
    # The other class's method may be one that only the caller sees.
    in_caller <- eval(bquote(function(e1, e2) .(operator)(e1, e2)), caller)
    return(on_host(name, e1, e2, .function = in_caller))
  }
  # Text can be compared but not added: find out before anything is downloaded.
  with_error_class(
    "argument", suppressWarnings(operator(scalar_prototype(e1), scalar_prototype(e2)))
  )
  checked_on_host(name, e1, e2)
}

# With an empty operand no value is read, so base R can work on blanks.
empty_result <- function(f, ...) {
  values <- list(...)
  with_error_class(
    "argument", call_with(f, lapply(values, function(x) as.vector(1L, typeof(x %or% NA))))
  )
  blanks <- lapply(values, function(x) {
    if (!is_array(x)) x else `attributes<-`(vector(typeof(x), length(x)), plain_attributes(x))
  })
  result <- with_error_class("shape", call_with(f, blanks))
  type <- type_in_precision(result, stay_single(vapply(Filter(is_array, values), gpu_type, "")))
  cast(recycle(as.vector(NA, typeof(result)), 0), type, attributes(result))
}

unary_operator <- function(name, x) {
  if (!is_operand(x) || (name != "+" && name != "-")) {
    return(checked_on_host(name, x))
  }
  if (name == "-") {
    .Call(C_map_one, "negate", x, !is.logical(x))
  } else if (is.logical(x)) {
    cast(x, "integer", shape_attributes(x))
  } else {
    x
  }
}

array_not <- function(x) {
  if (is_operand(x)) .Call(C_map_one, "!", x, is.logical(x)) else on_host("!", x)
}

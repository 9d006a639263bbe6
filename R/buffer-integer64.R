# Buffers of 64-bit integers, which reach the host exactly as bit64's integer64.

holds_64_bits <- function(x) endsWith(buffer_type(x), "int64")

# The arguments of a function, with `read` applied. Beside an integer64 vector, which takes the
# function to the host, a buffer's 64-bit integers stay exact.
read_together <- function(values, name, read = read_operand) {
  if (any(vapply(values, is_integer64, NA)) && any(vapply(values, is_wide_buffer, NA))) {
    return(lapply(values, to_host, name, exact = TRUE))
  }
  lapply(values, read)
}

is_wide_buffer <- function(x) is_buffer(x) && holds_64_bits(x)

is_integer64 <- function(x) !isS4(x) && inherits(x, "integer64")

refuse_rounding <- function(what) {
  stop_cuarray(
    "argument", what, " would round 64-bit integers of size 2^53 or more: compute with the ",
    "integer64 that as_host(x) gives, or let as.double(x) round them"
  )
}

integer64_as_doubles <- function(x) {
  loadNamespace("bit64")
  values <- suppressWarnings(as.double(x))
  if (any(abs(values) >= 2^53, na.rm = TRUE)) {
    refuse_rounding("this")
  }
  `attributes<-`(values, shape_attributes(x))
}

# For the conversions whose purpose is to round.
rounded_contents <- function(x) {
  values <- .Call(C_borrow_rounded, x)
  if (holds_64_bits(x) && has_large_integers(x)) {
    warning("64-bit integers of size 2^53 or more lose precision as doubles", call. = FALSE)
  }
  values
}

has_large_integers <- function(x) any(abs(.Call(C_borrow_rounded, x)) >= 2^53, na.rm = TRUE)

# Operators work in doubles on the device while those are exact, and otherwise come here.
integer64_operator <- function(name, operands) {
  if (!name %in% c("/", "&", "|") && requireNamespace("bit64", quietly = TRUE)) {
    whole <- lapply(lapply(operands, to_host, name, exact = TRUE), whole_as_integer64)
    # bit64 warns of an overflow, and raises to a power in floating point.
    result <- if (!any(vapply(whole, is.null, NA)) && name != "^") {
      tryCatch(call_with(get(name, baseenv()), whole), warning = function(warning) NULL)
    }
    if (!is.null(result)) {
      return(result)
    }
  }
  refuse_rounding(paste0("`", name, "`"))
}

# NULL unless that changes no value.
whole_as_integer64 <- function(x) {
  if (is_integer64(x)) {
    x
  } else if (is_real_operand(x) && all(x == trunc(x) & abs(x) < 2^63, na.rm = TRUE)) {
    `attributes<-`(unclass(bit64::as.integer64(x)), c(shape_attributes(x), class = "integer64"))
  }
}

# A function that adds or multiplies is exact on 64-bit integers if it is so on their sizes, where
# nothing cancels.
require_exact_totals <- function(name, arguments) {
  if (!.Call(C_any_exact_integers, arguments)) {
    return()
  }
  # The cast makes an ordinary array of one that was read from a buffer.
  size <- function(x) if (is_real_operand(x) && is.numeric(x)) abs(cast(x, type_of(x))) else x
  summed <- !(names(arguments) %or% "") %in% c("group", "MARGIN", "dims")
  arguments[summed] <- lapply(arguments[summed], size)
  total <- if (name == "diff") {
    arguments$x * 2^(as_host(arguments$differences) %or% 1)
  } else {
    call_with(get(name, topenv()), arguments)
  }
  if (is.numeric(total) && any(total >= 2^53, na.rm = TRUE)) {
    refuse_rounding(paste0("`", name, "`"))
  }
}

# A result with some of the values of these operands.
exact_like <- function(result, operands) {
  if (.Call(C_any_exact_integers, operands)) .Call(C_keep_exact, result) else result
}

# The user's function would be given doubles, and nothing could tell whether it rounds them.
refuse_exact_slices <- function(x, name) {
  if (.Call(C_any_exact_integers, list(x))) {
    stop_cuarray(
      "argument", name, "() cannot keep 64-bit integers exact in this function: give it ",
      "as_gpu(x), which computes in doubles"
    )
  }
}

# as_host(), with `convert` for the download.
buffer_on_host <- function(x, convert) {
  if (holds_64_bits(x)) {
    values <- convert(.Call(C_borrow_raw, x))
    as_integer64(values, x)
  } else {
    convert(.Call(C_borrow_buffer, x))
  }
}

# Doubles that hold the bits of x's elements.
as_integer64 <- function(bits, x, absent = logical()) {
  if (!requireNamespace("bit64", quietly = TRUE)) {
    stop_cuarray("argument", "reading 64-bit integers exactly needs the bit64 package")
  }
  bits[absent] <- unclass(bit64::NA_integer64_)
  oldClass(bits) <- "integer64"
  unsigned <- buffer_type(x) == "uint64" && length(bits) > 0L
  if (unsigned && sum(is.na(bits) | bits < 0L) > sum(absent)) {
    stop_cuarray(
      "argument", "a uint64 of 2^63 or more does not fit an integer64: use as.double() to round it"
    )
  }
  bits
}

#' @rawNamespace S3method(bit64::as.integer64, gpuBuffer, buffer_as_integer64)
buffer_as_integer64 <- function(x, ...) bit64::as.integer64(`dim<-`(as_host(x), NULL), ...)

fits_integer64 <- function(x) {
  signed <- .Call(C_map_one, "signed value", .Call(C_borrow_raw, x), FALSE)
  requireNamespace("bit64", quietly = TRUE) &&
    (buffer_type(x) == "int64" || isTRUE(all(signed >= 0)))
}

# Reading and writing parts of a buffer.

buffer_extract <- function(x, ...) {
  subscripts <- .Call(C_subscripts_in, environment(), ...length())
  if (is_name_subscript(subscripts)) {
    refuse_names()
  }
  if (!reads_exactly(x, sys.nframe())) {
    return(buffer_contents(x)[...])
  }
  # An element that is not there has the bits of a double's NA, so positions say which those are.
  bits <- to_host(.Call(C_borrow_raw, x)[...], "[")
  as_integer64(bits, x, as_host(is.na(element_positions(x)[...])))
}

buffer_extract_one <- function(x, ..., exact = TRUE) {
  subscripts <- .Call(C_subscripts_in, environment(), ...length())
  if (is_name_subscript(subscripts)) {
    return(`$.gpuBuffer`(x, subscripts[[1L]][1L]) %or% refuse_names())
  }
  position <- element_position(element_positions(x), subscripts)
  if (reads_exactly(x, sys.nframe())) x[as.double(position)] else borrow_buffer(x)[[position]]
}

buffer_replace <- function(x, ..., value) {
  if (assigns_to_own_copy(sys.nframe())) {
    return(`[<-`(buffer_contents(x), ..., value = value))
  }
  assign_buffer(x, .Call(C_subscripts_in, environment(), ...length()), value)
}

buffer_replace_one <- function(x, ..., value) {
  if (assigns_to_own_copy(sys.nframe())) {
    return(`[[<-`(buffer_contents(x), ..., value = value))
  }
  subscripts <- .Call(C_subscripts_in, environment(), ...length())
  if (is_name_subscript(subscripts)) {
    return(`$<-.gpuBuffer`(x, subscripts[[1L]][1L], value))
  }
  if (length(value) != 1L) {
    stop_cuarray("shape", "`[[<-` needs one value, not ", describe_count(length(value)))
  }
  position <- assigned_position(element_positions(x), subscripts)
  assign_buffer(x, list(position), value)
}

is_name_subscript <- function(subscripts) {
  length(subscripts) == 1L &&
    !is_missing_subscript(subscripts, 1L) &&
    is.character(subscripts[[1L]])
}

# A lazy array of x's shape that holds 1, 2, 3, ...
element_positions <- function(x) reshaped(iota(length(x)), list(dim = dim(x)))

assign_buffer <- function(x, subscripts, value) {
  value <- buffer_data(value %or% logical(), "value")
  extents <- if (length(subscripts) > 1L) dim(x) else length(x)
  picks <- if (length(subscripts) > 1L) {
    check_rank(subscripts, x, "incorrect number of subscripts")
    array_picks(subscripts, x)
  } else {
    list(buffer_pick(x, subscripts))
  }
  check_replacement(picks, value)
  .Call(C_write_picks, x, picks, extents, value)
  x
}

# The pick of a lone subscript, or of none.
buffer_pick <- function(x, subscripts) {
  if (length(subscripts) == 0L || is_missing_subscript(subscripts, 1L)) {
    return(as.double(c(length(x), 1, 1)))
  }
  i <- read_operand(subscripts[[1L]])
  if (!is_matrix_subscript(i, x) && (is.character(i) || assigned_length(i) > length(x))) {
    stop_cuarray("argument", "subscript out of bounds: a gpuBuffer cannot grow")
  }
  vector_pick(list(i), x)
}

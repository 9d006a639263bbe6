# `[<-` and `[[<-`.

array_replace <- function(x, ..., value) {
  if (missing(value)) {
    return(with_last_as_value("[<-", x, ...))
  }
  result <- .Call(C_quick_replace, x, environment(), ...length(), value)
  if (is.list(result)) assign_any(x, result, value) else result
}

# As in lapply(arrays, "[<-", 1, 0).
with_last_as_value <- function(generic, x, ...) {
  given <- .Call(C_subscripts_in, environment(), ...length())
  last <- length(given)
  if (last == 0L) {
    stop_cuarray("argument", "argument \"value\" is missing, with no default")
  }
  do.call(generic, c(list(x), given[-last], value = given[last]))
}

assign_any <- function(x, subscripts, value) {
  if (!is_operand(x) || !is_operand(value %or% NA)) {
    subscript_on_host("[<-", x, subscripts, value = value)
  } else if (length(subscripts) > 1L) {
    assign_array(x, subscripts, value %or% logical())
  } else {
    assign_vector(x, if (length(subscripts) == 0L) unname(alist(whole = )) else subscripts, value) # nolint
  }
}

# R only warns of an uneven fit if there is one subscript.
check_replacement <- function(picks, value) {
  count <- 1
  has_na <- FALSE
  for (pick in picks) {
    count <- count * pick[[1L]]
    has_na <- has_na || pick_has_na(pick)
  }
  if (has_na && length(value) > 1L) {
    stop_cuarray("argument", "NAs are not allowed in subscripted assignments")
  }
  if (count > 0 && length(value) == 0L) {
    stop_cuarray("shape", "replacement has length zero")
  }
  if (count > 0 && count %% length(value) != 0) {
    uneven <- "number of items to replace is not a multiple of replacement length"
    if (length(picks) > 1L) {
      stop_cuarray(
        "shape", uneven, ": ", describe_count(count), " and ", describe_count(length(value))
      )
    }
    warning(uneven, call. = FALSE)
  }
}

assign_array <- function(x, subscripts, value) {
  check_rank(
    subscripts, x,
    paste0("incorrect number of subscripts", if (length(subscripts) == 2L) " on matrix")
  )
  picks <- array_picks(subscripts, x)
  check_replacement(picks, value)
  .Call(C_replace_elements, x, picks, dim(x), value)
}

assign_vector <- function(x, subscripts, value) {
  if (length(x) == 0L && length(value) == 0L && typeof(value) == typeof(x)) {
    return(x)
  }
  value <- value %or% logical()
  if (is_missing_subscript(subscripts, 1L) || is_matrix_subscript(subscripts[[1L]], x)) {
    return(assign_pick(x, vector_pick(subscripts, x), value))
  }
  i <- read_operand(subscripts[[1L]])
  if (is.character(i)) {
    return(assign_by_name(x, as.vector(i), value))
  }
  if (is_operand(i) && is.logical(i) && length(i) == length(x) && length(value) == 1L) {
    return(.Call(C_with_masked, x, i, value))
  }
  x <- pad_vector(x, assigned_length(i))
  assign_pick(
    x, runs_of(subscripts, length(x))[[1L]] %or% resolve_subscript(i, length(x), NULL, FALSE), value
  )
}

assign_pick <- function(x, pick, value) {
  check_replacement(list(pick), value)
  .Call(C_replace_elements, x, list(pick), length(x), value)
}

# The length that a vector needs for an assignment at `i`.
assigned_length <- function(i) {
  if (is.logical(i)) {
    length(i)
  } else if (is_numeric_gpu(i) && !is.complex(i)) {
    reduce_all(truncate_subscripts(reshaped(i)), "max", TRUE)
  } else if (typeof(i) %in% c("integer", "double")) {
    i <- if (inherits(i, "integer64")) as.double(i) else unclass(i)
    # The ends of a run such as 1:1e12 are enough.
    candidates <- if (is.null(runs_of(list(i), 2^52)[[1L]])) i[is.finite(i)] else i[c(1, length(i))]
    trunc(max(candidates, 0))
  } else {
    0
  }
}

# x padded with NA. Like R, this turns an array into a vector.
pad_vector <- function(x, size, new_names = NULL) {
  if (size <= length(x)) {
    return(x)
  }
  labels <- if (!is.null(names(x)) || !is.null(new_names)) {
    c(names(x) %or% character(length(x)), new_names %or% character(size - length(x)))
  }
  padding <- cast(vector(typeof(x), 0L)[1L], gpu_type(x))
  .Call(
    C_bind_arrays, list(x, padding), c(length(x), size - length(x)), 1,
    c(list(names = labels), other_attributes(x))
  )
}

# A name that x lacks adds an element. An empty or missing name matches nothing, not even itself.
assign_by_name <- function(x, i, value) {
  # Some versions of R turn an array of one dimension into a vector here, though it does not grow.
  if (length(dim(x)) == 1L && is.null(dim(`[<-`(array(0, 1L, list("a")), "a", 0)))) {
    x <- reshaped(x, c(list(names = names(x)), other_attributes(x)))
  }
  blank <- is.na(i) | !nzchar(i)
  positions <- match(i, names(x))
  positions[blank] <- NA
  absent <- is.na(positions)
  added <- which(absent & (blank | !duplicated(i)))
  positions[absent] <- length(x) + match(i[absent], i[added])
  positions[added] <- length(x) + seq_along(added)
  assign_pick(pad_vector(x, length(x) + length(added), i[added]), host_pick(positions), value)
}

array_replace_one <- function(x, ..., value) {
  if (missing(value)) {
    return(with_last_as_value("[[<-", x, ...))
  }
  subscripts <- .Call(C_subscripts_in, environment(), ...length())
  if (!is_operand(x) || !is_operand(value)) {
    return(subscript_on_host("[[<-", x, subscripts, value = value))
  }
  if (length(value) != 1L) {
    stop_cuarray(
      "shape",
      if (length(value) == 0L) {
        "replacement has length zero"
      } else {
        "more elements supplied than there are to replace"
      }
    )
  }
  if (
    length(subscripts) == 1L &&
      !is_missing_subscript(subscripts, 1L) &&
      length(subscripts[[1L]]) == 1L
  ) {
    i <- as_host(subscripts[[1L]])
    if (is.character(i) || (is.numeric(i) && is.finite(i) && i >= 1)) {
      return(assign_vector(x, list(as.vector(i)), value))
    }
  }
  assign_vector(x, list(assigned_position(x, subscripts)), value)
}

assigned_position <- function(x, subscripts) {
  position <- element_position(x, subscripts)
  if (is.na(position)) {
    stop_cuarray("argument", "[[ ]] with missing subscript")
  }
  position
}

array_t <- function(x) {
  if (!is_operand(x)) {
    return(checked_on_host("t", x))
  }
  if (length(dim(x)) > 2L) {
    stop_cuarray("shape", "argument is not a matrix: it is ", describe_shape(x))
  }
  extents <- if (is.matrix(x)) dim(x) else as_dim(c(length(x), 1L))
  # R's versions differ on whether the extents keep their names.
  if (!is.null(names(extents)) && is.null(names(dim(t(`dim<-`(0, c(a = 1L, b = 1L))))))) {
    names(extents) <- NULL
  }
  labels <- if (is.matrix(x)) {
    dimnames(x)
  } else if (!is.null(names(x))) {
    c(dimnames(x) %or% list(names(x)), list(NULL))
  }
  attributes <- c(list(dim = rev(extents), dimnames = rev(labels)), other_attributes(x))
  .Call(C_strided_view, x, 0, rev(extents), c(extents[[1L]], 1), attributes)
}

array_aperm <- function(a, perm = NULL, resize = TRUE, ...) {
  if (!is_operand(a)) {
    return(checked_on_host("aperm", a, perm, resize))
  }
  extents <- dim(a)
  if (is.null(extents)) {
    stop_cuarray("shape", "invalid first argument, must be an array")
  }
  order <- if (length(perm) == 0L) {
    rev(seq_along(extents))
  } else if (is.character(perm)) {
    match(perm, names(dimnames(a)))
  } else {
    with_error_class("argument", as.integer(perm))
  }
  if (!identical(sort(order, na.last = TRUE), seq_along(extents))) {
    stop_cuarray(
      "argument", "invalid 'perm' argument for an array of ", describe_shape(a), ": ",
      describe_value(perm)
    )
  }
  attributes <- if (check_flag(resize, "resize")) {
    list(dim = extents[order], dimnames = dimnames(a)[order])
  } else {
    list(dim = extents)
  }
  .Call(C_strided_view, a, 0, extents[order], strides_of(extents)[order], attributes)
}

array_rep <- function(x, times = 1L, length.out = NA, each = 1L, ...) {
  if (!is_operand(x)) {
    return(checked_on_host("rep", x, times = times, length.out = length.out, each = each))
  }
  each <- first_count(each, "each") %or% 1
  size <- first_count(length.out, "length.out")
  if (length(x) == 0L && (is.null(size) || size == 0)) {
    return(x)
  }
  each_repeated <- .Call(C_strided_view, x, 0, c(each, length(x)), c(0, 1), NULL)
  if (is.null(size)) {
    times <- check_sizes(to_host(if (is.logical(times)) times + 0 else times, "rep"), "times")
    result <- repeat_times(each_repeated, times)
  } else if (each == 0 && size > 0 && length(x) > 0L) {
    stop_cuarray("argument", "invalid 'each' argument: 0")
  } else {
    result <- recycle(each_repeated, size)
  }
  if (is.null(names(x))) {
    return(result)
  }
  labels <- if (length(x) > 0L) names(x) else ""
  labels <- with_error_class("memory", rep(bare_labels(labels), times, size %or% NA, each))
  reshaped(result, list(names = labels))
}

# Unlike rep(), these keep no names.
array_rep_values <- function(x, ...) {
  x <- if (is_operand(x)) reshaped(x) else `attributes<-`(to_host(x, .Generic), NULL)
  if (.Generic == "rep.int") rep(x, times = ..1) else rep(x, length.out = ..1)
}

repeat_times <- function(x, times) {
  if (length(times) == 1L) {
    recycle(x, length(x) * times)
  } else if (length(times) != length(x)) {
    stop_cuarray(
      "argument", "invalid 'times' argument: ", length(times), " counts for ", length(x),
      " elements"
    )
  } else if (length(x) > 0L && all(times == times[[1L]])) {
    .Call(C_strided_view, x, 0, c(times[[1L]], length(x)), c(0, 1), NULL)
  } else {
    picks <- with_error_class("memory", rep.int(seq_along(times), times))
    x[picks, drop = FALSE]
  }
}

# rep() reads only the first element of `each` and `length.out`, and takes NA as absent.
first_count <- function(value, name) {
  if (length(value) != 1L) {
    warning("first element used of '", name, "' argument", call. = FALSE)
  }
  value <- as_host(value[1L])
  if (length(value) == 0L || is.na(value)) {
    NULL
  } else {
    check_sizes(if (is.logical(value)) value + 0 else value, name)
  }
}

array_drop <- function(x) {
  x <- base::drop(x)
  if (is_operand(x)) reshaped(x, plain_attributes(x)) else x
}

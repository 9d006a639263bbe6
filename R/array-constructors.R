#' Make an array on the device
#'
#' Like [array()] and [seq()], but the result is made directly on the device, with no large upload.
#' It is lazy, so it takes no memory until something needs its values stored.
#'
#' @param data The values, recycled to fill the array.
#' @param dim The dimensions. One number gives a vector, which may have more than 2^32 elements.
#' @inheritParams as_gpu
#' @param from,to,by,length.out,along.with As for [seq()].
#' @return A [gpuArray].
#' @examples
#' gpu_array(0, c(2, 3))
#' sum(gpu_seq(0, 1, length.out = 1e6)^2) / 1e6
#' @export
gpu_array <- function(data = NA, dim = length(data), type = NULL) {
  data <- numeric_data(data, "data")
  type <- check_type(type, data)
  extents <- check_sizes(dim, "dim")
  if (length(extents) == 0L) {
    stop_cuarray("argument", "'dim' cannot be of length 0")
  }
  attributes <- if (length(extents) > 1L) list(dim = as_dim(extents))
  require_storable(.Call(C_recycle_array, cast(data, type, NULL), prod(extents), attributes))
}

#' @rdname gpu_array
#' @export
gpu_seq <- function(from, to, by, length.out, along.with) {
  given <- list()
  for (name in setdiff(names(match.call())[-1L], "along.with")) {
    if (!eval(call("missing", as.name(name)))) {
      given[[name]] <- get(name)
    }
  }
  if (!missing(along.with)) {
    given$length.out <- length(along.with)
  } else if (identical(names(given), "from") && length(from) != 1L) {
    given <- list(length.out = length(from))
  }
  given <- Map(check_sequence_argument, given, names(given))
  if (identical(names(given), "from")) {
    given <- list(from = 1L, to = given$from)
  }
  build <- if (is.null(given$length.out)) sequence_to_limit else sequence_of_length
  require_storable(do.call(build, given))
}

require_storable <- function(x) {
  .Call(C_require_storable, x)
  x
}

check_sequence_argument <- function(value, name) {
  value <- as_host(value)
  if (
    !(is.numeric(value) || is.logical(value)) ||
      is.object(value) ||
      length(value) != 1L ||
      !is.finite(value)
  ) {
    stop_cuarray("argument", "'", name, "' must be a finite number, not ", describe_value(value))
  }
  as.vector(value)
}

# The type of a sequence depends on R's version, so base R is asked for a short one like it.
seq_by_base <- function(...) with_error_class("argument", seq.default(...))

arithmetic_sequence <- function(from, by, count, type) {
  cast(from + (iota(count) - 1) * by, type)
}

# A number near `value`, with the type of `like` if it fits.
typed_like <- function(value, like) {
  if (!is.double(like) && abs(value) <= .Machine$integer.max) as.integer(value) else value
}

sequence_to_limit <- function(from = 1, to = 1, by = NULL) {
  span <- as.double(to) - from
  if (is.null(by)) {
    whole <- from == trunc(from) && max(abs(from), abs(to)) < 2^31
    count <- floor(abs(span) + 1 + 2^-23)
    type <- if (whole) "integer" else "double"
    return(arithmetic_sequence(from, if (span < 0) -1 else 1, count, type))
  }
  steps <- span / by
  if (
    !is.finite(steps) ||
      steps < 3 ||
      abs(span) < 100 * .Machine$double.eps * max(abs(to), abs(from))
  ) {
    return(as_gpu(seq_by_base(from, to, by)))
  }
  type <- typeof(seq_by_base(from, typed_like(from + 2 * by, to), by))
  if (max(abs(from), abs(to)) > .Machine$integer.max) {
    type <- "double"
  }
  values <- arithmetic_sequence(from, by, floor(steps + 1e-10) + 1, "double")
  cast(if (by > 0) pmin(values, to) else pmax(values, to), type)
}

sequence_of_length <- function(from = NULL, to = NULL, by = NULL, length.out) {
  count <- ceiling(length.out)
  given <- Filter(Negate(is.null), list(from = from, to = to, by = by))
  if (count <= 3 || length(given) == 3L) {
    return(as_gpu(do.call(seq_by_base, c(given, length.out = length.out))))
  }
  both_ends <- !is.null(from) && !is.null(to)
  if (both_ends && !is.finite(as.double(to) - from)) {
    return(4 * sequence_of_length(from / 4, to / 4, NULL, length.out))
  }
  step <- if (both_ends) {
    (as.double(to) - from) / (count - 1)
  } else if (is.null(by)) {
    1
  } else {
    by
  }
  if (both_ends) {
    given$to <- if (step == trunc(step)) typed_like(from + 2 * step, to) else from + 0.5
  }
  type <- typeof(do.call(seq_by_base, c(given, length.out = typed_like(3, length.out))))
  if (is.null(from) && !is.null(to)) {
    values <- if (is.null(by)) {
      arithmetic_sequence(to - (count - 1), 1, count, "double")
    } else {
      to - rev(arithmetic_sequence(0, by, count, "double"))
    }
  } else {
    values <- arithmetic_sequence(if (is.null(from)) 1 else from, step, count, "double")
  }
  if (!is.null(to)) {
    values[count] <- to
  }
  reach <- max(abs(c(
    from, to, if (is.null(to)) sum(from, step * (count - 1)),
    if (is.null(from)) sum(to, -step * (count - 1))
  )))
  cast(values, if (reach > .Machine$integer.max) "double" else type)
}

# Checks of plain arguments, and ways to pass arguments on.

`%or%` <- function(x, otherwise) if (is.null(x)) otherwise else x

call_with <- function(f, arguments) do.call(function(...) f(...), arguments, quote = TRUE)

given_arguments <- function(names, frame) {
  mget(Filter(function(name) !eval(call("missing", as.name(name)), frame), names), frame)
}

is_plain_logical <- function(x) is.logical(x) && !is.object(x) && length(x) == 1L

is_plain_flag <- function(x) is_plain_logical(x) && !is.na(x)

is_count <- function(x) is.numeric(x) && length(x) == 1L && isTRUE(x >= 1 && x == trunc(x))

is_single_number <- function(x) length(x) == 1L && (is_operand(x) || is_buffer(x))

refuse_argument <- function(value, name) {
  stop_cuarray("argument", "invalid '", name, "' argument: ", describe_value(value))
}

require_count <- function(value, name, most = Inf) {
  if (!is_count(value) || value > most) {
    stop_cuarray(
      "argument", "'", name, "' must be a positive whole number, not ", describe_value(value)
    )
  }
}

check_flag <- function(value, name) {
  flag <- if (length(value) == 1L && is.atomic(value)) as.logical(value) else NA
  if (is.na(flag)) {
    refuse_argument(value, name)
  }
  flag
}

# Sizes as whole doubles. `count` is how many there must be, if that is fixed.
check_sizes <- function(value, name, count = length(value)) {
  value <- if (is.object(value)) to_host(value, name) else value
  if (!is.numeric(value) || length(value) != count || !all(is.finite(value) & value >= 0)) {
    refuse_argument(value, name)
  }
  trunc(as.double(value))
}

check_number <- function(value, name, may_be_infinite = FALSE) {
  value <- if (is.object(value)) as_host(value) else value
  if (!is.numeric(value) || !isTRUE(value >= 0) || !(may_be_infinite || is.finite(value))) {
    stop_cuarray(
      "argument", "'", name, "' must be one number that is not negative, not ",
      describe_value(value)
    )
  }
  as.vector(value, "double")
}

require_finite <- function(x, name) {
  if (!all(is.finite(x))) {
    stop_cuarray("argument", "NA/NaN/Inf in '", name, "'")
  }
}

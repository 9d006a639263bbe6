array_math <- function(x, ...) {
  name <- .Generic
  if (!is_operand(x)) {
    return(checked_on_host(name, x, ...))
  }
  result <- .Call(C_map_one, name, if (is.double(x) && drops_zero_sign(name)) x + 0L else x, TRUE)
  if (is.double(x) || is.complex(x)) result else typed_as_in_base(result, name, scalar_prototype(x))
}

# In some versions of R, sin(-0) and its kin are +0. Adding zero first has that effect.
drops_zero_sign <- function(name) !is.null(state$unsigned_zeros[[name]])

find_unsigned_zeros <- function() {
  odd <- c("expm1", "log1p", "sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh")
  Filter(function(f) 1 / f(-0) > 0, mget(odd, baseenv()))
}

# R's versions differ on which functions keep integers as integers.
typed_as_in_base <- function(result, name, ...) {
  type <- typeof(suppressWarnings(get(name, baseenv())(...)))
  if (type == "integer") cast(result, type) else result
}

array_round <- function(x, ...) {
  if (is_operand(x)) round_on_device(.Generic, x, ...) else checked_on_host(.Generic, x, ...)
}

round_on_device <- function(name, x, digits = if (name == "round") 0 else 6, ...) {
  result <- map_pair(name, x, digits)
  if (is.double(x) || is.complex(x) || !is_array(result)) {
    return(result)
  }
  typed_as_in_base(
    result, name, scalar_prototype(x),
    if (length(digits) == 1L && !is_numeric_gpu(digits)) digits else c(1, -1)
  )
}

# R passes x and then the base, but under the names that the call had in those places.
array_log <- function(...) {
  x <- read_operand(..1)
  if (...length() > 1L && !missing(..2)) {
    map_pair("logb", x, ..2)
  } else if (is_operand(x)) {
    .Call(C_map_one, "log", x, TRUE)
  } else {
    checked_on_host("log", x)
  }
}

# A function of two operands, recycled without a warning. The longer one gives the attributes.
map_pair <- function(name, a, b) .Call(C_quick_pair, name, a, b) %or% unusual_pair(name, a, b)

unusual_pair <- function(name, a, b) {
  b <- read_operand(b)
  if (!is_operand(a) || !is_operand(b)) {
    with_error_class("argument", get(name, baseenv())(scalar_prototype(a), scalar_prototype(b)))
    return(checked_on_host(name, a, b))
  }
  if (length(a) == 0L || length(b) == 0L) {
    return(empty_result(get(name, baseenv()), a, b))
  }
  longer <- if (length(a) >= length(b)) a else b
  .Call(C_map_many, name, list(a, b), length(longer), plain_attributes(longer))
}

array_atan2 <- function(y, x) map_pair("atan2", y, x)

array_complex <- function(z) {
  if (is_operand(z)) .Call(C_map_one, .Generic, z, TRUE) else on_host(.Generic, z)
}

array_predicate <- function(x) {
  if (is_operand(x)) .Call(C_map_one, .Generic, x, FALSE) else on_host(.Generic, x)
}

array_any_na <- function(x, recursive = FALSE) any(is.na(x))

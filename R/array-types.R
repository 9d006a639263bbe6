# Element types, and the precision that a result has.

element_types <- c("logical", "integer", "double", "complex", "float", "cfloat")

type_of <- function(x) .Call(C_type_of, x)

check_type <- function(type, x) {
  if (is.null(type)) {
    return(type_of(x))
  }
  if (!is.character(type) || length(type) != 1L || !type %in% element_types) {
    stop_cuarray(
      "argument", "'type' must be one of ", toString(dQuote(element_types, FALSE)), ", not ",
      describe_value(type)
    )
  }
  if (is.complex(x) && type %in% c("integer", "double", "float")) {
    stop_cuarray("argument", "'type' \"", type, "\" would lose the imaginary parts: use Re() first")
  }
  type
}

is_single <- function(type) type == "float" || type == "cfloat"

# Whether operands of these types give a result in single precision.
stay_single <- function(types) {
  any(types == "float" | types == "cfloat") && !any(types == "double" | types == "complex")
}

floating_type <- function(single, complex) {
  c("double", "float", "complex", "cfloat")[[1L + single + 2L * complex]]
}

# The type that holds x's values in one precision. Whole types have only one.
type_in_precision <- function(x, single) {
  if (is_integral(x)) typeof(x) else floating_type(single, is.complex(x))
}

# The type of a result: integers give doubles, and do not widen floats.
algebra_type <- function(x, y = x) {
  floating_type(stay_single(c(type_of(x), type_of(y))), is.complex(x) || is.complex(y))
}

machine_epsilon <- function(type) if (is_single(type)) 2^-23 else .Machine$double.eps

as_double_precision <- function(x) cast(x, if (is.complex(x)) "complex" else "double")

# The operands on the device, in the precision of their product.
promote_pair <- function(x, y) {
  single <- is_single(algebra_type(x, y))
  lapply(list(x, y), function(values) cast(values, floating_type(single, is.complex(values))))
}

# Floating-point values in the precision of x, which may be any device object.
cast_like <- function(values, x, attributes = NULL) {
  cast(values, floating_type(is_single(gpu_type(x)), is.complex(values)), attributes)
}

# Calls f on the operands. A GPU's arithmetic on floats turns NA into NaN, so where a library's
# routine may have done that, it runs again on doubles.
preserving_na <- function(operands, f) {
  result <- f(operands[[1L]], operands[[length(operands)]])
  type <- type_of(result)
  has_na <- function(x) any(is.na(x) & !is.nan(x))
  if (is_single(type) && is.na(reduce_all(result, "sum")) && any(vapply(operands, has_na, NA))) {
    wide <- lapply(operands, as_double_precision)
    result <- cast(f(wide[[1L]], wide[[length(wide)]]), type)
  }
  result
}

# A plain number in the precision of the array beside it, which it would lose once it is broadcast.
scalar_like <- function(value, other) {
  plain_number <- length(value) == 1L && !is_array(value) && (is.double(value) || is.complex(value))
  if (plain_number && is_array(other) && is_single(gpu_type(other))) {
    cast(value, type_in_precision(value, TRUE), NULL)
  } else {
    value
  }
}

is_integral <- function(x) is.logical(x) || is.integer(x)

integer_if_fits <- function(x) if (isTRUE(abs(x) > .Machine$integer.max)) x else as.integer(x)

# A device array of whole numbers, as integers if they all fit.
integers_if_fit <- function(x) {
  if (any(abs(x) > .Machine$integer.max, na.rm = TRUE)) x else cast(x, "integer")
}

# The type of positions among this many elements.
position_type <- function(count) if (count > .Machine$integer.max) "double" else "integer"

# A kernel makes no vectors. One of constants is made on the host, like a captured one, and any
# other c() is taken apart by the loop, the summary or the `%in%` that it is written in.

constant_functions <- c("(", "+", "-", "*", "/", "^", ":", "$", "c", "exp", "log", "sqrt")

# Whether some code means the same outside the function, where the host can compute it.
is_constant_code <- function(at, code) {
  if (is.name(code)) {
    return(is.null(frame_with(at$frame, as.character(code))))
  }
  if (!is.call(code)) {
    return(TRUE)
  }
  parts <- if (is_call_to(code, "$")) list(code[[2L]]) else as.list(code)[-1L]
  name <- if (is_call_to(code, constant_functions)) as.character(code[[1L]])
  !is.null(name) &&
    calls_base(at, code, name) &&
    identical(function_named(at, name), get(name, at$frame$scope, mode = "function")) &&
    all(vapply(parts, is_constant_code, NA, at = at))
}

constants_form <- function(f) {
  function(.at, ...) {
    if (!all(vapply(list(...), is_constant_code, NA, at = .at))) {
      refuse_code(.at, "a kernel makes only vectors of constants; use list() for several results")
    }
    list(outside = as.call(c(f, list(...))), scope = .at$frame$scope)
  }
}

# The values of some arguments, with those of each c() among them in its place.
spliced_values <- function(at, codes) {
  values <- list()
  for (code in unname(codes)) {
    if (calls_base(at, code, "c")) {
      values <- c(values, spliced_values(at, as.list(code)[-1L]))
    } else {
      value <- translate(at, code)
      values <- c(values, list(value))
    }
  }
  values
}

is_captured_vector <- function(at, value) {
  !is.null(value$outside) && !is_single_number(captured_now(at, value))
}

# The sequence of c(...), whose elements all get the type that holds them.
listed_sequence <- function(.at, ...) {
  if (all(vapply(list(...), is_constant_code, NA, at = .at))) {
    return(captured_sequence(.at, constants_form(c)(.at, ...)))
  }
  values <- lapply(spliced_values(.at, list(...)), number_value, at = .at)
  in_type_of <- function(x, other) {
    value_by_types(.at, list(x, other), function(types) {
      c(promoted_type(types), conversion_code(x$code, types[[1L]], promoted_type(types)))
    })
  }
  widest <- Reduce(in_type_of, values)
  values <- lapply(values, in_type_of, widest)
  list(count = length(values), never_empty = TRUE, element = function(offset) {
    tests <- paste0(offset, " == ", seq_along(values) - 1L, " ? ")
    types <- intersect(number_types, unlist(lapply(values, `[[`, "types")))
    codes <- paste0(c_type_holding(types), "(", vapply(values, `[[`, "", "code"), ")")
    computed_value(.at, types, paste0(tests, codes, " : "), codes[[1L]])
  })
}

membership_form <- function(.at, x, table) {
  x <- real_value(.at, translate(.at, x))$code
  sequence <- loop_sequence(.at, table)
  found <- fresh_name(.at, "found")
  offset <- fresh_name(.at, "k")
  emit(.at, "bool ", found, " = false;")
  emit(.at, loop_heading(sequence, offset), " {")
  element <- real_value(.at, sequence$element(offset))$code
  emit(.at, found, " = ", found, " || is_match(", x, ", ", element, ");}")
  computed_value(.at, "logical", "truth(", found, ")")
}

# `x` where it is not NA, and otherwise the plain number `instead`.
unless_missing <- function(at, x, instead) {
  branching_value(at, truth_code(operation_value(at, "is.na", list(x))), literal_value(instead), x)
}

# Unlike pmin() and pmax(), min() and max() let NA win over NaN in either order.
extreme_of <- function(at, name, values, skips) {
  operation <- paste0("p", name, if (skips) ".na.rm")
  Reduce(x = if (length(values) == 1L) rep(values, 2L) else values, function(a, b) {
    value <- operation_value(at, operation, list(a, b), get(name, baseenv()))
    if (skips || !"double" %in% value$types) {
      return(value)
    }
    value_by_types(at, list(value), function(type) {
      code <- sprintf("as_%s(%s)", type, value$code)
      c(type, if (type == "double") sprintf("na_or(as_double(%s), %s)", a$code, code) else code)
    })
  })
}

# Integers are summed exactly, and give a double if the sum does not fit.
total_of <- function(at, name, values) {
  types <- unlist(lapply(values, `[[`, "types"))
  total <- literal_value(if (name == "sum") 0 else 1)
  for (value in values) {
    total <- operation_value(at, if (name == "sum") "+" else "*", list(total, value))
  }
  if (name == "prod" || !all(types %in% c("logical", "integer"))) {
    total
  } else if (all(types == "logical")) {
    converted_value(at, total, "integer")
  } else {
    test <- sprintf("fabs(%s) > kMaxInt", total$code)
    branching_value(at, test, total, converted_value(at, total, "integer"))
  }
}

summary_of <- function(at, name, values, skips) {
  if (name %in% c("min", "max")) {
    value <- extreme_of(at, name, values, skips)
    return(if (skips) unless_missing(at, value, if (name == "min") Inf else -Inf) else value)
  }
  neutral <- list(sum = FALSE, prod = TRUE, any = FALSE, all = TRUE)[[name]]
  if (skips) {
    values <- lapply(values, function(x) {
      unless_missing(at, x, as.vector(neutral, x$types[[1L]]))
    })
  }
  if (name %in% c("sum", "prod")) {
    return(total_of(at, name, values))
  }
  join <- function(a, b) logic_value(at, if (name == "any") "|" else "&", a, b)
  Reduce(join, values, literal_value(neutral))
}

# A captured vector is summarised once in each call, and not for each element.
summary_form <- function(name) {
  function(.at, ..., na.rm = FALSE) {
    skips <- skips_missing(.at, translate(.at, na.rm))
    values <- lapply(spliced_values(.at, list(...)), function(value) {
      if (is_captured_vector(.at, value)) {
        value <- derived_capture(value, get(name, baseenv()), na.rm = skips)
      }
      number_value(.at, value)
    })
    if (length(values) == 0L) {
      refuse_code(.at, "it needs numbers")
    }
    summary_of(.at, name, values, skips)
  }
}

mean_form <- function(.at, x, na.rm = FALSE) {
  skips <- skips_missing(.at, translate(.at, na.rm))
  values <- spliced_values(.at, list(x))
  if (length(values) == 1L && !is.null(values[[1L]]$outside)) {
    return(derived_capture(values[[1L]], mean, na.rm = skips))
  }
  if (skips) {
    refuse_code(.at, "only the mean of a captured vector takes 'na.rm'")
  }
  # Scaling by a power of two is exact, and keeps the sum of large values from overflowing.
  mean_at <- function(scale) {
    terms <- lapply(values, function(x) operation_value(.at, "/", list(real_value(.at, x), scale)))
    operation_value(.at, "/", list(total_of(.at, "sum", terms), length(values) / scale))
  }
  plain <- mean_at(1)
  branching_value(.at, sprintf("!isfinite(%s)", plain$code), mean_at(2^32), plain)
}

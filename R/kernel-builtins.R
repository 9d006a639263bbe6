# R's functions of numbers in a kernel. Each gets the place, and then its arguments' values.

#' @include kernel-operators.R
NULL

unary_builtin <- function(name) {
  function(.at, x) {
    if (name == "!" && !is.null(x$constant)) {
      return(literal_value(!x$constant))
    }
    if (drops_zero_sign(name)) {
      x <- operation_value(.at, "+", list(x, 0L))
    }
    value <- operation_value(.at, name, list(x))
    x <- if (name %in% c("Mod", "abs")) number_value(.at, x)
    if (identical(x$types, "complex")) {
      value$modulus_of <- x$code
    }
    value
  }
}

skips_missing <- function(at, na.rm) {
  flag <- if (is.null(na.rm$outside)) na.rm$constant else watched_value(at, na.rm)
  if (!isTRUE(flag) && !isFALSE(flag)) {
    refuse_code(at, "'na.rm' must be TRUE or FALSE, and the same for all elements")
  }
  isTRUE(flag)
}

extreme_builtin <- function(name) {
  function(.at, ..., na.rm = literal_value(FALSE)) {
    skips <- skips_missing(.at, na.rm)
    if (...length() == 0L) {
      refuse_code(.at, "it needs numbers")
    }
    fold <- function(a, b) {
      operation_value(.at, paste0(name, if (skips) ".na.rm"), list(a, b), get(name, baseenv()))
    }
    if (...length() == 1L) fold(..1, ..1) else Reduce(fold, list(...))
  }
}

# R's functions of bits take whole doubles too.
bits_value <- function(at, name, a, b) {
  codes <- vapply(list(a, b), function(x) converted_value(at, x, "integer")$code, "")
  computed_value(at, "integer", "bits_", name, "(", toString(codes), ")")
}

complex_builtin <- function(.at, length.out, real = 0, imaginary = 0, modulus = 1, argument = 0) {
  if (!missing(length.out) && !isTRUE(length.out$constant == 1)) {
    refuse_code(.at, "'length.out' must be 1")
  }
  parts <- if (missing(modulus) && missing(argument)) {
    list(real, imaginary)
  } else {
    lapply(c("cos", "sin"), function(name) {
      operation_value(.at, "*", list(modulus, operation_value(.at, name, list(argument))))
    })
  }
  if (nargs() == 1L) {
    refuse_code(.at, "it needs the parts of a number")
  }
  codes <- vapply(parts, function(part) real_value(.at, part)$code, "")
  computed_value(.at, "complex", "Complex{", toString(codes), "}")
}

conversion_builtin <- function(type) function(.at, x) converted_value(.at, x, type)

type_test_builtin <- function(types) {
  function(.at, x) {
    value_by_types(.at, list(number_value(.at, x)), function(type) {
      c("logical", literal_value(type %in% types)$code)
    })
  }
}

length_value <- function(.at, x) {
  if (!is.null(x$outside)) {
    captured_extent(.at, x)
  } else if (!is.null(x$fields)) {
    literal_value(length(x$fields))
  } else if ("NULL" %in% x$types) {
    operation_value(.at, "-", list(1L, is_null_builtin(.at, x)))
  } else {
    literal_value(length(number_value(.at, x)$code))
  }
}

is_null_builtin <- function(.at, x) {
  if (!is.null(x$outside)) {
    # A branch for a capture that is not there would be refused.
    literal_value(watched_value(.at, derived_capture(x, is.null)))
  } else if (!"NULL" %in% x$types || length(x$types) == 1L) {
    literal_value(identical(x$types, "NULL"))
  } else if ("list" %in% x$types) {
    refuse_code(.at, "a list must be NULL on all paths or on none")
  } else {
    computed_value(.at, "logical", "truth(", x$code, ".held == kNull)")
  }
}

shape_builtin <- function(name) {
  function(.at, x) {
    captured_shape(.at, x)
    derived_capture(x, get(name, baseenv()))
  }
}

extent_builtin <- function(dimension) {
  function(.at, x) {
    if (length(dim(captured_shape(.at, x))) < dimension) {
      refuse_code(.at, "this is not a matrix")
    }
    captured_extent(.at, x, dimension)
  }
}

use_header <- function(at, header) assign("headers", union(at$job$headers, header), at$job)

# A row of inst/kernels/random/table.h.
drawn_value <- function(at, name, n, a, b = 0) {
  if (!isTRUE(n$constant == 1)) {
    refuse_code(at, "a kernel draws one number at a time, so 'n' must be 1")
  }
  use_header(at, "program/draws.h")
  parameters <- c(real_value(at, a)$code, real_value(at, b)$code)
  computed_value(at, "double", "next_", name, "(draws, ", toString(parameters), ")")
}

drawn_count <- function(at, ...) {
  count <- drawn_value(at, ...)
  emit_failure(at, "the count is too large for an integer", paste(count$code, "> kMaxInt"))
  converted_value(at, count, "integer")
}

reciprocal_value <- function(at, x) operation_value(at, "/", list(1, x))

# The call that distribution_code() in R/stats-distributions.R gives.
distribution_builtin <- function(.at, name, numbers, lower.tail = TRUE, log = FALSE) {
  use_header(.at, "distributions/table.h")
  codes <- vapply(c(numbers$fields, 0), function(x) real_value(.at, x)$code, "")
  if (length(numbers$fields) == 4L) {
    codes[[3L]] <- paste0("Complex{", toString(codes[3:4]), "}")
  }
  is_set <- function(flag) paste0(converted_value(.at, flag, "integer")$code, " != 0")
  flags <- sprintf(
    "(%s ? 0 : distributions::kUpperTail) | (%s ? distributions::kLogScale : 0) | %d",
    is_set(lower.tail), is_set(log), distribution_version_flags()
  )
  computed_value(.at, "double", "formula_", name$text, "(", toString(c(codes[1:3], flags)), ")")
}

logic_builtin <- function(name) function(.at, e1, e2) logic_value(.at, name, e1, e2)

# Those that are one of a kind. The table of functions has the families.
kernel_builtins <- list(
  atan2 = function(.at, y, x) operation_value(.at, "atan2", list(y, x)),
  log = function(.at, x, base) {
    if (missing(base)) {
      operation_value(.at, "log", list(x))
    } else {
      operation_value(.at, "logb", list(x, base))
    }
  },
  round = function(.at, x, digits = 0) operation_value(.at, "round", list(x, digits)),
  signif = function(.at, x, digits = 6) operation_value(.at, "signif", list(x, digits)),
  pmin = extreme_builtin("pmin"),
  pmax = extreme_builtin("pmax"),
  bitwAnd = function(.at, a, b) bits_value(.at, "and", a, b),
  bitwOr = function(.at, a, b) bits_value(.at, "or", a, b),
  bitwXor = function(.at, a, b) bits_value(.at, "xor", a, b),
  bitwNot = function(.at, a) bits_value(.at, "xor", a, -1L),
  bitwShiftL = function(.at, a, n) bits_value(.at, "left", a, n),
  bitwShiftR = function(.at, a, n) bits_value(.at, "right", a, n),
  as.logical = conversion_builtin("logical"),
  as.integer = conversion_builtin("integer"),
  as.double = conversion_builtin("double"),
  as.complex = conversion_builtin("complex"),
  is.logical = type_test_builtin("logical"),
  is.integer = type_test_builtin("integer"),
  is.double = type_test_builtin("double"),
  is.numeric = type_test_builtin(c("integer", "double")),
  is.complex = type_test_builtin("complex"),
  is.null = is_null_builtin,
  complex = complex_builtin,
  list = function(.at, ...) list(fields = list(...)),
  invisible = function(.at, x = null_value) x,
  length = length_value,
  nrow = extent_builtin(1L),
  ncol = extent_builtin(2L),
  runif = function(.at, n, min = 0, max = 1) drawn_value(.at, "runif", n, min, max),
  rnorm = function(.at, n, mean = 0, sd = 1) drawn_value(.at, "rnorm", n, mean, sd),
  rlnorm = function(.at, n, meanlog = 0, sdlog = 1) drawn_value(.at, "rlnorm", n, meanlog, sdlog),
  rexp = function(.at, n, rate = 1) drawn_value(.at, "rexp", n, reciprocal_value(.at, rate)),
  rgamma = function(.at, n, shape, rate = 1, scale = reciprocal_value(.at, rate)) {
    if (!missing(rate) && !missing(scale)) {
      refuse_code(.at, "specify 'rate' or 'scale' but not both")
    }
    drawn_value(.at, "rgamma", n, shape, scale)
  },
  rbeta = function(.at, n, shape1, shape2) drawn_value(.at, "rbeta", n, shape1, shape2),
  rchisq = function(.at, n, df) drawn_value(.at, "rchisq", n, df),
  rt = function(.at, n, df) drawn_value(.at, "rt", n, df),
  rnbinom = function(.at, n, size, prob, mu) {
    if (missing(prob) == missing(mu)) {
      refuse_code(.at, "specify either 'prob' or 'mu'")
    }
    if (missing(mu)) {
      drawn_count(.at, "rnbinom", n, size, prob)
    } else {
      drawn_value(.at, "rnbinom_mu", n, size, mu)
    }
  },
  rpois = function(.at, n, lambda) drawn_count(.at, "rpois", n, lambda),
  rbinom = function(.at, n, size, prob) drawn_count(.at, "rbinom", n, size, prob),
  map_distribution = distribution_builtin
)

# The values that the translation of an R function passes around. Each is a list with one of:
#
#   types    a number, with its `code` in C++. It has several types if they depend on the path,
#            and NULL can be one. A literal also has its `constant`. R/kernel-operators.R adds what
#            shortcuts need.
#   fields   a list() of values
#   outside  the code of something captured, which is found in `scope`
#   body     a function defined in the kernel
#   text     a string

# In the order of Held in inst/kernels/program/r.h.
number_types <- c("logical", "integer", "double", "complex")
held_names <- c(
  logical = "kLogical", integer = "kInteger", double = "kDouble", complex = "kComplex"
)
held_c_types <- c(logical = "Logical", integer = "int", double = "double", complex = "Complex")

null_value <- list(types = "NULL", code = "Null{}")
# Stands for the value of code that is never finished, such as stop().
unreached_value <- list(types = "integer", code = "0")

c_type_holding <- function(types) {
  if (length(types) == 1L && types %in% number_types) held_c_types[[types]] else "Varying"
}

promoted_type <- function(types) .Call(C_promoted_type, types)

real_literal <- function(x) {
  if (is.na(x)) {
    if (is.nan(x)) "not_a_number()" else "na<double>()"
  } else if (is.infinite(x)) {
    if (x > 0) "infinity()" else "(-infinity())"
  } else {
    sprintf("(%a)", x)
  }
}

literal_value <- function(x) {
  whole <- if (is.na(x)) {
    "kNaInt"
  } else if (!is.double(x) && !is.complex(x)) {
    sprintf("(%d)", x)
  }
  code <- switch(
    typeof(x),
    logical = paste0("Logical{", whole, "}"),
    integer = whole,
    double = real_literal(x),
    complex = paste0("Complex{", real_literal(Re(x)), ", ", real_literal(Im(x)), "}")
  )
  list(types = typeof(x), code = code, constant = as.vector(x))
}

# Computes C++ code here, so that later assignments cannot change it.
computed_value <- function(at, types, ...) {
  name <- fresh_name(at, "t")
  emit(at, "const ", c_type_holding(types), " ", name, " = ", ..., ";")
  list(types = types, code = name)
}

# R's NULL is no number, so an element that needs it as one has an error.
without_null <- function(at, value) {
  types <- setdiff(value$types, "NULL")
  message <- "a number is needed, and this is NULL, as from a loop or from `if` without `else`,"
  if (length(types) == 0L) {
    return(emit_failure(at, message))
  }
  emit_failure(at, message, paste0(value$code, ".held == kNull"))
  computed_value(at, types, if (length(types) == 1L) c("as_", types), "(", value$code, ")")
}

# `value` as a single number, or a compile error. Plain R numbers are the defaults of built-ins.
number_value <- function(at, value) {
  if (!is.list(value)) {
    return(literal_value(value))
  }
  if (!is.null(value$outside)) {
    return(captured_number(at, value))
  }
  if (is.null(value$types) || "list" %in% value$types) {
    found <- if (!is.null(value$text)) {
      "text"
    } else if (!is.null(value$body)) {
      "a function"
    } else {
      "a list"
    }
    refuse_code(at, "a number is needed, and this can be ", found)
  }
  if ("NULL" %in% value$types) without_null(at, value) else value
}

# The code of a number that is now of type `from`, as type `to`.
conversion_code <- function(code, from, to) {
  if (match(to, number_types) < match(from, number_types)) {
    code <- paste0("as_", from, "(", code, ")")
  }
  paste0("as_", to, "(", code, ")")
}

# `form` is given one type for each operand, and gives c(type, code) of the result. Where the types
# depend on the path taken, the kernel chooses as R would.
value_by_types <- function(at, operands, form) {
  choices <- lapply(operands, `[[`, "types")
  cases <- if (all(lengths(choices) == 1L)) {
    rbind(unlist(choices))
  } else {
    as.matrix(expand.grid(choices))
  }
  forms <- apply(unname(cases), 1L, form)
  types <- intersect(number_types, forms[1L, ])
  codes <- if (length(types) > 1L) paste0("Varying(", forms[2L, ], ")") else forms[2L, ]
  varying <- which(lengths(choices) > 1L)
  code <- codes[[1L]]
  for (other in setdiff(codes, code)) {
    names <- vapply(operands[varying], `[[`, "", "code")
    tests <- apply(cases[codes == other, varying, drop = FALSE], 1L, function(case) {
      paste0("(", paste0(names, ".held == ", held_names[case], collapse = " && "), ")")
    })
    code <- paste0(paste(tests, collapse = " || "), " ? ", other, " : ", code)
  }
  computed_value(at, types, code)
}

converted_value <- function(at, value, type) {
  value <- number_value(at, value)
  if (identical(value$types, type)) {
    return(value)
  }
  value_by_types(at, list(value), function(from) c(type, conversion_code(value$code, from, type)))
}

# The same where R would not drop an imaginary part.
real_value <- function(at, value) {
  value <- number_value(at, value)
  if ("complex" %in% value$types) {
    refuse_code(at, "a real number is needed, and this can be complex")
  }
  converted_value(at, value, "double")
}

# A row of the table of operations. `original` is R's function, which is asked for the result's type
# because R's versions differ on it.
operation_value <- function(at, name, operands, original = get(name, baseenv())) {
  operands <- lapply(operands, number_value, at = at)
  value_by_types(at, operands, function(types) {
    prototypes <- Map(function(x, type) x$constant %or% as.vector(1L, type), operands, types)
    refuse <- function(error) refuse_code(at, conditionMessage(error))
    wanted <- tryCatch(
      typeof(suppressWarnings(do.call(original, unname(prototypes)))), error = refuse
    )
    form <- tryCatch(.Call(C_operation_form, name, types), error = refuse)
    common <- form[[2L]]
    codes <- unlist(Map(conversion_code, lapply(operands, `[[`, "code"), types, common))
    codes <- rep_len(paste0(codes, if (common == "logical") ".value"), 2L)
    counts <- common %in% c("logical", "integer") && name %in% c("+", "-")
    code <- sprintf(
      if (counts) "integer_%s(%s)" else "apply<op_%s>(%s)", form[[1L]], toString(codes)
    )
    c(wanted, if (wanted == form[[3L]]) code else paste0("as_", wanted, "(", code, ")"))
  })
}

# Kernels from C statements, and what they share with reductions and CudaMat's kinds.

# One string.
check_code <- function(code, name, optional = FALSE) {
  if (optional && is.null(code)) {
    return(NULL)
  }
  if (!is.character(code) || length(code) == 0L || anyNA(code)) {
    stop_cuarray("argument", "'", name, "' must be C code as text, not ", describe_value(code))
  }
  enc2utf8(paste(code, collapse = "\n"))
}

# Those of C++'s own words that could pass for the name of a variable.
reserved_c_names <- c(
  "and", "auto", "bool", "break", "case", "char", "class", "const", "default", "delete", "do",
  "double", "else", "false", "float", "for", "if", "int", "long", "new", "not", "operator", "or",
  "private", "public", "register", "return", "short", "signed", "static", "switch", "template",
  "this", "true", "union", "unsigned", "void", "while", "xor"
)

is_c_name <- function(names) {
  grepl("^[A-Za-z_][A-Za-z0-9_]*$", names, perl = TRUE) & !names %in% reserved_c_names
}

# Named types, with "int" as "integer". `suffixes` may follow a type.
check_declarations <- function(types, name, suffixes = "", taken = NULL) {
  if (is.list(types) && all(lengths(types) == 1L)) {
    types <- unlist(types)
  }
  if (!is.character(types) || length(types) == 0L || is.null(names(types))) {
    stop_cuarray(
      "argument", "'", name, "' must be named types, such as c(x = \"double\"), not ",
      describe_value(types)
    )
  }
  unusable <- !is_c_name(names(types)) | duplicated(names(types)) | names(types) %in% c("T", taken)
  if (any(unusable)) {
    stop_cuarray(
      "argument", "'", name, "' has a name that C cannot use, or that is taken: ",
      describe_value(names(types)[unusable][[1L]])
    )
  }
  types[] <- sub("^int\\b", "integer", types)
  unknown <- !types %in% outer(c(element_types, "T"), suffixes, paste0)
  if (any(unknown)) {
    stop_cuarray(
      "argument", "'", name, "' has the unknown type ", describe_value(types[unknown][[1L]]),
      "; the types are ", toString(dQuote(c(element_types, "T"), FALSE))
    )
  }
  types
}

# The compiler counts the lines of each of the user's sections from 1, under the section's name.
section_lines <- function(sections, name) {
  if (!is.null(sections[[name]])) c(sprintf("#line 1 \"%s\"", name), sections[[name]])
}

# The namespace of a user's code. `T` is the element type that it works in.
user_namespace <- function(type, sections, ...) {
  c(
    "namespace user {", sprintf("using T = %s;", c_element_types[[type]]),
    section_lines(sections, "preamble"), ..., "}", "#line 1 \"cuarray\""
  )
}

statements_function <- function(parameters, sections, name) {
  c(
    sprintf("CUARRAY_INLINED void cuarray_body(%s) {", toString(parameters)),
    section_lines(sections, name), ";}"
  )
}

expression_function <- function(type, name, parameters, sections) {
  c(
    sprintf("CUARRAY_INLINED %s cuarray_%s(%s) { return (", type, name, toString(parameters)),
    section_lines(sections, name), "); }"
  )
}

require_given <- function(given, names) {
  absent <- setdiff(names, names(given))
  if (length(absent) > 0L) {
    stop_cuarray("argument", "argument \"", absent[[1L]], "\" is missing, with no default")
  }
}

required_operands <- function(given, names) {
  require_given(given, names)
  kernel_operands(given[names])
}

# The type that "T" stands for: that which holds all the values declared so.
generic_type <- function(values) {
  type <- promoted_type(c(
    if (length(values) > 0L) "integer" else "double", vapply(values, typeof, "")
  ))
  if (works_in_floats(values)) single_types[[type]] else type
}

# Checks the values against their declared types, and gives the type of "T".
check_input_types <- function(values, types) {
  for (name in names(values)[types != "T"]) {
    if (is.complex(values[[name]]) && !types[[name]] %in% c("complex", "cfloat")) {
      stop_cuarray("argument", "'", name, "' is complex, but is declared \"", types[[name]], "\"")
    }
  }
  generic_type(values[types == "T"])
}

with_generic <- function(types, generic) replace(types, types == "T", generic)

# `make` is R code that gives the program, which is kept for the next call.
cached_program <- function(kernel, key, make) {
  if (is.null(kernel$prepared[[key]])) {
    kernel$prepared[[key]] <- make
  }
  kernel$prepared[[key]]
}

c_kernel <- function(code, inputs, outputs, preamble, fast) {
  inputs <- check_declarations(inputs, "inputs", c("", "[]"))
  outputs <- check_declarations(outputs, "outputs", taken = names(inputs))
  whole <- endsWith(inputs, "[]")
  if (all(whole)) {
    stop_cuarray(
      "argument", "'inputs' needs one type without \"[]\", which gives the result's shape"
    )
  }
  inputs[] <- sub("[]", "", inputs, fixed = TRUE)
  kernel_function(
    "C",
    required_formals(names(inputs)),
    inputs = inputs,
    whole = whole,
    outputs = outputs,
    sections = c(preamble = check_code(preamble, "preamble", TRUE), f = check_code(code, "f")),
    fast = fast
  )
}

# The parameters `idx` and `N` in C, named by their values, unless the user has taken those names.
position_parameters <- function(taken) {
  c(position = "long long idx", `words[kCountWord]` = "long long N")[!c("idx", "N") %in% taken]
}

c_kernel_program <- function(kernel, generic) {
  inputs <- with_generic(kernel$inputs, generic)
  outputs <- with_generic(kernel$outputs, generic)
  each <- inputs[!kernel$whole]
  arrays <- inputs[kernel$whole]
  positions <- position_parameters(names(c(inputs, outputs)))
  parameters <- c(
    paste(c_element_types[each], names(each)), sprintf("long long %s_length", names(arrays)),
    sprintf("const %s* %s", c_element_types[arrays], names(arrays)),
    paste0(c_element_types[outputs], "& ", names(outputs)), positions
  )
  locals <- paste0("out", seq_along(outputs))
  values <- c(
    paste0("in", seq_along(inputs)), array_code(arrays, seq_along(arrays)), locals, names(positions)
  )
  stored <- ifelse(
    outputs == "logical", sprintf("is_missing(%1$s) ? %1$s : %1$s != 0", locals), locals
  )
  statements <- c(
    sprintf("%s %s{};", c_element_types[outputs], locals),
    sprintf("user::cuarray_body(%s);", toString(values)),
    sprintf("%s[position] = %s;", array_code(outputs, length(arrays) + seq_along(outputs)), stored),
    "return 0;"
  )
  sections <- as.list(kernel$sections)
  user <- user_namespace(generic, sections, statements_function(parameters, sections, "f"))
  types <- c(each, rep("double", length(arrays)))
  source <- program_source("program/c.h", types, statements, user)
  program <- new_program(source, types, outputs, kernel$fast, sections = sections)
  c(program, list(array_types = arrays))
}

run_c_kernel <- function(kernel, given) {
  signature <- .Call(C_kernel_signature, given)
  program <- if (!is.null(signature)) kernel$prepared[[signature]]
  if (is.null(program)) {
    given <- required_operands(given, names(kernel$inputs))
    program <- cached_program(
      kernel, .Call(C_kernel_signature, given),
      c_kernel_program(kernel, check_input_types(given, kernel$inputs))
    )
  }
  inputs <- given[!kernel$whole]
  shape <- recycled_shape(inputs)
  arrays <- NULL
  if (any(kernel$whole)) {
    arrays <- Map(cast, given[kernel$whole], program$array_types, list(NULL))
    inputs <- c(inputs, as.double(lengths(arrays)))
  }
  results <- with_c_errors(
    program$sections, map_program(program, inputs, arrays, shape$count, shape$attributes)
  )
  if (length(results) == 1L) results[[1L]] else `names<-`(results, names(kernel$outputs))
}

# Translates a scalar R function into a program: its frames, its calls and its results.

# `arguments` are the values that were given, by name. Only their types matter.
translate_function <- function(f, arguments, fast) {
  job <- list2env(
    list(
      lines = character(), flow = list(), called = list(), names_used = 0L, stores = 0L,
      loops = FALSE, fast = fast
    ),
    NULL,
    emptyenv()
  )
  at <- list(job = job, frame = new.env(parent = emptyenv()), code = body(f))
  given <- lapply(arguments, function(x) input_value(at, typeof(x)))
  job$place <- at
  value <- with_refusals(job, inlined_value(at, function_value(f), given))
  at$code <- last_statement(body(f))
  if (identical(value$types, "NULL")) {
    refuse_code(at, "the result is NULL, as from a loop")
  }
  results <- lapply(value$fields %or% list(value), number_value, at = at)
  types <- vapply(results, function(result) promoted_type(result$types), "")
  stored <- if (works_in_floats(arguments)) single_types[types] else types
  for (k in seq_along(results)) {
    code <- paste0("as_", if (types[[k]] == "logical") "integer" else types[[k]], "(")
    emit(
      at, array_code(stored[[k]], length(job$arrays) + k), "[position] = ",
      if (stored[[k]] != types[[k]]) "narrow", "(", code, results[[k]]$code, "));"
    )
  }
  source <- program_source(
    c("program/r.h", job$headers),
    job$input_types,
    c(
      if ("program/draws.h" %in% job$headers) {
        "ElementDraws draws{RandomStream(position, words[kKeyWord])};"
      },
      if (job$loops) "unsigned rounds = 0;",
      variable_declarations(at$frame$declared),
      job$lines,
      "return 0;"
    )
  )
  source <- paste0(version_macros(), source)
  list(
    program = new_program(source, job$input_types, stored, FALSE, job$checks, loops = job$loops),
    draws = "program/draws.h" %in% job$headers, is_list = !is.null(value$fields),
    labels = names(value$fields), called = called_by_scope(job),
    captures = mget(intersect(c("numbers", "arrays", "functions"), names(job)), job)
  )
}

# R's own errors, as about a built-in's arguments, are about the call at `job$place`.
with_refusals <- function(job, translation) {
  tryCatch(
    withCallingHandlers(translation, error = function(error) {
      if (!inherits(error, c("cuarray_error", "stackOverflowError"))) {
        refuse_code(job$place, conditionMessage(error))
      }
    }),
    stackOverflowError = function(error) {
      stop_cuarray("compile", "the function's code is nested too deeply; name some of its parts")
    }
  )
}

# R's versions differ on the imaginary part of an integer NA.
version_macros <- function() {
  if (is.na(Im(as.complex(NA_integer_)))) "#define CUARRAY_NA_IN_BOTH_PARTS\n"
}

last_statement <- function(code) {
  if (is_call_to(code, "{") && length(code) > 1L) last_statement(code[[length(code)]]) else code
}

is_empty_code <- function(code) identical(code, substitute())

is_call_to <- function(code, names) {
  is.call(code) && is.name(code[[1L]]) && any(as.character(code[[1L]]) == names)
}

input_value <- function(at, type) {
  job <- at$job
  job$input_types <- c(job$input_types, type)
  input_at(type, length(job$input_types))
}

input_at <- function(type, number) {
  code <- paste0("in", number)
  list(types = type, code = if (type == "logical") paste0("as_logical(", code, ")") else code)
}

function_value <- function(f) {
  list(formals = formals(f), body = list(body(f)), scope = environment(f))
}

# `used` is FALSE for a statement, whose branches need not agree on a value.
translate <- function(at, code, used = TRUE) {
  if (missing(code) || is_empty_code(code)) {
    refuse_code(at, "an argument or subscript is empty")
  }
  if (!is_reached(at)) {
    unreached_value
  } else if (is.name(code)) {
    named_value(at, as.character(code))
  } else if (is.call(code)) {
    at$code <- code
    at$used <- used
    called_value(at)
  } else if (is.null(code)) {
    null_value
  } else if (length(code) == 1L && is.character(code)) {
    list(text = code)
  } else if (length(code) == 1L && !is.object(code) && is_operand(code)) {
    literal_value(code)
  } else {
    list(outside = code, scope = emptyenv())
  }
}

# A loop takes less of R's stack than lapply(), and that stack bounds how deep code can nest.
translated_arguments <- function(at, arguments = as.list(at$code)[-1L]) {
  for (k in seq_along(arguments)) {
    arguments[[k]] <- translate(at, arguments[[k]])
  }
  arguments
}

# The calls in some code, leaving out the functions that it defines.
own_calls <- function(code) {
  found <- list()
  level <- list(code)
  while (length(level) > 0L) {
    level <- Filter(function(part) is.call(part) && !is_call_to(part, "function"), level)
    found <- c(found, level)
    level <- do.call(c, lapply(level, as.list), quote = TRUE)
  }
  unname(found)
}

assigned_names <- function(calls, by = c("<-", "=", "for")) {
  targets <- lapply(Filter(function(call) is_call_to(call, by), calls), `[[`, 2L)
  vapply(Filter(Negate(is.call), targets), as.character, "")
}

# Whether a default is the same whenever it is computed.
is_plain_default <- function(code, locals) {
  is_call_to(code, "function") ||
    (!any(all.names(code) %in% locals) &&
      all(vapply(own_calls(code), is_call_to, NA, harmless_calls)))
}

# Arguments, and variables that are assigned once and on every path, are `fixed`: they stand for
# their values, which need not be numbers.
enter_function <- function(at, definition, given, quoted) {
  body <- definition$body[[1L]]
  parameters <- names(definition$formals)
  if ("..." %in% parameters) {
    refuse_code(at, "a function in a kernel cannot have `...`")
  }
  assigned <- assigned_names(own_calls(body))
  statements <- if (is_call_to(body, "{")) as.list(body)[-1L]
  once <- setdiff(
    assigned_names(statements, c("<-", "=")), c(assigned[duplicated(assigned)], parameters)
  )
  has_default <- !vapply(definition$formals, is_empty_code, NA)
  is_promised <- vapply(given, function(value) !is.null(value[["promised"]]), NA)
  frame <- list2env(
    parent = emptyenv(),
    list(
      scope = definition$scope, parent = definition$frame, caller = at$frame, body = body,
      quoted = quoted, parameters = parameters, given = names(given), assigned = assigned,
      optional = parameters[has_default], promises = given[is_promised], fixed = list(),
      variables = list(), returns = dead_flow, end = fresh_name(at, "end")
    )
  )
  at$frame <- frame
  given <- given[!is_promised]
  for (name in setdiff(frame$optional, frame$given)) {
    default <- definition$formals[[name]]
    if (is_plain_default(default, c(parameters, assigned))) {
      given[[name]] <- translate(at, default)
    } else {
      frame$promises[[name]] <- promise_of(at, default)
    }
  }
  frame$fixed <- given[!names(given) %in% assigned]
  for (name in setdiff(c(parameters, assigned), c(once, names(frame$fixed)))) {
    frame$variables[[name]] <- frame_variable(at)
    if (!is.null(given[[name]])) {
      store_value(at, frame$variables[[name]], given[[name]])
    }
  }
  at
}

# Writes out a call of an R function. `quoted` stands for its code in messages.
inlined_value <- function(at, definition, given, quoted = at$frame$quoted) {
  force(given)
  job <- at$job
  caller <- at$frame
  while (!is.null(caller$caller)) {
    if (
      identical(caller$body, definition$body[[1L]]) && identical(caller$scope, definition$scope)
    ) {
      refuse_code(at, "a function in a kernel cannot call itself")
    }
    caller <- caller$caller
  }
  result <- frame_variable(at)
  before <- c(job$lines, "{")
  job$lines <- character()
  inner <- enter_function(at, definition, given, quoted)
  frame <- inner$frame
  frame$result <- if (!isFALSE(at$used)) result
  inner$code <- last_statement(frame$body)
  value <- translate(inner, frame$body, !isFALSE(at$used))
  emit_return(inner, value)
  job$lines <- c(
    before, variable_declarations(frame$declared), job$lines, paste0("} ", frame$end, ":;")
  )
  job$flow <- frame$returns
  value <- if (isFALSE(at$used)) null_value else loaded_value(at, result)
  forget_variables(at, c(frame$declared, result))
  value
}

emit_return <- function(at, value) {
  force(value)
  frame <- at$frame
  if (is_reached(at)) {
    if (!is.null(frame$result)) {
      store_value(at, frame$result, value)
    }
    emit(at, "goto ", frame$end, ";")
    frame$returns <- joined_flow(frame$returns, at$job$flow)
    set_flow(at, dead_flow)
  }
  unreached_value
}

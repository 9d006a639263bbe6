# Evaluating code that R might never have evaluated, where that can be shown to have no effect.

# The value of the argument `name` of a frame, in a list, without forcing it. That is NULL unless
# its code calls only lazy functions of the table, on numbers, and raises no condition. Interrupts
# and time limits are not the code's doing, and pass through.
speculate <- function(name, frame) {
  abandon <- function(condition) if (is_time_limit(condition)) stop(condition)
  tryCatch(
    list(effectless_value(name, frame)),
    message = abandon,
    warning = abandon,
    error = abandon
  )
}

stop_speculating <- function() signalCondition(simpleError("the code may have an effect"))

effectless_value <- function(code, scope) {
  if (is.name(code)) {
    found <- .Call(C_peek_variable, code, scope, FALSE) %or% stop_speculating()
    return(if (length(found) == 1L) found[[1L]] else effectless_value(found[[1L]], found[[2L]]))
  }
  if (!is.call(code)) {
    return(code)
  }
  name <- as.character(if (is_call_to(code[[1L]], "::")) code[[1L]][[3L]] else code[[1L]])[[1L]]
  code[[1L]] <- lazy_function(code[[1L]], name, scope) %or% stop_speculating()
  for (k in seq_along(code)[-1L]) {
    if (!is_empty_code(code[[k]]) && !(name == "$" && k == 3L)) {
      value <- effectless_value(code[[k]], scope)
      code[k] <- if (runs_no_user_code(value, scope)) list(value) else stop_speculating()
    }
  }
  eval(code, scope)
}

# The function that the head of a call means, if that is the lazy one of this name.
lazy_function <- function(head, name, scope) {
  found <- if (!isTRUE(function_table[[name]]$lazy)) {
    NULL
  } else if (is.name(head)) {
    .Call(C_peek_variable, head, scope, TRUE)
  } else if (is_call_to(head, "::") && isNamespaceLoaded(as.character(head[[2L]]))) {
    list(eval(head, baseenv()))
  }
  if (length(found) == 1L && !is.null(function_name(found[[1L]], name))) found[[1L]]
}

# Whether a lazy function given this value runs none of the user's code: through a method, or as the
# function that sweep() and outer() call.
runs_no_user_code <- function(value, scope) {
  if (is.object(value) && !is.function(value)) {
    is_operand(value) || is_buffer(value) || is_sparse(value) || is_blocks(value)
  } else if (is.function(value)) {
    !is.null(function_name(value, rows_with("lazy")))
  } else if (is.character(value) && length(value) == 1L && nzchar(value)) {
    is.null(.Call(C_peek_variable, as.name(value), scope, TRUE)) ||
      !is.null(lazy_function(as.name(value), value, scope))
  } else {
    !is.environment(value) && !is.language(value)
  }
}

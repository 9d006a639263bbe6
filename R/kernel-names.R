# What a name means in a kernel: a variable, an argument that is still to be computed, or a capture.

named_value <- function(at, name) {
  frame <- at$frame
  if (!is.null(frame$variables[[name]])) {
    initialise_variable(at, name)
  }
  variable <- frame$variables[[name]]
  if (!is.null(variable)) {
    return(loaded_value(at, variable))
  }
  value <- frame$fixed[[name]] %or% enclosing_value(at, name)
  # The variables that it came from may have changed since.
  value[!names(value) %in% c("variable", "bounded")]
}

enclosing_value <- function(at, name) {
  if (is.null(at$frame$parent)) {
    return(list(outside = as.name(name), scope = at$frame$scope))
  }
  at$frame <- at$frame$parent
  named_value(at, name)
}

# Gives a variable its first value, on the paths where it has none yet.
initialise_variable <- function(at, name) {
  frame <- at$frame
  variable <- frame$variables[[name]]
  types <- variable_types(at, variable)
  if (identical(types, "unset")) {
    value <- initial_value(at, name)
    if (name %in% frame$assigned || is_storable(at, value)) {
      store_value(at, variable, value)
    } else {
      frame$fixed[[name]] <- value
      frame$variables[[name]] <- NULL
    }
  } else if ("unset" %in% types) {
    variable$stored <- union(variable$stored, "unset")
    test <- paste0(variable$name, ".held == kUnset")
    emit_branches(at, test, store_value(at, variable, initial_value(at, name)), {
      names <- intersect(vapply(with_fields(list(variable)), `[[`, "", "name"), names(at$job$flow))
      set_flow(at, replace(at$job$flow, names, lapply(at$job$flow[names], setdiff, "unset")))
    })
  }
}

is_storable <- function(at, value) {
  if (is.null(value$outside)) {
    is.null(value$body) && is.null(value$text)
  } else {
    is_single_number(captured_now(at, value))
  }
}

# R computes an argument or a default at its first use, in the frame where it was written.
promise_of <- function(at, code) list(promised = list(code), frame = at$frame)

# What R finds under a name that has not been assigned to: a promise, or a variable further out.
initial_value <- function(at, name) {
  frame <- at$frame
  promise <- frame$promises[[name]]
  if (!is.null(promise)) {
    frame$promises[[name]] <- NULL
    at$frame <- promise$frame
    value <- translate(at, promise$promised[[1L]])
    frame$promises[[name]] <- promise
    return(value)
  }
  if (name %in% frame$parameters) {
    return(emit_failure(at, paste0("argument \"", name, "\" is missing, with no default,")))
  }
  value <- enclosing_value(at, name)
  if (is.null(value$outside) || is_single_number(get0(name, value$scope))) {
    value
  } else {
    emit_failure(at, paste0("'", name, "' is used before it is set"))
  }
}

# The frame in which a name is an argument or is assigned to, or NULL.
frame_with <- function(frame, name) {
  while (!is.null(frame) && !name %in% c(frame$parameters, frame$assigned)) {
    frame <- frame$parent
  }
  frame
}

harmless_calls <- c("(", "+", "-", "*", "/", "^", "$", "::", "c", "list")

# Whether computing some code early can neither fail, nor loop, nor compute a promise.
is_harmless <- function(at, code) {
  is_settled <- function(name) {
    variable <- frame_with(at$frame, name)$variables[[name]]
    is.null(variable) || !any(c("unset", "NULL") %in% variable_types(at, variable))
  }
  is_base <- function(call) {
    is_call_to(call, harmless_calls) &&
      is.null(frame_with(at$frame, as.character(call[[1L]]))) &&
      is.primitive(function_called(at, call[[1L]]))
  }
  is_call_to(code, "function") ||
    (all(vapply(all.vars(code), is_settled, NA)) && all(vapply(own_calls(code), is_base, NA)))
}

# As in R, an argument is also missing if the caller passed on one that it lacks a value for.
missing_form <- function(.at, x) {
  name <- as.character(x)
  frame <- .at$frame
  if (!name %in% frame$parameters) {
    refuse_code(.at, "'missing' can only be used for arguments")
  }
  rewritten <- FALSE
  repeat {
    rewritten <- rewritten ||
      name %in% frame$written ||
      (!is.null(frame$loop) && name %in% frame$assigned)
    if (!name %in% frame$given) {
      break
    }
    promise <- frame$promises[[name]]
    code <- promise$promised[[1L]]
    frame <- promise$frame
    name <- if (is.name(code)) as.character(code) else ""
    if (!name %in% setdiff(frame$parameters, setdiff(frame$optional, frame$given))) {
      return(literal_value(FALSE))
    }
  }
  if (rewritten) {
    refuse_code(.at, "it must come before any assignment to that argument")
  }
  literal_value(TRUE)
}

# Finds the function that a call in a kernel means, and translates the call.

# The name under which a kernel knows one of R's functions, whatever the user calls it, or NULL.
known_name <- function(f, called) {
  if (is.primitive(f) || isS4(f) || isNamespace(environment(f))) {
    known <- union(c(names(kernel_forms), names(kernel_builtins)), rows_with("kernel"))
    function_name(f, c(intersect(called, known), known))
  }
}

# An R function, or the value of one that the kernel defines. Like R, it passes over other values.
function_named <- function(at, name) {
  frame <- at$frame
  repeat {
    # Only its value tells whether an argument is a function.
    if (!is.null(frame$promises[[name]]) && !is.null(frame$variables[[name]])) {
      initialise_variable(replace(at, "frame", list(frame)), name)
    }
    value <- frame$fixed[[name]]
    if (!is.null(value$body)) {
      return(value)
    }
    if (!is.null(value$outside) && is.function(captured_now(at, value))) {
      return(watched_value(at, value))
    }
    if (is.null(frame$parent)) {
      break
    }
    frame <- frame$parent
  }
  watched_function(at, name, frame$scope) %or%
    refuse_code(at, "could not find function \"", name, "\"")
}

function_called <- function(at, head) {
  if (is.name(head) || is.character(head)) {
    return(function_named(at, as.character(head)))
  }
  value <- translate(at, head)
  f <- if (!is.null(value$outside)) watched_value(at, value) else value
  if (!is.function(f) && (!is.list(f) || is.null(value$body))) {
    refuse_code(at, "attempt to apply non-function")
  }
  f
}

called_value <- function(at) {
  head <- at$code[[1L]]
  f <- function_called(at, head)
  if (inherits(f, "gpuKernel")) {
    f <- environment(f)$.kernel$f
    if (!is.function(f)) {
      refuse_code(at, "a kernel written in R cannot call one written in C")
    }
  }
  name <- if (is.function(f)) known_name(f, if (is.name(head)) as.character(head))
  if (is.null(name)) {
    if (is.function(f) && is_base_r_function(f)) {
      refuse_code(at, "kernels do not support the function `", deparse1(head), "`")
    }
    definition <- if (is.function(f)) function_value(f) else f
    given <- given_values(at, definition$formals, lazily = TRUE)
    inlined_value(at, definition, given)
  } else if (name %in% names(kernel_forms)) {
    with_arguments(at, kernel_forms[[name]], as.list(at$code)[-1L])
  } else if (!is.null(chained_operator(at, at$code))) {
    chain_value(at)
  } else if (!is.null(builtin_named(name))) {
    arguments <- translated_arguments(at)
    with_arguments(at, builtin_named(name), arguments)
  } else if (function_table[[name]]$kernel == "inline") {
    given <- given_values(at, formals(f))
    inlined_value(at, function_value(f), given, at$frame$quoted %or% at$code)
  } else {
    distribution_value(at, name)
  }
}

builtin_named <- function(name) {
  maker <- switch(
    function_table[[name]]$kernel %or% "",
    unary = unary_builtin,
    binary = binary_builtin,
    product = product_builtin,
    sign = sign_builtin,
    comparison = comparison_builtin,
    logic = logic_builtin,
    shape = shape_builtin
  )
  if (is.null(maker)) kernel_builtins[[name]] else maker(name)
}

# Whether some code calls this function of base R, under its own name.
calls_base <- function(at, code, name) {
  is_call_to(code, name) && identical(function_named(at, name), get(name, baseenv()))
}

chained_operator <- function(at, code) {
  if (length(code) == 3L) Find(function(name) calls_base(at, code, name), c("+", "-", "*", "/"))
}

# A long sum nests to the left, deeper than R's stack would follow it.
chain_value <- function(at) {
  links <- list()
  code <- at$code
  while (!is.null(chained_operator(at, code))) {
    links <- c(list(code), links)
    code <- code[[2L]]
  }
  value <- translate(at, code)
  for (link in links) {
    at$code <- link
    builtin <- builtin_named(as.character(link[[1L]]))
    right <- translate(at, link[[3L]])
    value <- with_arguments(at, builtin, list(value, right))
  }
  value
}

is_base_r_function <- function(f) {
  homes <- c("base", "cuarray", "graphics", "methods", "stats", "utils")
  is.primitive(f) || isS4(f) || environmentName(environment(f)) %in% homes
}

matched_call <- function(at, formals) {
  tryCatch(
    match.call(as.function(c(formals, list(NULL))), at$code, envir = emptyenv()),
    error = function(error) refuse_code(at, conditionMessage(error))
  )
}

# A built-in's first argument is the place, and the others are those of R's function.
with_arguments <- function(at, builtin, arguments) {
  matched_call(at, formals(builtin)[-1L])
  job <- at$job
  outer <- job$place
  job$place <- at
  value <- do.call(builtin, c(list(.at = at), arguments), quote = TRUE)
  job$place <- outer
  value
}

# An argument that could fail or loop stays a promise, unless the function is sure to use it.
given_values <- function(at, formals, lazily = FALSE) {
  call <- matched_call(at, formals)
  effects <- c("<-", "=", "for", "return", "break", "next")
  if (any(vapply(own_calls(call)[-1L], is_call_to, NA, effects))) {
    refuse_code(at, "an argument of a function cannot assign to a variable, or jump")
  }
  given <- as.list(call)[-1L]
  given <- given[!vapply(given, is_empty_code, NA)]
  for (k in seq_along(given)) {
    code <- given[[k]]
    waits <- lazily && !is_harmless(at, code)
    given[[k]] <- if (waits) promise_of(at, code) else translate(at, code)
  }
  given
}

distribution_value <- function(at, name) {
  parameters <- formals(home_function(name))
  given <- given_values(at, parameters)
  has <- function(...) all(c(...) %in% names(given))
  if (has("ncp") || has("rate", "scale") || has("prob", "mu")) {
    refuse_code(at, "kernels support neither 'ncp', nor both 'rate' and 'scale' or 'prob' and 'mu'")
  }
  method <- as.function(c(parameters, distribution_code(name, has("mu"))$call), envir = topenv())
  inlined_value(at, function_value(method), given, at$frame$quoted %or% at$code)
}

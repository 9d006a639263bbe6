# Whether code is pure, and what it reads from outside. Only pure code is replayed or mapped.

# Beside the table's functions, these have no effect but their value and their conditions, and treat
# an array as they do plain data. Any other closure is judged by its code.
pure_functions <- c(
  "{", "if", "for", "while", "repeat", "break", "next", "return", "switch", "&&", "||", "invisible",
  "missing", "nargs", "...length", "match.arg", "stop", "stopifnot", "warning", "message", "@",
  "seq_len", "seq_along", "seq.int", "numeric", "double", "integer", "logical", "character",
  "vector", "lengths", "names", "names<-", "dimnames", "dimnames<-", "rownames", "rownames<-",
  "colnames", "colnames<-", "setNames", "unname", "levels", "nlevels", "factor", "as.factor",
  "as.numeric", "is.null", "is.numeric", "is.double", "is.integer", "is.logical", "is.character",
  "is.complex", "is.list", "is.matrix", "is.array", "is.atomic", "is.function", "is.factor",
  "is.data.frame", "typeof", "det", "logb", "weighted.mean", "replace", "append", "toeplitz",
  "paste", "paste0", "sprintf", "gettext", "gettextf", "errorCondition", "simpleError",
  "nchar", "as_gpu", "gpu_eval", "gpu_array"
)

# Those that call a function, and the argument that gives it.
functionals <- c(
  lapply = "FUN", sapply = "FUN", vapply = "FUN", mapply = "FUN", apply = "FUN", sweep = "FUN",
  outer = "FUN", kronecker = "FUN", tapply = "FUN", ave = "FUN", gpu_sapply = "FUN", Map = "f",
  Reduce = "f", Filter = "f", do.call = "what"
)

# Functions that stay on the host and are nonetheless pure.
pure_host_functions <- c(
  "as.array", "as.double", "as.integer", "as.logical", "as.list", "as.matrix", "as.vector", "seq",
  "split", "unlist", "is.vector"
)

inert_classes <- c("data.frame", "tbl_df", "tbl", "factor", "ordered", "table", "ts", "qr", "Date")

# For the functions and data in `values`: the `reason` why they are not pure, or NULL; the variables
# that they read, as src/r/tape_key.cpp takes them; what those were; the functions that they call;
# their strings; and the length of the `longest` data. Calls of the functions named `also` are
# allowed. One may "judge" `promises` for data by their code, or "force" or "ignore" them. If
# `values` is a function, those that were `forced` in its own scope are listed.
dependencies_of <- function(values, also = character(), promises = "judge") {
  job <- list2env(list(
    also = also, promises = promises, entered = list(), watched = list(), kept = list(values),
    seen = new.env(parent = emptyenv()), scope = if (is.function(values)) environment(values)
  ))
  list(
    reason = impurity_of(inspect_value(values, job)), watched = job$watched, kept = job$kept,
    called = job$called, strings = job$strings, longest = job$longest, forced = job$forced
  )
}

# The reason for which evaluating `inspection` refuses, or NULL.
impurity_of <- function(inspection) {
  tryCatch(
    {
      force(inspection)
      NULL
    },
    cuarray_impure = conditionMessage
  )
}

refuse_impure <- function(...) stop(errorCondition(paste0(...), class = "cuarray_impure"))

outside_value <- function(code, scope) {
  tryCatch(eval(code, scope), error = function(error) {
    refuse_impure("`", deparse1(code), "` is absent")
  })
}

# Which known function f is, or NULL. One that goes by another name is sought by its arguments.
pure_function_name <- function(f, name, also) {
  state$pure_functions <- state$pure_functions %or% {
    on_device <- setdiff(names(function_table), c(rows_with("on_host"), rows_with("after")))
    known <- unique(c(pure_functions, names(functionals), pure_host_functions, on_device))
    sapply(known, function(name) argument_names(home_function(name) %or% topenv()[[name]]))
  }
  known <- state$pure_functions
  found <- if (any(name == also) || any(name == names(known))) function_name(f, name)
  found %or% if (is.primitive(f) || isNamespace(environment(f))) {
    function_name(f, c(names(known)[known == argument_names(f)], also))
  }
}

# Masks and generics may have `...` where R's function has not. Some primitives show none.
argument_names <- function(f) {
  arguments <- if (!is.null(args(f))) names(formals(args(f)))
  paste(arguments[arguments != "..."], collapse = " ")
}

inspect_value <- function(x, job) {
  if (is.function(x)) {
    return(inspect_function(x, NULL, job, is_value = TRUE))
  }
  is_matrix_object <- is_sparse(x) || identical(attr(class(x), "package"), "Matrix")
  is_data <- is.null(x) || is.atomic(x) || typeof(x) == "list"
  if (!is_matrix_object && !(is_data && all(foreign_classes(x) %in% inert_classes))) {
    refuse_impure("it uses ", if (is.environment(x)) "an environment" else describe_value(x))
  }
  if (is.character(x)) {
    job$strings <- c(job$strings, list(x))
  } else if (is.atomic(x)) {
    job$longest <- max(job$longest, length(x))
  } else if (is.list(x)) {
    job$parts <- sum(job$parts, length(unclass(x)))
    if (job$parts > 1e4) {
      refuse_impure("it uses lists of more than 10,000 elements")
    }
    x <- unclass(x)
    is_number <- vapply(x, is.double, NA) | vapply(x, is.integer, NA)
    is_bare <- is_number & !vapply(x, is.object, NA)
    job$longest <- max(job$longest, lengths(x[is_bare]), 0)
    lapply(x[!is_bare], inspect_value, job)
  }
  NULL
}

# Gives the function's name if it is a known one.
inspect_function <- function(f, name, job, is_value = FALSE) {
  known <- pure_function_name(f, name, job$also)
  if (is_value && isTRUE(known %in% names(functionals))) {
    refuse_impure("it passes on `", known, "`")
  } else if (!is.null(known)) {
    job$called <- c(job$called, known)
  } else if (is.primitive(f) || isS4(f) || isdebugged(f)) {
    refuse_impure("it calls `", job$caller %or% name %or% "a primitive", "`")
  } else if (!any(vapply(job$entered, identical, NA, f))) {
    job$entered <- c(job$entered, f)
    inspect_closure(wrapped_function(f) %or% f, name, job)
  }
  if (!is_value) known
}

# The user hears of the function that they called, and not of one deep in a package.
inspect_closure <- function(f, name, job) {
  caller <- job$caller
  job$caller <- caller %or% if (is.primitive(f) || isNamespace(environment(f))) name
  if (length(job$entered) > 100L) {
    refuse_impure("it calls more than 100 functions")
  }
  if (is.primitive(f) || !is.null(wrapped_function(f))) {
    inspect_function(f, name, job)
  } else {
    inspect_code(call("function", formals(f), body(f)), logical(), environment(f), job)
  }
  job$caller <- caller
}

# A variable from outside. It gives the name of a known function.
inspect_variable <- function(symbol, scope, is_called, job) {
  variable <- list(symbol, scope, is_called)
  found <- .Call(C_peek_variable, symbol, scope, is_called)
  if (length(found) == 2L && !is_called && job$promises != "judge") {
    found <- list(if (job$promises == "force") outside_value(symbol, scope))
    job$forced <- c(job$forced, if (job$promises == "force" && identical(scope, job$scope)) symbol)
  }
  is_new <- !any(vapply(job$seen[[as.character(symbol)]], identical, NA, variable))
  if (is_new) {
    job$seen[[as.character(symbol)]] <- c(job$seen[[as.character(symbol)]], list(variable))
    job$watched <- c(job$watched, list(variable))
    job$kept <- c(job$kept, list(found))
  }
  if (length(found) == 2L) {
    if (is_new) inspect_code(found[[1L]], logical(), found[[2L]], job)
    NULL
  } else if (length(found) == 1L && is.function(found[[1L]])) {
    inspect_function(found[[1L]], as.character(symbol), job, !is_called)
  } else if (length(found) == 1L) {
    if (is_new) inspect_value(found[[1L]], job)
  } else if (is_unreadable(as.character(symbol), scope)) {
    refuse_impure("it reads `", symbol, "`, which may change")
  }
}

# An active binding, or the `...` of a function around the code.
is_unreadable <- function(name, scope) {
  while (!identical(scope, emptyenv()) && !exists(name, scope, inherits = FALSE)) {
    scope <- parent.env(scope)
  }
  startsWith(name, "..") || (!identical(scope, emptyenv()) && bindingIsActive(name, scope))
}

# `bound` has the local variables that are sure to be set, with TRUE for a function that the code
# itself wrote. It gives those that are sure to be set afterwards.
inspect_code <- function(code, bound, scope, job) {
  if (is.name(code)) {
    name <- as.character(code)
    name <- if (startsWith(name, "..")) sub("^[.][.][0-9]+$", "...", name) else name
    if (nzchar(name) && !name %in% names(bound)) {
      inspect_variable(code, scope, FALSE, job)
    }
  } else if (!is.call(code)) {
    inspect_value(code, job)
  } else {
    head <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
    inspect <- switch(
      head,
      "<-" = , "=" = inspect_assignment, "function" = inspect_definition,
      "::" = , ":::" = function(...) inspect_value(outside_value(code, scope), job) %or% bound,
      inspect_call
    )
    bound <- inspect(code, bound, scope, job)
  }
  bound
}

inspect_definition <- function(code, bound, scope, job) {
  inner <- bound
  inner[names(code[[2L]])] <- FALSE
  lapply(c(as.list(code[[2L]]), code[[3L]]), inspect_code, inner, scope, job)
  bound
}

inspect_assignment <- function(code, bound, scope, job) {
  target <- code[[2L]]
  is_function <- is_call_to(code[[3L]], "function")
  bound <- inspect_code(code[[3L]], bound, scope, job)
  if (is.call(target)) {
    inspect_code(target, bound, scope, job)
  }
  while (is.call(target)) {
    if (!is.name(target[[1L]])) {
      refuse_impure("it assigns to `", deparse1(target), "`")
    }
    inspect_variable(as.name(paste0(target[[1L]], "<-")), scope, TRUE, job)
    target <- target[[2L]]
  }
  bound[[as.character(target)]] <- is_function && !is.call(code[[2L]])
  bound
}

inspect_call <- function(code, bound, scope, job) {
  name <- inspect_callee(code[[1L]], bound, scope, job)
  arguments <- as.list(code)[-1L]
  if (name %in% c("{", "(")) {
    for (step in arguments) {
      bound <- inspect_code(step, bound, scope, job)
    }
  } else if (name == "if") {
    branches <- lapply(arguments, inspect_code, bound, scope, job)
    if (length(branches) == 3L) {
      both <- intersect(names(branches[[2L]]), names(branches[[3L]]))
      bound <- branches[[2L]][both] & branches[[3L]][both]
    }
  } else if (name == "for") {
    inspect_code(code[[3L]], bound, scope, job)
    inspect_code(code[[4L]], `[[<-`(bound, as.character(code[[2L]]), FALSE), scope, job)
  } else {
    if (name %in% names(functionals)) {
      inspect_functional(code, name, bound, scope, job)
    }
    lapply(if (name %in% c("$", "@")) arguments[1L] else arguments, inspect_code, bound, scope, job)
  }
  bound
}

# The name of a known function, or "".
inspect_callee <- function(head, bound, scope, job) {
  known <- if (is_call_to(head, c("::", ":::"))) {
    inspect_function(outside_value(head, scope), as.character(head[[3L]]), job)
  } else if (!is.name(head) && !is.character(head)) {
    inspect_code(head, bound, scope, job)[0L]
  } else if (!isTRUE(bound[as.character(head)])) {
    inspect_variable(as.name(head), scope, TRUE, job)
  }
  c(known, "")[[1L]]
}

# A string may name any function, so the function must be one that can be seen.
inspect_functional <- function(code, name, bound, scope, job) {
  written <- code[!vapply(as.list(code), identical, NA, quote(...))]
  definition <- home_function(name) %or% topenv()[[name]]
  given <- tryCatch(match.call(definition, written), error = function(error) NULL)
  f <- given[[functionals[[name]]]]
  is_seen <- if (is.name(f) && as.character(f) %in% names(bound)) {
    bound[[as.character(f)]]
  } else if (is.name(f)) {
    is.function(.Call(C_peek_variable, f, scope, FALSE)[[1L]])
  } else if (is.character(f)) {
    !inspect_callee(f, bound, scope, job) %in% names(functionals)
  } else {
    is_call_to(f, c("function", "::")) || (is.null(f) && identical(written, code))
  }
  if (!is_seen) {
    refuse_impure("it gives `", name, "` a function that cannot be seen")
  }
}

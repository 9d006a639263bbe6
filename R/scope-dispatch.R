# Which method R's dispatch is about to choose, so that with_gpu() can follow it. Each function
# gives list(name, method, where): a copy that is put `where` under that name is found first.
# NULL leaves the method to R.

# `generics` are a function's name and perhaps that of its group.
method_names <- function(generics, classes) {
  paste(generics, rep(c(classes, "default"), each = length(generics)), sep = ".")
}

first_s3_method <- function(names, caller, home, passed_over = NULL) {
  top <- topenv(caller)
  table <- topenv(home)[[".__S3MethodsTable__."]] %or% emptyenv()
  for (name in names) {
    scope <- caller
    repeat {
      method <- get0(name, scope, "function", inherits = FALSE)
      if (!is.null(method) || identical(scope, top) || identical(scope, emptyenv())) {
        break
      }
      scope <- parent.env(scope)
    }
    # R's versions differ on the packages that are attached, so a method there is left alone.
    further <- get0(name, caller, "function")
    method <- method %or% get0(name, table, inherits = FALSE) %or% baseenv()[[name]]
    if (!is.null(method %or% further) && !identical(method %or% further, passed_over)) {
      usable <- !is.null(method) && !environmentIsLocked(caller)
      return(if (usable) list(as.name(name), method, caller))
    }
  }
}

is_missing_in <- function(name, frame) do.call(missing, list(as.name(name)), envir = frame)

# For UseMethod() in `frame`, which is that of the function `generic`. `object` holds its second
# argument, if it has one.
s3_method <- function(name, generic, frame, caller, object) {
  first <- names(formals(generic))[1L]
  first <- if (identical(first, "...")) "..1" else first
  if (is.null(object) && !is.null(first) && !is_missing_in(first, frame)) {
    object <- do.call(list, list(as.name(first)), envir = frame)
  }
  if (length(name) == 1L && !is.null(object)) {
    home <- environment(get0(name, environment(generic), "function") %or% generic) %or% baseenv()
    first_s3_method(method_names(name, .class2(object[[1L]])), caller, home)
  }
}

# The classes in a method's frame may still start with that of the `running` method.
next_s3_method <- function(frame, running) {
  found <- mget(
    c(".Generic", ".Class", ".GenericCallEnv", ".GenericDefEnv", ".Group"), frame,
    ifnotfound = list(NULL)
  )
  if (is.character(found[[1L]]) && is.environment(found[[3L]]) && is.environment(found[[4L]])) {
    generics <- setdiff(c(found[[1L]], found[[5L]]), "")
    first_s3_method(method_names(generics, found[[2L]]), found[[3L]], found[[4L]], running)
  }
}

s4_method <- function(name, generic, frame, ...) {
  home <- environment(generic)
  arguments <- vapply(home$.SigArgs, as.character, "")
  if (!is.environment(home$.AllMTable) || "..." %in% arguments) {
    return(NULL)
  }
  classes <- lapply(arguments[seq_len(home$.SigLength)], function(argument) {
    # These are the words of R's own dispatch.
    explain <- function(error) {
      text <- "error in evaluating the argument '%s' in selecting a method for function '%s': %s"
      text <- gettextf(text, argument, name, conditionMessage(error), domain = "methods")
      stop(simpleError(text, sys.call()))
    }
    if (is_missing_in(argument, frame)) {
      "missing"
    } else {
      first_class(withCallingHandlers(get(argument, frame), error = explain))
    }
  })
  tabled_method(generic, classes)
}

# A generic keeps its methods in a table, by the classes of its arguments. A guess at those leaves
# no trace there.
tabled_method <- function(generic, classes, is_guess = FALSE) {
  table <- environment(generic)$.AllMTable
  key <- paste(unlist(classes), collapse = "#")
  select <- function() selectMethod(generic, classes, optional = TRUE, doCache = !is_guess)
  method <- table[[key]] %or% (if (is_guess) suppressMessages(select()) else select())
  if (is.function(method)) list(as.name(key), method, table)
}

# For a primitive. `values` are those of its first arguments, and `rest` is the code of the others.
primitive_method <- function(name, values, rest, caller) {
  name <- as.character(name)
  is_operator <- grepl("^[^[:alpha:][]", name)
  objects <- Filter(is.object, utils::head(values, 1L + is_operator))
  found <- if (any(vapply(objects, isS4, NA))) primitive_s4_method(name, values, rest, caller)
  summaries <- c("all", "any", "sum", "prod", "min", "max", "range")
  group <- if (name == "%*%") "matrixOps" else if (is_operator) "Ops" else "Math"
  generics <- c(name, if (name %in% summaries) "Summary" else if (!startsWith(name, "[")) group)
  for (x in objects) {
    found <- found %or% first_s3_method(method_names(generics, .class2(x)), caller, baseenv())
  }
  found
}

# Nothing is evaluated here, so a subscript that is yet to be computed is taken for integers.
primitive_s4_method <- function(name, values, rest, caller) {
  generic <- getGeneric(name)
  if (is.null(generic) || !is.environment(environment(generic)$.AllMTable)) {
    return(NULL)
  }
  class_of_code <- function(code) {
    if (identical(code, quote(expr = ))) { # nolint: spaces_inside_linter.
      return("missing")
    }
    value <- if (is.name(code)) .Call(C_peek_variable, code, caller, FALSE) else list(code)
    if (length(value) == 1L && !is.call(value[[1L]])) first_class(value[[1L]]) else "integer"
  }
  count <- environment(generic)$.SigLength
  classes <- c(lapply(values, first_class), lapply(rest, class_of_code), rep("missing", count))
  found <- tabled_method(generic, unname(classes[seq_len(count)]), length(rest) > 0L)
  method <- found[[2L]]
  # callNextMethod() would take a followed method of a group for one of this primitive.
  is_plain <- inherits(method, "MethodDefinition") && !inherits(method, "internalDispatchMethod")
  if (is_plain && (method@generic == name || !"callNextMethod" %in% all.names(body(method)))) found
}

first_class <- function(x) if (length(class(x)) == 1L) class(x) else class(x)[[1L]]

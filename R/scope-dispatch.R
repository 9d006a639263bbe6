# Which method R's dispatch is about to choose, so that with_gpu() can follow it. Each function
# gives list(name, method, where): a copy that is put `where` under that name is found first.
# NULL leaves the method to R.

first_s3_method <- function(generic, classes, caller, home, passed_over = NULL) {
  top <- topenv(caller)
  table <- topenv(home)[[".__S3MethodsTable__."]] %or% emptyenv()
  for (name in paste(generic, c(classes, "default"), sep = ".")) {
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
    first_s3_method(name, .class2(object[[1L]]), caller, home)
  }
}

# The classes in a method's frame may still start with that of the `running` method.
next_s3_method <- function(frame, running) {
  found <- mget(
    c(".Generic", ".Class", ".GenericCallEnv", ".GenericDefEnv"), frame, ifnotfound = list(NULL)
  )
  if (is.character(found[[1L]]) && is.environment(found[[3L]]) && is.environment(found[[4L]])) {
    first_s3_method(found[[1L]], found[[2L]], found[[3L]], found[[4L]], running)
  }
}

# A generic keeps its methods in a table, by the classes of its arguments.
s4_method <- function(name, generic, frame, ...) {
  home <- environment(generic)
  arguments <- vapply(home$.SigArgs, as.character, "")
  if (!is.environment(home$.AllMTable) || "..." %in% arguments) {
    return(NULL)
  }
  classes <- lapply(arguments[seq_len(home$.SigLength)], function(argument) {
    if (is_missing_in(argument, frame)) "missing" else first_class(get(argument, frame))
  })
  key <- paste(unlist(classes), collapse = "#")
  if (is.null(home$.AllMTable[[key]])) {
    selectMethod(generic, classes, optional = TRUE)
  }
  method <- home$.AllMTable[[key]]
  if (is.function(method)) list(as.name(key), method, home$.AllMTable)
}

first_class <- function(x) if (length(class(x)) == 1L) class(x) else class(x)[[1L]]

# Implicit downloads, and what options(cuarray.fallback) makes of them.

fallback_policy <- function() {
  # with_gpu() would rather have R run the whole call.
  if (isTRUE(state$is_operating)) {
    return("error")
  }
  policy <- getOption("cuarray.fallback", "allow")
  if (!is.character(policy) || length(policy) != 1L || !policy %in% c("allow", "warn", "error")) {
    stop_cuarray(
      "argument", "option 'cuarray.fallback' must be \"allow\", \"warn\" or \"error\", not ",
      describe_value(policy)
    )
  }
  policy
}

# Raises the error, or gives the warning for the caller to raise, or NULL.
check_download <- function(count, cause) {
  policy <- fallback_policy()
  if (policy == "allow" || count <= .Call(C_few_elements)) {
    return(NULL)
  }
  message <- paste0(
    "implicit download of ", describe_count(count), " elements for ", cause,
    ", which runs on the host; call as_host() first, or see option 'cuarray.fallback'"
  )
  if (policy == "error") {
    stop_cuarray("fallback", message)
  }
  warningCondition(message, class = "cuarray_fallback_warning")
}

report_download <- function(count, name) {
  verdict <- check_download(count, paste0("`", name, "`"))
  if (!is.null(verdict)) {
    warning(verdict)
  }
}

# as_host() for a function that has no device method. Most would misread an integer64, so a buffer
# of 64-bit integers gives doubles unless it is to be `exact`.
to_host <- function(x, name, exact = FALSE) {
  if (!exact && is_buffer(x)) {
    x <- borrow_buffer(x)
  }
  map_arrays(x, function(array) {
    if (.Call(C_is_resident, array)) {
      report_download(length(array), name)
    }
    download(array)
  })
}

# Downloads the arguments and dispatches again. The call that R records holds no data.
on_host <- function(.name, ..., .function = NULL) {
  values <- lapply(list(...), to_host, .name)
  call_with(.function %or% host_function(.name, values), values)
}

# The same for a function that labels its results with its arguments' code. Each value is passed as
# a variable whose name is that code.
call_as_written <- function(name, values, expressions) {
  scope <- list2env(`names<-`(list(home_function(name)), name), parent = baseenv())
  texts <- vapply(expressions, function(code) strtrim(deparse1(without_data(code)), 500L), "")
  texts <- sub("^[.][.]", "", texts)
  for (k in seq_along(values)) {
    value <- to_host(values[[k]], name)
    while (exists(texts[[k]], scope, inherits = FALSE) && !identical(scope[[texts[[k]]]], value)) {
      texts[[k]] <- paste0(texts[[k]], " ")
    }
    assign(texts[[k]], value, envir = scope)
  }
  eval(as.call(c(as.name(name), `names<-`(lapply(texts, as.name), names(values)))), scope)
}

all_equal_on_host <- function(target, current, ...) {
  pair <- lapply(list(target, current), function(x) {
    if (is_blocks(x)) convert_on_host(x, "all.equal", FALSE) else to_host(x, "all.equal", TRUE)
  })
  host_function("all.equal", pair)(pair[[1L]], pair[[2L]], ...)
}

# on_host() for a function that has a device method, whose errors are therefore ours.
checked_on_host <- function(.name, ...) with_error_class("argument", on_host(.name, ...))

# Called inside an ALTREP method, before host code first reads an array. A warning's handlers
# must not run there, so it is raised when the function that is reading returns.
before_host_access <- function(count) {
  implicit <- fallback_policy() != "allow" && !is_explicit_download()
  verdict <- if (implicit) check_download(count, paste0("`", running_call(), "`"))
  if (is.null(verdict)) {
    return(NULL)
  }
  state$warnings <- c(state$warnings, list(verdict))
  on_return(sys.nframe() - 1L, as.call(list(raise_pending_warnings)))
  if (!"cuarray" %in% getTaskCallbackNames()) {
    addTaskCallback(function(...) raise_pending_warnings(), name = "cuarray")
  }
}

raise_pending_warnings <- function() {
  pending <- state$warnings
  state$warnings <- NULL
  lapply(pending, warning)
  FALSE
}

on_return <- function(frame, code) {
  if (frame > 0L) {
    do.call(base::on.exit, list(code, TRUE), envir = sys.frame(frame))
  }
}

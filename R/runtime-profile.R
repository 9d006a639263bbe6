#' See what an expression does on the device
#'
#' Runs an expression and lists its transfers, kernels, compilations and garbage collections. Use it
#' to find downloads that slow your code. A lazy result is computed too. Each event is timed on its
#' own, so the expression runs a little slower than usual.
#'
#' `summary()` of the result gives the time on the device, in transfers, in compiling and on the
#' host. For code in [with_gpu()] it also lists the functions that kept most work on the host, each
#' with the reason. `plot()` draws the events along time.
#'
#' @param expr Any R expression.
#' @return A data frame of class `gpu_profile`, with a row for each event, in order:
#'   \describe{
#'   \item{`event`}{`"upload"`, `"download"`, `"kernel"`, `"compile"`, `"collection"`, `"labels"`
#'   where indices were downloaded to select names, or `"host"` for work that [with_gpu()] left
#'   to R.}
#'   \item{`bytes`}{The bytes transferred, or written by the kernel.}
#'   \item{`time`}{Seconds.}
#'   \item{`call`}{The call in your code that caused it. For lazy operations, that is the first call
#'   that needs their values.}
#'   \item{`start`}{Seconds from the start of the profile.}
#'   \item{`fun`}{The innermost named function that was running, with its package.}
#'   \item{`reason`}{For a `"host"` event, why the work stayed there.}
#'   }
#' @seealso [gpu_stats()], and option `cuarray.fallback` in [cuarray-package].
#' @examples
#' x <- as_gpu(faithful$eruptions)
#' gpu_profile({
#'   z <- (x - mean(x)) / sd(x)
#'   besselI(abs(z), 1) # has no device method, so it downloads
#' })
#' m <- matrix(runif(6e5), 1000)
#' summary(gpu_profile(with_gpu(hclust(dist(m)))))
#' @export
gpu_profile <- function(expr) {
  outer_scope <- state$profiled_scope
  state$profiled_scope <- parent.frame()
  nested <- .Call(C_set_profiling, TRUE)
  earlier <- length(.Call(C_logged_events)$event)
  finish <- function() {
    state$profiled_scope <- outer_scope
    .Call(C_set_profiling, nested)
    as.data.frame(.Call(C_logged_events))
  }
  on.exit(finish())
  state$profiled_call <- abbreviate_call(substitute(expr))
  started <- .Call(C_clock_seconds)
  gpu_eval(expr)
  elapsed <- .Call(C_clock_seconds) - started
  on.exit()
  events <- finish()
  events <- events[seq_len(nrow(events)) > earlier, ]
  row.names(events) <- NULL
  events$start <- events$start - started
  structure(events, elapsed = elapsed, class = c("gpu_profile", "data.frame"))
}

# Called by the engine before it does anything, while a profile runs.
note_cause <- function() .Call(C_set_cause, c(running_call(), running_function(), ""))

# Called by with_gpu() after R has spent time on a call.
note_host_cause <- function(call, reason) {
  head <- if (is.call(call)) call[[1L]]
  is_internal <- identical(head, quote(.Internal))
  callee <- if (grepl("^(no large|too little)", reason) && !is_internal) bare_name(head)
  if (reason == "declined") {
    reason <- state$declined
  } else if (reason == "no method on the device") {
    operation <- deparse1(without_data(if (is_internal) call[[2L]][[1L]] else head))
    reason <- paste0(state$declined %or% reason, ": `", operation, "`")
  }
  state$declined <- NULL
  .Call(C_set_cause, c(running_call(), running_function(callee), reason))
}

bare_name <- function(head) {
  head <- if (is_call_to(head, "::") || is_call_to(head, ":::")) head[[3L]] else head
  if (is.name(head)) as.character(head)
}

# Functions that only run the code that they are given.
plumbing_functions <- c(
  "eval", "evalq", "do.call", "FUN", "lapply", "sapply", "vapply", "mapply", "try", "tryCatch",
  "tryCatchList", "tryCatchOne", "doTryCatch", "withCallingHandlers", "withVisible",
  "suppressWarnings", "suppressMessages"
)

# Whether the name by which `caller` calls `f` would help the user to find it. That of a variable
# which holds a package's function would not.
is_telling <- function(name, f, caller) {
  is_alias <- isNamespace(environment(f)) && !isNamespace(caller) &&
    exists(name, caller, inherits = FALSE)
  !is_alias && !name %in% plumbing_functions
}

# The innermost function that has a name and is not ours, with its package. `callee` names one that
# has just returned to it.
running_function <- function(callee = NULL) {
  label <- function(name, f) {
    home <- topenv(environment(f) %or% baseenv())
    paste0(if (is_package_code(home)) paste0(environmentName(home), "::"), name)
  }
  parents <- sys.parents()
  is_ours <- function(k) code_author(topenv(sys.frame(k))) == 3L
  for (k in rev(seq_along(parents))) {
    if (is_ours(k) || is_ours(parents[[k]])) {
      next
    }
    called <- if (!is.null(callee)) get0(callee, sys.frame(k), "function")
    if (!is.null(called) && is_telling(callee, called, sys.frame(k))) {
      return(label(callee, called))
    }
    name <- bare_name(sys.call(k)[[1L]])
    if (!is.null(name) && is_telling(name, sys.function(k), sys.frame(parents[[k]]))) {
      return(label(name, sys.function(k)))
    }
  }
  callee %or% "top-level code"
}

# R puts values in place of the arguments of some calls. Showing an array would download it.
without_data <- function(code) {
  if (missing(code)) {
    quote(expr = ) # nolint
  } else if (is.call(code)) {
    # The call of an assignment holds a promise, which must not be forced.
    promised <- vapply(seq_along(code), function(k) typeof(code[[k]]) == "promise", NA)
    code[promised] <- list(quote(value))
    as.call(lapply(code, without_data))
  } else if (is.object(code) || (typeof(code) != "pairlist" && length(code) > 1L)) {
    as.name(class(code)[[1L]])
  } else {
    code
  }
}

abbreviate_call <- function(call) {
  call <- without_data(call)
  if (is.call(call) && is.name(call[[1L]])) {
    call[[1L]] <- as.name(sub("[.]gpu(Array|Buffer)$", "", as.character(call[[1L]])))
  }
  lines <- deparse(call, width.cutoff = 200L, nlines = 2L)
  text <- paste(trimws(lines), collapse = " ")
  if (nchar(text) > 80L) paste0(substr(text, 1L, 77L), "...") else text
}

# A frame is the user's if no package owns it, or if it is within the scope being profiled.
is_users_frame <- function(frame) {
  home <- topenv(frame)
  while (!identical(frame, home) && !identical(frame, emptyenv())) {
    if (identical(frame, state$profiled_scope)) {
      return(TRUE)
    }
    frame <- parent.env(frame)
  }
  !isNamespace(home)
}

# The innermost call that the user's code made into a package.
running_call <- function() {
  frames <- sys.frames()
  parents <- sys.parents()
  for (k in rev(seq_along(frames))) {
    code <- sys.function(k)
    from_user <- parents[[k]] == 0L || is_users_frame(frames[[parents[[k]]]])
    if (from_user && !is_users_frame(frames[[k]])) {
      if (identical(code, gpu_profile)) {
        return(state$profiled_call)
      }
      call <- sys.call(k)
      generic <- get0(".Generic", frames[[k]], inherits = FALSE)
      if (is.character(generic) && is.name(call[[1L]])) {
        call[[1L]] <- as.name(generic)
      }
      return(abbreviate_call(call))
    }
  }
  "top-level code"
}

# Runs R's own loop, which a profile then shows with the reason.
with_host_cause <- function(reason, code) {
  if (is.null(reason) || !.Call(C_is_profiling)) {
    return(code)
  }
  start <- .Call(C_start_host_work)
  on.exit(.Call(C_log_host_work, start, c(running_call(), running_function(), reason)))
  code
}

# `if` within a map. Where it can do no harm, both branches are recorded and each slice picks its
# own, so that a loop with a branch in each round is still one path.

# Those that can neither fail on some values, nor change a length by them.
harmless_functions <- c("{", "<-", "=", "if", "c", "sum", "mean", "min", "max", "%*%", "[<-")

# The value of an `if` in a list, or NULL if only the branch that is taken is to be followed.
both_branches <- function(code, condition, frame, is_statement) {
  branches <- c(as.list(code)[-(1:2)], list(NULL))[1:2]
  usable <- isTRUE(state$is_map) && is.logical(condition) && length(condition) == 1L &&
    all(vapply(branches, is_safe_branch, NA, frame)) && !anyNA(condition)
  scopes <- list(new.env(parent = frame), new.env(parent = frame))
  abandon <- function(condition) if (is_time_limit(condition)) stop(condition)
  values <- if (usable) {
    tryCatch(warning = abandon, error = abandon, lapply(1:2, function(k) {
      branch <- if (is_statement) call("{", branches[[k]], NULL) else branches[[k]]
      .Call(C_follow_code, branch, scopes[[k]])
    }))
  }
  if (is.null(values)) {
    return(NULL)
  }
  assigned <- union(names(scopes[[1L]]), names(scopes[[2L]]))
  pairs <- lapply(assigned, function(name) {
    # A variable that only one branch knows is its own temporary.
    known <- Filter(function(scope) exists(name, scope), scopes)
    rep_len(lapply(known, function(scope) get(name, scope)), 2L)
  })
  merged <- lapply(c(pairs, if (!is_statement) list(values)), merged_branches, condition)
  if (all(lengths(merged) > 0L)) {
    list2env(`names<-`(merged[seq_along(assigned)], assigned), frame)
    list(if (!is_statement) merged[[length(merged)]])
  }
}

is_safe_branch <- function(code, frame) {
  if (!is.call(code)) {
    return(!is.name(code) || !nzchar(code) || is_settled(code, frame))
  }
  name <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
  is_listed <- name %in% harmless_functions ||
    (nzchar(name) && isTRUE(function_table[[name]]$lazy) && !name %in% names(functionals))
  is_listed && !is.null(function_name(get0(name, frame, mode = "function"), name)) &&
    all(vapply(as.list(code)[-1L], is_safe_branch, NA, frame))
}

# Whether reading a variable now gives what it would later. A promise is evaluated only once, and
# the variables that a default reads may change before R would do that.
is_settled <- function(symbol, scope) {
  found <- .Call(C_peek_variable, symbol, scope, FALSE)
  if (length(found) < 2L) {
    return(TRUE)
  }
  reads_frame <- identical(found[[2L]], scope) && length(all.vars(found[[1L]])) > 0L
  !reads_frame && is_safe_branch(found[[1L]], found[[2L]])
}

# It is NULL unless both are numbers of one type and shape.
merged_branches <- function(pair, condition) {
  form <- function(x) list(type_of(x), length(x), plain_attributes(x))
  if (all_operands(pair) && identical(form(pair[[1L]]), form(pair[[2L]]))) {
    test <- recycle(condition, length(pair[[1L]]))
    .Call(C_select_where, test, pair[[1L]], pair[[2L]], plain_attributes(pair[[1L]]))
  }
}

# What the scope runs on the tape in place of code that would take recorded values off it.

# The scope does not enter cuarray's own functions, so a mask stands in for such a one.
stand_in_for <- function(f, name) {
  name <- as.character(name)
  row <- function_table[[name]]
  if (name != "vapply" && !(isTRUE(row$is_mask) && identical(f, topenv()[[name]]))) {
    return(f)
  }
  if (is.null(state$stand_ins[[name]])) {
    made <- if (is.null(row)) recorded_vapply() else with_guard(home_function(name), row)
    state$stand_ins[[name]] <- made
  }
  state$stand_ins[[name]]
}

# R's own loop would read the sequence on the host.
loop_over_positions <- function(loop, sequence) {
  variable <- loop[[2L]]
  element <- call("<-", variable, call("[[", sequence, variable))
  call("for", variable, seq_along(sequence), call("{", element, loop[[4L]]))
}

# What is to take recorded values by `[<-` or `[[<-`, where the scope has no row for it as it is.
assignable <- function(x, bracket) {
  x <- if (is.null(x) && identical(bracket, quote(`[`))) logical() else x
  if (is_operand(x) && (length(x) == 0L || identical(bracket, quote(`[[`)))) as_gpu(x) else x
}

# vapply() would read each value on the host, so it is shown blanks. This is followed as R's code.
recorded_vapply <- function() {
  filled <- function(model, values) {
    if (is_operand(model) && any(vapply(values, is_array, NA))) {
      cast(do.call(c, lapply(unname(values), reshaped)), typeof(model), attributes(model))
    }
  }
  parts <- list(blank = blank_like, filled = filled, checked = base::vapply)
  eval(envir = parts, enclos = baseenv(), quote(
    function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) { # nolint: object_name_linter.
      values <- lapply(X, match.fun(FUN), ...)
      names(values) <- if (is.character(X) && is.null(names(X))) X else names(values)
      result <- filled(checked(values, blank, blank(FUN.VALUE), USE.NAMES = USE.NAMES), values)
      if (is.null(result)) checked(values, identity, FUN.VALUE, USE.NAMES = USE.NAMES) else result
    }
  ))
}

scope_unlist <- function(x, recursive = TRUE, use.names = TRUE) {
  leaves <- leaves_of(x)
  keeps_lists <- !recursive && any(vapply(x, is.list, NA))
  if (keeps_lists || !all_operands(Filter(Negate(is.null), leaves))) {
    stop_cuarray("argument", "the list holds more than numbers")
  }
  values <- do.call(c, lapply(leaves[lengths(leaves) > 0L], reshaped))
  `names<-`(values, if (use.names) flat_names(x))
}

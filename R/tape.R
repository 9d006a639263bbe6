# Recording a function's run on the engine's tape (src/core/tape/), and replaying it.

is_recorded <- function(x) .Call(C_is_recorded, x)

# Evaluates `code` with a section of the tape open. A "round" begins after so many `draws`.
with_section <- function(purpose, code, most_steps = Inf, draws = 0) {
  settings <- c("escape", "is_operating", "is_map", "gives_up", "home", "run_frame")
  outer <- mget(settings, state, ifnotfound = list(NULL))
  if (purpose == "round") {
    .Call(C_open_round, draws)
  } else {
    .Call(C_open_section, match(purpose, c("gradient", "replay", "map")) - 1L, most_steps)
    state$is_map <- purpose == "map"
  }
  on.exit({
    .Call(C_close_section)
    # What spoilt this section may have spoilt the one around it.
    if (purpose != "round") {
      outer["escape"] <- list(if (.Call(C_is_recording)) outer$escape %or% state$escape)
    }
    list2env(outer, state)
  })
  state$escape <- state$is_operating <- NULL
  state$gives_up <- purpose != "gradient"
  code
}

# The engine calls this when it spoils a section. A run that R can repeat then ends at once.
note_escape <- function(is_too_long) {
  state$escape <- state$escape %or% if (!is_too_long) escaping_call()
  if (state$gives_up && .Call(C_is_spoilt)) {
    signalCondition(structure(list(), class = c("cuarray_spoilt", "condition")))
  }
}

# The innermost call out of the recorded function's own code. A primitive's leaves no trace.
escaping_call <- function() {
  parents <- sys.parents()
  is_own <- c(FALSE, vapply(sys.frames(), function(frame) identical(topenv(frame), state$home), NA))
  leaving <- which(is_own[parents + 1L] & !is_own[-1L] & seq_along(parents) > state$run_frame)
  if (length(leaving) > 0L) {
    paste0("`", abbreviate_call(sys.call(max(leaving))), "`")
  } else {
    "the function itself"
  }
}

# f's value, in the scope of with_gpu(), which sees such code as c(1, theta).
call_followed <- function(f, arguments) {
  given <- names(arguments) %or% character(length(arguments))
  variables <- make.unique(c("f", ifelse(nzchar(given), given, "x")))
  scope <- list2env(`names<-`(c(f, arguments), variables), parent = globalenv())
  call <- `names<-`(lapply(variables, as.name), c("", given))
  state$home <- topenv(environment(f) %or% baseenv())
  state$run_frame <- sys.nframe()
  outer <- enter_scope(check_min_size())
  on.exit(leave_scope(outer))
  .Call(C_follow_code, as.call(call), scope)
}

# The parts of nested lists that are not lists, in order.
leaves_of <- function(x) {
  if (!is.list(x)) {
    return(list(x))
  }
  do.call(c, c(list(list()), lapply(unname(unclass(x)), leaves_of)))
}

with_leaves <- function(x, leaves) {
  if (!is.list(x)) {
    return(leaves[[1L]])
  }
  used <- 0L
  fill <- function(x) {
    if (!is.list(x)) {
      return(leaves[[used <<- used + 1L]])
    }
    `attributes<-`(lapply(unclass(x), fill), attributes(x))
  }
  fill(x)
}

# The names that unlist() would give, which base R shows on blanks.
flat_names <- function(x) names(unlist(with_leaves(x, lapply(leaves_of(x), blank_like))))

# A plain value with an array's type and attributes.
blank_like <- function(x) {
  if (is_array(x)) `attributes<-`(vector(typeof(x), length(x)), plain_attributes(x)) else x
}

# A function with f's arguments, which hands those that it is given to `run`.
with_arguments_of <- function(f, run) {
  parameters <- formals(args(f))
  named <- setdiff(names(parameters), "...")
  home <- list2env(parent = topenv(), list(
    .run = run, .wrapped = f, .given = function() arguments_given(parent.frame(), named)
  ))
  # Most calls give every argument, and those are quicker to list than to look for.
  symbols <- sapply(named, as.name, simplify = FALSE)
  lacks_any <- Reduce(function(test, x) call("||", test, call("missing", x)), symbols, FALSE)
  all <- as.call(c(quote(list), symbols, if ("..." %in% names(parameters)) quote(...)))
  as.function(c(parameters, bquote(.run(if (.(lacks_any)) .given() else .(all)))), home)
}

wrapped_function <- function(f) {
  if (identical(topenv(environment(f) %or% baseenv()), topenv())) environment(f)$.wrapped
}

check_function <- function(f, name) {
  if (!is.function(f) || is.null(args(f))) {
    stop_cuarray("argument", "'", name, "' must be a function, not ", describe_value(f))
  }
  f
}

# The records of one function: one for each shape of its inputs, and each way through its branches.
new_records <- function() list2env(list(paths = list(), watched = list()), parent = emptyenv())

most_paths <- 8L

# A digest of the `values` that are no inputs, and of the variables that the function reads.
context_key <- function(records, values) {
  .Call(C_replay_key, list(), values, records$watched, FALSE)
}

shape_key <- function(inputs) .Call(C_replay_key, inputs, NULL, list(), FALSE)

# Starts afresh if anything but the inputs has changed. `fixed` values are known not to.
refresh_records <- function(records, f, values, fixed = NULL) {
  if (!identical(context_key(records, values), records$key)) {
    found <- dependencies_of(list(f, values, fixed))
    list2env(found[c("watched", "kept", "reason")], records)
    records$paths <- list()
    records$key <- context_key(records, values)
  }
}

# The path that holds for these inputs, with its `outputs`, of which some may go `to_host`; or NULL.
replayed_path <- function(records, inputs, to_host = logical()) {
  shape <- shape_key(inputs)
  for (k in seq_along(records$paths)) {
    path <- records$paths[[k]]
    path$outputs <- if (path$shape == shape) {
      .Call(C_run_replay, path$replay, inputs, 0, path$attributes, to_host, NULL)
    }
    if (!is.null(path$outputs)) {
      if (k > 1L) {
        records$paths <- c(records$paths[k], records$paths[-k])
      }
      return(path)
    }
  }
}

# Keeps the open section as the way from `inputs` to `outputs`.
add_path <- function(records, inputs, outputs, ...) {
  path <- list(
    shape = shape_key(inputs), replay = .Call(C_new_replay, outputs, FALSE),
    attributes = lapply(outputs, plain_attributes), ...
  )
  records$paths <- c(list(path), utils::head(records$paths, most_paths - 1L))
}

# The records of the last few maps, for when the same function is mapped again.
#
# A record is kept only if it held for every slice, and is used only if it does so again. A new
# recording would then have been the same one, so no result depends on what was mapped before.

most_map_records <- 4L
# So many take 100 MB on the host.
most_steps_of_kept_record <- 3e5
# For a record's constants, and again for the data that its function read.
most_bytes_of_kept_record <- 2^24

# All that a record depends on, with its digest; or NULL if that is too much to keep. The variables
# that are read are among the values, so an environment counts only for which others it is.
map_context <- function(uses, case) {
  bytes <- 0
  scopes <- list()
  stripped <- function(x) {
    if (is.environment(x)) {
      scopes <<- c(scopes, x)
      Position(function(scope) identical(scope, x), scopes)
    } else if (typeof(x) == "closure" && !isNamespace(environment(x))) {
      # What a wrapper does with its function is in variables that nothing watches.
      bytes <<- bytes + if (is.null(wrapped_function(x))) 0 else Inf
      list(as.list(formals(x)), body(x), stripped(environment(x)))
    } else if (is.list(x)) {
      list(attributes(x), lapply(unclass(x), stripped))
    } else {
      bytes <<- bytes + if (isS4(x)) Inf else 8 * length(x)
      x
    }
  }
  values <- list(stripped(uses$kept), case, check_min_size())
  if (bytes <= most_bytes_of_kept_record && !.Call(C_is_recording)) {
    list(values = values, key = .Call(C_replay_key, list(), values, list()))
  }
}

remembered_map <- function(context, count, slices) {
  path <- if (length(state$map_records) > 0L && !is.null(context)) state$map_records[[context$key]]
  found <- if (!is.null(path)) mapped_path(path, seq_len(count), slices)
  if (isTRUE(found$holds)) c(path[c("form", "size")], found["values"])
}

remember_map <- function(context, path) {
  is_worth_keeping <- !is.null(path) && path$bytes <= most_bytes_of_kept_record &&
    path$steps <= most_steps_of_kept_record && !is.null(context)
  if (is_worth_keeping) {
    # The digest has the addresses of some of the values, which must therefore stay alive.
    path[c("value", "context")] <- list(NULL, context)
    others <- state$map_records[names(state$map_records) != context$key]
    newest <- `names<-`(list(path), context$key)
    state$map_records <- c(newest, utils::head(others, most_map_records - 1L))
  }
}

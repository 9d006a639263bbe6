# What was learnt of the last few functions that were mapped, for when one is mapped again.
#
# A record is kept only if it held for every slice, and is used only if it does so again. A new
# recording would then have been the same one, so no result depends on what was mapped before.

most_verdicts <- 8L
most_map_records <- 4L
# So many take 100 MB on the host.
most_steps_of_kept_record <- 3e5
most_bytes_of_kept_record <- 2^24

# As dependencies_of(), but quick for code that it has seen with the same values. Those then have
# a `key`, which holds for as long as the `anchors` are kept.
purity_of <- function(values, also = character(), promises = "judge") {
  case <- list(values, also, promises)
  key_with <- function(watched) .Call(C_replay_key, list(), case, watched, TRUE)
  start <- key_with(list())
  for (verdict in state$verdicts) {
    if (verdict$start == start) {
      # The key has the values of the arguments that the inspection forced.
      reason <- if (!is.null(verdict$forced)) {
        impurity_of(lapply(verdict$forced, outside_value, environment(values)))
      }
      if (!is.null(reason)) {
        return(list(reason = reason))
      }
      if (key_with(verdict$watched) == verdict$key) {
        return(verdict)
      }
    }
  }
  found <- dependencies_of(values, also, promises)
  known <- if (is.null(found$reason)) .Call(C_relative_key, case, found$watched)
  verdict <- c(found[c("reason", "called", "strings", "longest", "forced")], known, start = start)
  if (!is.null(known)) {
    state$verdicts <- with_newest(state$verdicts, known$key, verdict, most_verdicts)
  }
  verdict
}

with_newest <- function(entries, key, entry, most) {
  c(`names<-`(list(entry), key), utils::head(entries[names(entries) != key], most - 1L))
}

# All that a record depends on, with its digest; or NULL if the record cannot be kept.
map_context <- function(uses, case) {
  if (!is.null(uses$key) && !.Call(C_is_recording)) {
    values <- list(uses$key, case, check_min_size(), isTRUE(state$is_plain))
    list(
      values = values, anchors = uses$anchors,
      key = .Call(C_replay_key, list(), values, list(), FALSE)
    )
  }
}

remembered_map <- function(context, count, slices) {
  path <- if (!is.null(context)) state$map_records[[context$key]]
  found <- if (!is.null(path)) mapped_path(path, seq_len(count), slices)
  if (isTRUE(found$holds)) c(path[c("form", "size")], found["values"])
}

remember_map <- function(context, path) {
  is_worth_keeping <- !is.null(path) && path$bytes <= most_bytes_of_kept_record &&
    path$steps <= most_steps_of_kept_record && !is.null(context)
  if (is_worth_keeping) {
    # The digest has the addresses of some of the values, which must therefore stay alive.
    path[c("value", "context")] <- list(NULL, context)
    state$map_records <- with_newest(state$map_records, context$key, path, most_map_records)
  }
}

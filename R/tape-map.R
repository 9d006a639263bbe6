# Runs a pure function on many slices at once. It is recorded on one slice, and the record is
# replayed with one more axis. The slices that took another branch are then done in the same way.

# The most memory that the slices in one piece may keep alive.
piece_bytes <- 2^31

# Recording takes about as long as R does for this many slices; and for this many if its steps are
# on single numbers, as those of a long run are likely to be.
slices_per_path <- 20
slices_per_long_path <- 300
steps_of_long_path <- 5000

# `slices(ids)` gives the inputs of some slices, a row for each, and `run(x)` calls the function on
# one, which it is given with the attributes `form`. The result has the `values`, a row for each
# slice, and the attributes of one, `form`. Or else it has the `reason` why R must do the work, and
# perhaps the first slice that `failed`. `uses` is what purity_of() found in the function, and
# `case` has the type and length of a slice.
map_slices <- function(count, slices, run, uses, case, form = NULL, needs_labels = TRUE) {
  context <- map_context(uses, list(case, form, count < slices_per_long_path))
  found <- remembered_map(context, count, slices)
  if (is.null(found)) {
    found <- recorded_map(count, slices, run, form, needs_labels)
    remember_map(context, found$only_path)
  }
  found
}

recorded_map <- function(count, slices, run, form, needs_labels) {
  left <- seq_len(count)
  all <- NULL
  paths <- 0
  while (length(left) > 0L) {
    done <- count - length(left)
    is_hopeless <- (paths == 2 && done == 2 && count > 100) ||
      (paths >= most_paths && done < slices_per_path * paths)
    paths <- paths + 1
    if (is_hopeless) {
      return(list(reason = "its slices take too many different branches"))
    }
    most_steps <- if (count < slices_per_long_path * paths) steps_of_long_path else Inf
    record <- function(input) recorded_slice(input, run, most_steps)
    path <- slice_path(slices(left[[1L]]), record, form, needs_labels)
    if (is.null(path$replay)) {
      failed <- if (!is.null(path$error)) left[[1L]]
      return(list(reason = path$reason %or% "it fails on arrays", failed = failed))
    }
    if (!is.null(all) && !identical(path[c("form", "size")], all[c("form", "size")])) {
      return(list(reason = "its results differ in length or in names"))
    }
    found <- mapped_path(path, left, slices)
    if (is.null(found)) {
      return(list(reason = "one of its steps cannot be done for all slices at once"))
    }
    all <- c(path[c("form", "size")], list(values = with_rows(all$values, left, found)))
    all$only_path <- if (paths == 1 && found$holds) path
    left <- found$left
  }
  all
}

with_rows <- function(values, ids, found) {
  if (is.null(values)) {
    return(found$values)
  }
  # Rows that are not yet right are replaced by a later path's.
  values[ids, ] <- found$values
  gpu_eval(values)
}

# Labels are on the host, so a record holds only for the same ones. They are left out where neither
# the code nor its result has any use for them.
slice_path <- function(input, record, form, needs_labels) {
  path <- record(reshaped(input, form))
  labels <- c("names", "dimnames")
  if (!needs_labels && any(labels %in% names(form)) && all(lengths(path$form[labels]) == 0L)) {
    path <- record(reshaped(input, form[!names(form) %in% labels]))
  }
  path
}

recorded_slice <- function(input, run, most_steps) {
  with_section("map", most_steps = most_steps, {
    outcome <- pure_outcome(run(.Call(C_tape_input, input)))
    value <- outcome$value
    if (!"value" %in% names(outcome)) {
      outcome
    } else if (!is_operand(value) || length(value) == 0L) {
      list(reason = "its result is not a vector of numbers")
    } else {
      replay <- .Call(C_new_replay, list(value), most_steps == Inf)
      sizes <- .Call(C_replay_sizes, replay)
      list(
        replay = replay, value = reshaped(value), size = length(value),
        form = shape_attributes(value), steps = sizes[[1L]], peak = max(sizes[[2L]], length(input)),
        bytes = sizes[[3L]], draw_key = if (.Call(C_draws_for_slices)) state$draw_key
      )
    }
  })
}

# The `values` of a path for these slices, and the slices `left` that it does not hold for. It holds
# for the first, whatever rounding does to its guards in a replay. It `holds` if no guard failed.
mapped_path <- function(path, ids, slices) {
  room <- min(piece_bytes, memory_limit() / 8) / 8
  size <- max(floor(room / max(path$peak, 1)), 1)
  keys <- if (!is.null(path$draw_key)) list(path$draw_key, state$draw_key)
  pieces <- left <- list()
  for (first in seq.int(1, length(ids), size)) {
    own <- part_of_run(ids, first, min(first + size - 1, length(ids)))
    shapes <- list(list(dim = as_dim(c(length(own), path$size))))
    inputs <- list(slices(own))
    found <- .Call(C_run_replay, path$replay, inputs, length(own), shapes, logical(), keys)
    if (is.null(found)) {
      return(NULL)
    }
    if (!all(found[[2L]])) {
      left <- c(left, list(own[positions_on_host(which(!found[[2L]]))]))
    }
    pieces <- c(pieces, list(eval_async(found[[1L]])))
  }
  values <- if (length(pieces) == 1L) pieces[[1L]] else do.call(rbind, pieces)
  left <- unlist(left)
  if (isTRUE(left[1L] == ids[[1L]]) && !is.null(path$value)) {
    values[1L, ] <- path$value
  }
  list(values = values, left = left[left != ids[[1L]]], holds = length(left) == 0L)
}

# A run stays compact.
part_of_run <- function(ids, first, last) {
  if (ids[[last]] - ids[[first]] == last - first) ids[[first]]:ids[[last]] else ids[first:last]
}

# Raises the error of the slice that failed in a map, if `call` shows that it fails in R too.
raise_slice_error <- function(slice, call) {
  if (!is.null(slice)) {
    withCallingHandlers(suppressWarnings(call(slice)), error = function(error) {
      error$message <- paste0("in slice ", describe_count(slice), ": ", conditionMessage(error))
      general <- c("cuarray_error", "error", "condition")
      class(error) <- c(setdiff(class(error), general), general)
      stop(error)
    })
  }
}

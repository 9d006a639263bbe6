# A long `for` on the tape becomes one step. After R has done a round, the same round is recorded
# again with the loop's variables as inputs, and the engine repeats that record.
#
# The second run starts from the same values, so it takes the first one's branches and forces no new
# promise. Whatever it reads on the host is a guard, which ends the repeats where it fails.

# The tape's `place`, and the `values` of the variables that a loop assigns; or NULL if some are not
# numbers or lists of them.
loop_state <- function(loop, frame) {
  assigned <- setdiff(assigned_in(loop[[4L]]), as.character(loop[[2L]]))
  present <- Filter(function(name) exists(name, frame, inherits = FALSE), assigned)
  found <- lapply(present, function(name) .Call(C_peek_variable, as.name(name), frame, FALSE))
  values <- `names<-`(lapply(found, `[[`, 1L), present)
  if (all(lengths(found) == 1L) && has_bare_parts(values)) {
    list(values = values, place = .Call(C_tape_place))
  }
}

# With those of which it replaces a part.
assigned_in <- function(code) {
  owner <- function(target) if (is.call(target)) owner(target[[2L]]) else as.character(target)
  calls <- Filter(function(call) is_call_to(call, c("<-", "=", "for")), own_calls(code))
  unique(vapply(calls, function(call) owner(call[[2L]]), ""))
}

is_carried <- function(x) is_operand(x) && length(x) > 0L

# All that must be the same in each round.
loop_form <- function(values) {
  form <- function(x) if (is_carried(x)) list(type_of(x), length(x), plain_attributes(x)) else x
  with_leaves(values, lapply(leaves_of(values), form))
}

# Does the rounds after round `done`, which began with `before`, and gives how many those were. The
# last is left to R.
rolled_rounds <- function(loop, frame, before, sequence, done) {
  after <- loop_state(loop, frame)
  leaves <- leaves_of(after$values)
  carried <- vapply(leaves, is_carried, NA)
  is_alike <- any(carried) && is_operand(sequence) && after$place[[1L]] > before$place[[1L]] &&
    !.Call(C_any_exact_integers, leaves) &&
    identical(loop_form(before$values), loop_form(after$values))
  if (!is_alike) {
    return(0)
  }
  variable <- as.character(loop[[2L]])
  variables <- c(after$values, mget(variable, frame))
  on.exit({
    made <- setdiff(assigned_in(loop[[4L]]), names(variables))
    rm(list = intersect(made, names(frame)), envir = frame)
    list2env(variables, frame)
  })
  position <- if (length(sequence) > .Machine$integer.max) done else as.integer(done)
  round <- recorded_round(loop, frame, before, carried, sequence, position)
  if (is.null(round)) {
    return(0)
  }
  found <- .Call(C_roll_loop, round, c(leaves[carried], position + 1L), length(sequence) - done - 1)
  if (found[[1L]] > 0) {
    leaves[carried] <- found[[2L]]
    variables[names(after$values)] <- with_leaves(after$values, leaves)
  }
  found[[1L]]
}

# The engine's record of the round at `position`, or NULL.
recorded_round <- function(loop, frame, before, carried, sequence, position) {
  draws <- before$place[[2L]]
  with_section("round", draws = draws, {
    leaves <- leaves_of(before$values)
    leaves[carried] <- lapply(leaves[carried], function(x) .Call(C_tape_input, x))
    list2env(with_leaves(before$values, leaves), frame)
    position <- .Call(C_tape_input, position)
    element <- call("<-", loop[[2L]], sequence_at(sequence, position))
    # The body may say `next`.
    once <- call("for", loop[[2L]], 1L, call("{", element, loop[[4L]]))
    outcome <- pure_outcome(.Call(C_follow_code, once, frame))
    values <- if ("value" %in% names(outcome)) loop_state(loop, frame)$values
    if (!is.null(values) && identical(loop_form(values), loop_form(before$values))) {
      .Call(C_new_loop, c(leaves_of(values)[carried], list(position + 1L)), draws)
    }
  })
}

sequence_at <- function(sequence, position) {
  sequence <- unname(as.vector(sequence))
  ends <- as.double(sequence[c(1L, length(sequence))])
  is_run <- is.integer(sequence) && is.integer(position) &&
    isFALSE(is.unsorted(sequence, strictly = TRUE)) && diff(ends) == length(sequence) - 1
  if (is_run) position - 1L + sequence[[1L]] else gather(as_gpu(sequence), position)
}

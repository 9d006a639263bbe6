#' Replay a function without R between its steps
#'
#' `gpu_jit(f)` gives a function that records `f`'s work on the GPU at its first call, and after
#' that replays the record. That pays where `f` has many small steps and is called many times.
#'
#' It gives `f`'s answer whatever changes. It records again for arguments of another shape, for a
#' branch that goes another way, and when a variable or a function that `f` reads has changed. A
#' single whole number is taken for a size or a count, so each new value is recorded too.
#'
#' A `for` loop of more than 62 rounds is recorded only once, unless it changes shapes, or
#' subscripts or branches by a value that changes. So even the first call of such a loop is quick.
#'
#' A long run of arithmetic, sums and products that does not branch on values is planned once
#' it has been repeated. That keeps up to 128 MB on the device, until [gpu_trim()] or a want of
#' memory frees it. The same holds for a gradient or a map.
#'
#' @section Pure functions:
#' Only a pure function is replayed: one that computes with numbers, vectors, matrices and lists,
#' and has no effect but its value. It may call R's functions for those, and other pure functions.
#' One that prints, draws random numbers, uses `<<-`, environments or `tryCatch()`, or calls a
#' package's compiled code simply runs each time, and [gpu_profile()] says why.
#'
#' @param f A function.
#' @return A function with `f`'s arguments. Its results are plain if all its arguments are.
#' @seealso [gpu_gradient()] and [gpu_sapply()], which replay without being asked.
#' @examples
#' step <- gpu_jit(function(theta, x, y) {
#'   for (round in 1:20) theta <- theta - drop(crossprod(x, plogis(x %*% theta) - y)) / nrow(x)
#'   theta
#' })
#' x <- as_gpu(scale(mtcars[c("wt", "hp")]))
#' theta <- c(0, 0)
#' for (call in 1:3) theta <- step(theta, x, mtcars$am)
#' theta
#' @export
gpu_jit <- function(f) {
  records <- new_records()
  with_arguments_of(check_function(f, "f"), function(arguments) {
    outcome <- if (!.Call(C_is_recording)) replayed_call(f, arguments, records)
    if (is.null(outcome)) {
      with_host_cause(records$reason, call_with(f, arguments))
    } else {
      outcome[[1L]]
    }
  })
}

is_replay_input <- function(x) {
  is_operand(x) && (is_array(x) || length(x) > 1L || (is.double(x) && isTRUE(x != trunc(x))))
}

# f's value in a list, or NULL if R is to run it.
replayed_call <- function(f, arguments, records) {
  leaves <- leaves_of(arguments)
  # Each step on 64-bit integers is checked on the host.
  if (.Call(C_any_exact_integers, leaves)) {
    return(NULL)
  }
  is_input <- vapply(leaves, is_replay_input, NA)
  inputs <- leaves[is_input]
  refresh_records(records, f, with_leaves(arguments, replace(leaves, is_input, list(NULL))))
  if (!is.null(records$reason)) {
    return(NULL)
  }
  path <- replayed_path(records, inputs) %or% recorded_path(records, inputs, function(own) {
    call_followed(f, with_leaves(arguments, replace(leaves, is_input, own)))
  })
  if (!is.null(path)) {
    # A single number is R's own, as it is after sum().
    is_plain <- !any(vapply(inputs, is_array, NA))
    finish <- function(x) if (is_plain || (length(x) == 1L && is.null(dim(x)))) as_host(x) else x
    leaves <- replace(leaves_of(path$form), path$is_output, path$outputs)
    list(with_leaves(path$form, lapply(leaves, finish)))
  }
}

# An error is left to R's own run, which raises it in its own words.
recorded_path <- function(records, inputs, run) {
  shape <- shape_key(inputs)
  if (sum(vapply(records$paths, function(path) path$shape == shape, NA)) == most_paths) {
    records$reason <- "its branches change too often"
    return(NULL)
  }
  with_section("replay", {
    outcome <- pure_outcome(run(lapply(inputs, function(x) .Call(C_tape_input, x))))
    leaves <- leaves_of(outcome$value)
    records$reason <- outcome$reason %or% if (!has_bare_parts(outcome$value)) {
      "its result is not made of vectors and lists"
    }
    if (is.null(records$reason) && is.null(outcome$error)) {
      is_output <- vapply(leaves, is_recorded, NA)
      form <- with_leaves(outcome$value, replace(leaves, is_output, list(NULL)))
      add_path(records, inputs, leaves[is_output], form = form, is_output = is_output)
      c(records$paths[[1L]], list(outputs = leaves[is_output]))
    }
  })
}

# The `value` of pure code that is being recorded, or its `error`, or the `reason` why the record is
# of no use.
pure_outcome <- function(code) {
  seed <- random_state()
  heard <- function(condition) list(reason = "it gives a warning or a message")
  failed <- function(error) if (is_time_limit(error)) stop(error) else list(error = error)
  outcome <- tryCatch(
    list(value = code), cuarray_spoilt = identity, warning = heard, message = heard, error = failed
  )
  if (!identical(seed, random_state())) {
    restore_random_state(seed)
    list(reason = "it draws from R's own generator")
  } else if (.Call(C_is_spoilt)) {
    leaving <- if (!is.null(state$escape)) paste("its values leave the GPU in", state$escape)
    list(reason = leaving %or% "it has too many steps to be worth recording")
  } else {
    outcome
  }
}

# Whether all that is recorded in x lies in the leaves of its lists, as arrays with no other class.
has_bare_parts <- function(x) {
  own <- if (is.list(x)) all(vapply(unclass(x), has_bare_parts, NA)) else is.null(x) || is.atomic(x)
  own && !(is_recorded(x) && !is_operand(x)) && !holds_arrays(attributes(x))
}

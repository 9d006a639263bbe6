# `if`, `ifelse` and `switch` in a kernel.

# The logical value of a test, with its `place`.
condition_value <- function(at, test) {
  at$code <- test
  stores <- at$job$stores
  value <- translate(at, test)
  value <- converted_value(at, value, "logical")
  if (at$job$stores != stores) {
    value$bounded <- NULL
  }
  c(value, list(place = at))
}

# NA is looked for only once the test has failed, which keeps it out of a loop's usual path.
refuse_missing_condition <- function(condition) {
  emit_failure(
    condition$place, "missing value where TRUE/FALSE needed", paste0(condition$code, ".value != 0")
  )
}

# A choice is a run of `if` and `else if`. It is written a branch at a time, because a long one
# nests deeper than R's stack would follow it.
new_choice <- function(at) {
  list(result = if (at$used) frame_variable(at), ends = dead_flow, branches = 0L)
}

# What is written after this runs only if the C++ `test` fails.
with_branch <- function(at, choice, test, code, bounded = NULL) {
  before <- at$job$flow
  emit(at, "if (", test, ") {")
  note_bounded(at, bounded)
  value <- translate(at, code, at$used)
  choice <- with_outcome(at, choice, value)
  choice$branches <- choice$branches + 1L
  set_flow(at, before)
  emit(at, "} else {")
  choice
}

with_outcome <- function(at, choice, value) {
  if (at$used) {
    store_value(at, choice$result, value)
  }
  choice$ends <- joined_flow(choice$ends, at$job$flow)
  choice
}

# `otherwise` is the code for when no test holds.
choice_value <- function(at, choice, otherwise) {
  value <- translate(at, otherwise, at$used)
  if (choice$branches == 0L) {
    return(value)
  }
  set_flow(at, with_outcome(at, choice, value)$ends)
  emit(at, strrep("}", choice$branches))
  if (!at$used) {
    return(null_value)
  }
  value <- loaded_value(at, choice$result)
  forget_variables(at, list(choice$result))
  value
}

if_form <- function(.at, test, yes, no = NULL) {
  choice <- new_choice(.at)
  repeat {
    condition <- condition_value(.at, test)
    # A branch for an argument that is not there would be refused, or change the types.
    if (isTRUE(condition$constant)) {
      return(choice_value(.at, choice, yes))
    }
    if (!isFALSE(condition$constant)) {
      choice <- with_branch(.at, choice, truth_code(condition), yes, condition$bounded)
      refuse_missing_condition(condition)
    }
    if (!calls_base(.at, no, "if")) {
      return(choice_value(.at, choice, no))
    }
    test <- no[[2L]]
    yes <- no[[3L]]
    no <- if (length(no) == 4L) no[[4L]]
  }
}

ifelse_form <- function(.at, test, yes, no) {
  .at$used <- TRUE
  test <- translate(.at, test)
  test <- converted_value(.at, test, "logical")
  choice <- with_branch(.at, new_choice(.at), truth_code(test), yes)
  choice <- with_branch(.at, choice, paste0(test$code, ".value == 0"), no)
  number_value(.at, choice_value(.at, choice, NA))
}

switch_form <- function(.at, ...) {
  cases <- as.list(.at$code)[-(1:2)]
  selector <- translate(.at, ..1)
  text <- text_of(.at, selector)
  if (!is.null(text)) {
    # R itself picks the case, with its rules for defaults and for falling through.
    filled <- which(!vapply(cases, is_empty_code, NA))
    picked <- do.call(switch, c(list(text), replace(cases, filled, as.list(filled))))
    return(translate(.at, if (!is.null(picked)) cases[[picked]], .at$used))
  }
  number <- converted_value(.at, selector, "integer")$code
  choice <- new_choice(.at)
  for (k in seq_along(cases)) {
    choice <- with_branch(.at, choice, paste(number, "==", k), cases[[k]])
  }
  choice_value(.at, choice, NULL)
}

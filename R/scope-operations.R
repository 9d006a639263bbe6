# Runs one call of followed code on the device. Each of the three entries gives list(result, size),
# or NULL if the call is too small, or FALSE if the device fails, or its size if R's rounding is
# wanted. R then runs the call, and raises any error or warning in its own words.

primitive_on_device <- function(name, values) {
  operate_on_device(state$scope_rows[[as.character(name)]], as.list(values))
}

# `values` are the arguments of .Call() in one of R's own packages.
routine_on_device <- function(values) {
  routine <- values[[1L]]
  row <- if (inherits(routine, "NativeSymbolInfo")) state$scope_rows[[paste0("C_", routine$name)]]
  if (!is.null(row)) operate_on_device(row, as.list(values)[-1L])
}

closure_on_device <- function(name, frame) {
  row <- state$scope_rows[[as.character(name)]]
  values <- if (!is.null(row$values)) {
    row$values(frame)
  } else {
    # An empty argument in `...` is an error here.
    tryCatch(arguments_given(frame, setdiff(row$arguments, "...")), error = function(error) NULL)
  }
  if (isTRUE(row$takes_frames)) {
    frames <- vapply(values, is_numeric_frame, NA)
    values[frames] <- lapply(values[frames], as.matrix)
  }
  # R's own code may call a method for another class, and is followed instead.
  known <- if (isTRUE(row$takes_dist)) "dist"
  is_foreign <- function(x) is.atomic(x) && !is.factor(x) && !all(foreign_classes(x) %in% known)
  if (length(values) > 0L && !any(vapply(values, is_foreign, NA)) && !is.factor(values[[1L]])) {
    operate_on_device(row, values, frame)
  }
}

is_numeric_frame <- function(x) {
  is_numbers <- function(column) is.numeric(column) && !is.object(column)
  identical(oldClass(x), "data.frame") && all(vapply(x, is_numbers, NA)) &&
    prod(dim(x)) >= state$min_size
}

operate_on_device <- function(row, values, frame = NULL) {
  unknown <- function(condition) 0
  size <- tryCatch(do.call(row$size, values, quote = TRUE), error = unknown, warning = unknown)
  if (!isTRUE(size >= state$min_size) && !(row$is_fit && isTRUE(state$moves_all_fits))) {
    return(NULL)
  }
  if (is_left_for_rounding(row, values, size)) {
    return(declined_for_rounding(size))
  }
  seed <- random_state()
  outer <- state$is_operating
  on.exit(state$is_operating <- outer)
  state$is_operating <- TRUE
  warnings <- list()
  keep_warning <- function(warning) {
    if (!row$is_fit) {
      stop(conditionMessage(warning))
    }
    warnings[[length(warnings) + 1L]] <<- warning
    tryInvokeRestart("muffleWarning")
  }
  outcome <- tryCatch(
    withCallingHandlers(attempt(row, values, frame, size), warning = keep_warning),
    error = identity
  )
  state$is_operating <- outer
  if (inherits(outcome, "error")) {
    declined <- decline(outcome, seed)
    return(if (!isTRUE(row$is_map)) declined)
  }
  if (is.null(outcome)) {
    return(declined_for_rounding(size))
  }
  state$used_device <- TRUE
  note_rounding(outcome[[1L]])
  lapply(warnings, warning)
  outcome
}

attempt <- function(row, values, frame, size) {
  result <- call_scope_method(row, values, frame)
  if (!is.list(result) || !is_redone_for_rounding(row, values, size, result)) list(result, size)
}

declined_for_rounding <- function(size) {
  state$declined <- "rounding would decide the result"
  as.double(size)
}

decline <- function(error, seed) {
  if (is_time_limit(error)) {
    stop(error)
  }
  restore_random_state(seed)
  out_of_memory <- inherits(error, "cuarray_memory_error")
  if (out_of_memory) {
    leave_device()
  }
  state$declined <- if (out_of_memory) "no memory on the device" else "no method for this case"
  FALSE
}

call_scope_method <- function(row, values, frame) {
  for (k in seq_along(values)) {
    if (!is_missing_subscript(values, k)) {
      is_subscript <- k > 1L && row$has_subscripts && !identical(names(values)[k], "value")
      values[k] <- list(scope_operand(values[[k]], row, is_subscript))
    }
  }
  # Whatever makes a large array of small ones starts from the first.
  is_data <- !isTRUE(names(values)[1L] %in% c("nrow", "ncol", "dim")) && is_operand(values[[1L]])
  if (is_data && !isTRUE(row$is_draw) && !any(vapply(values, is_array, NA))) {
    values[[1L]] <- .Call(C_scope_operand, values[[1L]])
  }
  # Dispatch tells the method its `.Generic`.
  scope <- list2env(`names<-`(list(row$method), paste0(row$generic, ".gpuArray")))
  generic <- function(...) UseMethod(row$generic, structure(list(), class = "gpuArray"))
  result <- eval(as.call(c(generic, values, if (row$takes_frame) list(.frame = frame))), scope)
  if (is_array(result) && length(attributes(result)) <= 2L && length(result) > 0L) {
    scope_result(result)
  } else {
    map_arrays(result, scope_result)
  }
}

# A class that has no method for a primitive travels as another attribute does.
hidden_class <- ".class"

scope_operand <- function(x, row, is_subscript) {
  if (is.language(x)) {
    return(call("quote", x))
  }
  if (is_qr(x) && !isS4(x)) {
    x$qr <- .Call(C_scope_operand, x$qr)
  }
  is_numbers <- is.atomic(x) && !isS4(x) && typeof(x) %in% element_types
  wanted <- is_numbers &&
    (is_array(x) || .Call(C_is_scoped, x) || (!is_subscript && length(x) >= state$min_size))
  classes <- if (is_numbers) foreign_classes(x)
  if (!wanted || (length(classes) > 0L && !row$is_primitive)) {
    return(x)
  }
  array <- .Call(C_scope_operand, x)
  if (length(classes) > 0L) `attr<-`(array, hidden_class, classes) else array
}

# A small result comes to the host at once, where R's own code is fastest.
scope_result <- function(x) {
  classes <- attr(x, hidden_class, exact = TRUE) %or% foreign_classes(x)
  result <- if (is_recorded(x)) {
    x
  } else if (length(x) >= state$min_size) {
    .Call(C_scope_result, x, NULL)
  } else {
    download(x)
  }
  if (length(classes) > 0L) {
    attr(result, hidden_class) <- NULL
    oldClass(result) <- classes
  }
  result
}

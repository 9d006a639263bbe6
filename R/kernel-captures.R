# What a kernel reads from outside its function: numbers, arrays and other functions. Numbers and
# arrays are fetched at each call, and only their types are part of the translation.

fetched_capture <- function(capture) eval(capture$outside, capture$scope)

captured_now <- function(at, value) {
  tryCatch(buffer_as_array(fetched_capture(value)), error = function(error) {
    refuse_code(at, conditionMessage(error))
  })
}

# `f` is put into the code itself, so that no variable of the user's can hide it.
derived_capture <- function(value, f, ...) {
  list(outside = as.call(list(f, value$outside, ...)), scope = value$scope)
}

# The place of a capture among the job's "numbers" or "arrays".
capture_number <- function(at, role, value) {
  job <- at$job
  found <- Position(function(known) identical(known, value), job[[role]])
  if (is.na(found)) {
    job[[role]] <- c(job[[role]], list(value))
    found <- length(job[[role]])
  }
  found
}

captured_number <- function(at, value) {
  now <- captured_now(at, value)
  if (!is_single_number(now)) {
    refuse_code(
      at, "a single number is needed, and `", deparse1(without_data(value$outside)), "` is ",
      describe_value(now)
    )
  }
  job <- at$job
  arguments <- length(job$input_types) - length(job$numbers)
  number <- arguments + capture_number(at, "numbers", value)
  job$input_types[number] <- typeof(now)
  input_at(typeof(now), number)
}

# The array that a value stands for, as it is now.
captured_array <- function(at, value) {
  now <- if (!is.null(value$outside)) captured_now(at, value)
  if (!is_operand(now)) {
    refuse_code(
      at, "only a numeric array from outside the function can be used here",
      if (!is.null(now)) paste0(", not ", describe_value(now))
    )
  }
  capture_number(at, "arrays", value)
  now
}

# The same where only the shape is read, which a data frame has too.
captured_shape <- function(at, value) {
  now <- if (!is.null(value$outside)) captured_now(at, value)
  if (is.data.frame(now)) now else captured_array(at, value)
}

# An array's length, or its extent along one dimension.
captured_extent <- function(at, value, dimension = NULL) {
  captured_number(
    at,
    if (is.null(dimension)) {
      derived_capture(value, length)
    } else {
      derived_capture(derived_capture(value, dim), `[[`, dimension)
    }
  )
}

# The element at a 0-based offset within the array.
element_value <- function(at, value, offset) {
  now <- captured_array(at, value)
  type <- type_of(now)
  element <- paste0(array_code(type, capture_number(at, "arrays", value)), "[", offset, "]")
  reader <- if (is_single(type)) "widen" else paste0("as_", type)
  computed_value(at, typeof(now), reader, "(", element, ")")
}

# As in R, x[i] is NA past the end, where x[[i]] and x[i, j] are errors.
subscripted_value <- function(at, value, subscripts, exact) {
  now <- captured_array(at, value)
  if (!is.null(names(subscripts)) || !length(subscripts) %in% c(1L, length(dim(now)))) {
    refuse_code(at, "incorrect number of dimensions")
  }
  lone <- length(subscripts) == 1L
  offsets <- vapply(seq_along(subscripts), FUN.VALUE = "", function(k) {
    position <- number_value(at, subscripts[[k]])
    if (any(c("logical", "complex") %in% position$types)) {
      refuse_code(at, "a subscript must be an integer or a double")
    }
    position <- converted_value(at, position, promoted_type(position$types))
    extent <- captured_extent(at, value, if (!lone) k)$code
    offset <- fresh_name(at, "k")
    emit(at, "const long long ", offset, " = subscript_offset(", position$code, ", ", extent, ");")
    emit_failure(at, "subscript out of bounds: it is below 1", paste(offset, "== kNotPositive"))
    if (exact || !lone) {
      emit_failure(
        at, "subscript out of bounds", paste(offset, if (exact) "< 0" else "== kBeyondExtent")
      )
    }
    offset
  })
  flat <- offsets[[length(offsets)]]
  for (k in rev(seq_along(offsets))[-1L]) {
    flat <- paste0(offsets[[k]], " + ", captured_extent(at, value, k)$code, " * (", flat, ")")
  }
  branching_value(
    at, paste(offsets, ">= 0", collapse = " && "), element_value(at, value, flat),
    literal_value(vector(typeof(now))[1L])
  )
}

# A part of a list, by its name or by a literal position.
field_value <- function(at, value, which) {
  if (!is_reached(at)) {
    unreached_value
  } else if (!is.null(value$outside)) {
    derived_capture(value, if (is_call_to(at$code, "$")) `$` else `[[`, which)
  } else if (which %in% if (is.character(which)) names(value$fields) else seq_along(value$fields)) {
    value$fields[[which]]
  } else {
    refuse_code(at, "this is not a list with that part")
  }
}

# A translation holds for as long as its functions and strings are the same.

watched_value <- function(at, value) {
  capture_number(at, "functions", value)
  captured_now(at, value)
}

# The string that a value stands for, or NULL. It only ever picks a branch of the translation.
text_of <- function(at, value) {
  now <- if (!is.null(value$outside)) captured_now(at, value)
  if (is.character(now) && length(now) == 1L) watched_value(at, value) else value$text
}

watched_function <- function(at, name, scope) {
  if (!isNamespace(scope)) {
    job <- at$job
    place <- as.character(capture_number(at, "scopes", scope))
    job$called[[place]] <- union(job$called[[place]], name)
  }
  get0(name, scope, mode = "function")
}

functions_named <- function(names, scope) mget(names, scope, "function", list(NULL), TRUE)

# What each scope's names stood for. Those of base R cannot vanish, so the engine looks them up,
# which is much quicker.
called_by_scope <- function(job) {
  lapply(seq_along(job$scopes), function(place) {
    scope <- job$scopes[[place]]
    found <- functions_named(job$called[[as.character(place)]], scope)
    is_base <- mapply(identical, found, functions_named(names(found), baseenv()))
    list(scope = scope, base = found[is_base], others = found[!is_base])
  })
}

are_unchanged <- function(called) {
  .Call(C_finds_functions, called$base, called$scope) &&
    (length(called$others) == 0L ||
      identical(functions_named(names(called$others), called$scope), called$others))
}

# A translation's `numbers` and `arrays` as they are now, and the `key` that it depends on.
fetched_captures <- function(translation) {
  fetched <- lapply(translation$captures, lapply, function(x) {
    buffer_as_array(fetched_capture(x))
  })
  signature <- .Call(C_kernel_signature, c(fetched$numbers, fetched$arrays))
  c(fetched, list(key = list(fetched$functions, signature)))
}

# The same, or NULL if the translation no longer holds.
current_captures <- function(translation) {
  for (called in translation$called) {
    if (!are_unchanged(called)) {
      return(NULL)
    }
  }
  if (length(translation$captures) == 0L) {
    return(list())
  }
  captures <- tryCatch(fetched_captures(translation), error = function(error) NULL)
  if (identical(captures$key, translation$key)) captures
}

# `[` and `[[`.

array_extract <- function(x, ..., drop = TRUE) {
  result <- .Call(C_quick_extract, x, environment(), ...length(), drop)
  if (!is.list(result)) {
    return(result)
  }
  if (wants_plain_subset(sys.parent())) {
    return(subscript_on_host("[", x, result))
  }
  part <- .Call(C_quick_masked, x, result) %or% exact_like(subset_any(x, result, drop), list(x))
  if (length(part) == 1L && is.null(dim(part)) && !isFALSE(drop)) plain_element(part) else part
}

# One element is R's own number, which keeps no array alive.
plain_element <- function(x) if (is_numeric_gpu(x)) `names<-`(x[[1L]], names(x)) else x

subset_any <- function(x, subscripts, drop) {
  if (!is_operand(x)) {
    return(subscript_on_host("[", x, subscripts, drop = drop))
  }
  drop <- !isFALSE(as.logical(drop)[1L])
  if (length(subscripts) > 1L) {
    subset_array(x, subscripts, drop)
  } else if (length(subscripts) == 0L || is_missing_subscript(subscripts, 1L)) {
    x
  } else {
    subset_vector(x, vector_pick(subscripts, x), drop)
  }
}

# The subscripts may hold R's marker for a missing argument, which call_with() cannot pass.
subscript_on_host <- function(name, x, subscripts, ...) {
  for (k in seq_along(subscripts)) {
    if (!is_missing_subscript(subscripts, k)) {
      subscripts[[k]] <- call("quote", to_host(subscripts[[k]], name))
    }
  }
  rest <- lapply(list(...), function(value) call("quote", to_host(value, name)))
  x <- to_host(x, name)
  with_error_class("argument", eval(as.call(c(as.name(name), quote(x), subscripts, rest))))
}

check_rank <- function(subscripts, x, message) {
  if (length(subscripts) != length(dim(x))) {
    stop_cuarray(
      "shape", message, ": ", length(subscripts), " subscripts for an array of ", describe_shape(x)
    )
  }
}

subset_vector <- function(x, pick, drop) {
  labels <- bare_labels(picked_labels(pick, names(x)))
  if (length(dim(x)) == 1L && (pick[[1L]] > 1L || !drop)) {
    dimnames <- if (!is.null(dimnames(x))) `names<-`(list(labels), names(dimnames(x)))
    attributes <- list(dim = `names<-`(as_dim(pick[[1L]]), names(dim(x))), dimnames = dimnames)
  } else {
    attributes <- list(names = labels)
  }
  .Call(C_extract_elements, x, list(pick), length(x), attributes)
}

subset_array <- function(x, subscripts, drop) {
  check_rank(subscripts, x, "incorrect number of dimensions")
  picks <- array_picks(subscripts, x)
  extents <- dim(x)
  labels <- dimnames(x)
  extents[] <- as.integer(vapply(picks, function(pick) as.double(pick[[1L]]), 0))
  # A label that is dropped is not worth a download of its position.
  is_shown <- !drop | extents != 1L | all(extents == 1L)
  for (k in seq_along(labels)) {
    labels[k] <- list(if (is_shown[[k]]) bare_labels(picked_labels(picks[[k]], labels[[k]])))
  }
  attributes <- if (drop && any(extents == 1L)) {
    dropped_shape(extents, labels)
  } else {
    list(dim = extents, dimnames = labels)
  }
  .Call(C_extract_elements, x, picks, dim(x), attributes)
}

# The attributes that are left once extents of 1 have gone.
dropped_shape <- function(extents, labels) {
  kept <- extents != 1L
  if (sum(kept) > 1L) {
    return(list(dim = extents[kept], dimnames = if (any(lengths(labels[kept]) > 0L)) labels[kept]))
  }
  # A single element keeps a name only if just one dimension offers one.
  offered <- if (any(kept)) labels[kept] else labels[lengths(labels) > 0L]
  list(names = if (length(offered) == 1L && length(offered[[1L]]) > 0L) offered[[1L]])
}

array_extract_one <- function(x, ..., exact = TRUE) {
  subscripts <- .Call(C_subscripts_in, environment(), ...length())
  if (!is_operand(x)) {
    return(subscript_on_host("[[", x, subscripts, exact = exact))
  }
  if (length(subscripts) == 1L && is_recorded_position(subscripts[[1L]], length(x))) {
    return(gather(x, subscripts[[1L]])[[1L]])
  }
  position <- element_position(x, subscripts, exact)
  if (is.na(position)) vector(typeof(x), 0L)[1L] else .Call(C_element, x, position)
}

is_recorded_position <- function(i, extent) {
  !missing(i) && is_recorded(i) && length(i) == 1L && is.numeric(i) && isTRUE(i >= 1 & i <= extent)
}

# Base R applies the rules of `[[` to the positions along each dimension in turn.
element_position <- function(x, subscripts, exact = TRUE) {
  lone <- length(subscripts) == 1L
  if (length(subscripts) == 0L) {
    stop_cuarray("argument", "no index specified")
  }
  if (!lone) {
    check_rank(subscripts, x, "incorrect number of subscripts")
  }
  extents <- if (lone) length(x) else dim(x)
  position <- 1
  stride <- 1
  for (k in seq_along(extents)) {
    i <- if (!is_missing_subscript(subscripts, k)) subscripts[[k]]
    if (inherits(i, "integer64")) {
      i <- as.double(i)
    }
    if (!(is.numeric(i) && !is.object(i) && isTRUE(i >= 1) && i <= extents[[k]])) {
      along <- seq_len(extents[[k]])
      if (is.character(i)) {
        names(along) <- if (lone) names(x) else dimnames(x)[[k]]
      }
      i <- subscript_on_host("[[", along, subscripts[k], exact = exact)
    }
    position <- position + (trunc(i) - 1) * stride
    stride <- stride * extents[[k]]
  }
  position
}

# These choose by the shape, which base R may have changed behind the class.
array_end <- function(x, ...) {
  asNamespace("utils")[[paste0(.Generic, if (is.array(x)) ".matrix" else ".default")]](x, ...)
}

array_subset <- function(x, ...) {
  # subset.matrix() evaluates `select` in its caller's frame, and needs only `[`.
  call <- match.call()
  call[[1L]] <- if (is.matrix(x)) base::subset.matrix else base::subset.default
  call$x <- as.call(list(function() x))
  eval(call, parent.frame())
}

array_c <- function(..., recursive = FALSE, use.names = TRUE) {
  values <- Filter(Negate(is.null), read_together(list(...), "c"))
  if (!all_operands(values)) {
    settings <- list(recursive = recursive, use.names = use.names)
    return(call_with(checked_on_host, c("c", values, settings)))
  }
  named <- use.names &&
    (!is.null(names(values)) || !all(vapply(lapply(values, names), is.null, NA)))
  labels <- if (named) {
    names(call_with(c, lapply(values, function(x) `names<-`(raw(length(x)), names(x)))))
  }
  .Call(C_bind_arrays, values, lengths(values), 1, list(names = labels))
}

array_cbind <- function(..., deparse.level = 1) {
  bind_call("cbind", list(...), substitute(list(...)), given_deparse_level(deparse.level))
}

array_rbind <- function(..., deparse.level = 1) {
  bind_call("rbind", list(...), substitute(list(...)), given_deparse_level(deparse.level))
}

bind_call <- function(name, values, call, level) {
  .Call(C_quick_bind, name, values, call, level) %or% bind(name, values, as.list(call)[-1L], level)
}

# The name that each argument would give its row or column, if it is a vector.
argument_labels <- function(expressions, level) {
  labels <- names(expressions) %or% character(length(expressions))
  for (k in which(!nzchar(labels))) {
    if (level >= 1 && is.name(expressions[[k]])) {
      labels[[k]] <- as.character(expressions[[k]])
    } else if (level == 2) {
      text <- deparse(expressions[[k]], control = NULL, nlines = 2L)
      is_long <- length(text) > 1L || nchar(text) > 10L
      labels[[k]] <- paste0(substr(text[[1L]], 1L, 10L), if (is_long) "...")
    }
  }
  labels
}

bind <- function(name, values, expressions, level) {
  values <- read_together(values, name, buffer_as_array)
  vectors <- vapply(values, function(x) length(dim(x)) != 2L, NA)
  labels <- names(expressions) %or% character(length(values))
  labels[vectors] <- argument_labels(expressions, level)[vectors]
  names(values) <- labels
  if (any(vapply(values, is_sparse, NA))) {
    return(bind_sparse(name, values))
  }
  if (!all_operands(Filter(Negate(is.null), values))) {
    if (name == "cbind" && any_blocks(values)) {
      return(bind_blocks(values, labels))
    }
    return(bind_on_host(name, values, expressions))
  }
  # The dimension that all the arguments share, and the one along which they are joined.
  shared <- if (name == "cbind") 1L else 2L
  along <- 3L - shared
  size <- shared_extent(values, vectors, shared)
  if (size == 0) {
    return(call_with(
      empty_result, c(function(...) get(name, baseenv())(..., deparse.level = 0), values)
    ))
  }
  counts <- vapply(
    values, function(x) if (is.matrix(x)) dim(x)[[along]] else as.integer(length(x) > 0L), 0L
  )
  extents <- c(size, sum(as.double(counts)))[c(shared, along)]
  dimnames <- list(
    shared_labels(values, vectors, shared, size), joined_labels(values, vectors, along, counts)
  )
  attributes <- list(dim = as_dim(extents), dimnames = labels_or_null(dimnames[c(shared, along)]))
  present <- !vapply(values, is.null, NA)
  .Call(
    C_bind_arrays, values[present], as.double(size) * counts[present],
    if (name == "cbind") 1 else size, attributes
  )
}

# The values are named by their labels, so R must add none. Another class's method makes its own.
bind_on_host <- function(name, values, expressions) {
  classes <- unlist(lapply(values, foreign_classes))
  if (length(unlist(lapply(classes, utils::getS3method, f = name, optional = TRUE))) > 0L) {
    names(values) <- names(expressions)
  } else {
    values$deparse.level <- 0
    expressions$deparse.level <- 0
  }
  with_error_class("argument", call_as_written(name, values, expressions))
}

shared_extent <- function(values, vectors, shared) {
  what <- c("rows", "columns")[[shared]]
  sizes <- vapply(values, function(x) if (length(dim(x)) == 2L) dim(x)[[shared]] else length(x), 0)
  size <- if (all(vectors)) max(sizes) else sizes[!vectors][[1L]]
  for (k in which(!vectors & sizes != size)) {
    stop_cuarray(
      "shape", "number of ", what, " of matrices must match (see arg ", k, "): ", size, " and ",
      sizes[[k]]
    )
  }
  uneven <- which(vectors & sizes > 0 & size > 0 & size %% sizes != 0)
  if (length(uneven) > 0L) {
    warning(
      "number of ", what, " of result is not a multiple of vector length (arg ", uneven[[1L]], ")",
      call. = FALSE
    )
  }
  size
}

# Those of the first matrix, or vector of full length, that has any.
shared_labels <- function(values, vectors, shared, size) {
  labels_of <- function(x, is_vector) if (is_vector) names(x) else dimnames(x)[[shared]]
  Find(function(labels) length(labels) == size, Map(labels_of, values, vectors))
}

joined_labels <- function(values, vectors, along, counts) {
  labels <- lapply(seq_along(values), function(k) {
    if (!vectors[[k]]) {
      dimnames(values[[k]])[[along]]
    } else if (counts[[k]] > 0L && nzchar(names(values)[[k]])) {
      names(values)[[k]]
    }
  })
  if (any(lengths(labels) > 0L)) {
    unlist(
      Map(function(given, count) given %or% character(count), labels, counts), use.names = FALSE
    )
  }
}

#' Move data to the device and back
#'
#' `as_gpu()` copies data to the device (the GPU, or CPU threads if there is none), as a [gpuArray]
#' on which ordinary R code then runs. `as_host()` copies a result back as a plain R object.
#' `is_gpu()` tells which of the two an object is, and `gpu_type()` gives its type of element.
#'
#' Many operations are lazy: they are not computed until a value is needed. `gpu_eval()` computes
#' its argument now and waits for it, so use it when you time code.
#'
#' Single precision (`"float"`, or `"cfloat"` for complex numbers) is used only on request. A float
#' array stays float when combined with one plain number, or with integers or logicals; a double
#' vector or array makes the result double. `typeof()` and host code see floats as doubles.
#'
#' @param x For `as_gpu()`, a logical, integer, double or complex vector, matrix or array, or a data
#'   frame of such columns, which becomes a matrix. An `integer64` vector becomes doubles if they
#'   hold it exactly, a sparse Matrix a [gpuSparse], and a `dist` its square matrix. Other classes,
#'   such as factors and dates, are refused. The other functions take any object; `as_host()` and
#'   `gpu_eval()` look inside lists.
#' @param type `"logical"`, `"integer"`, `"double"`, `"complex"`, `"float"` or `"cfloat"`. `NULL`
#'   keeps the type.
#' @return `as_gpu()` and `as_host()` keep the attributes of `x`. `is_gpu()` gives `TRUE` or
#'   `FALSE`, `gpu_type()` one of the types above or of [gpu_buffer()]'s, and `gpu_eval()` gives
#'   `x`.
#' @examples
#' x <- as_gpu(mtcars)
#' r <- abs(cor(x))^6
#' is_gpu(r)
#' as_host(r[1:3, 1:3])
#'
#' gpu_type(gpu_eval(as_gpu(1:3, "float") * 2))
#' @export
as_gpu <- function(x, type = NULL) {
  if (isS4(x) && !is.atomic(x) && (is_sparse(x) || is_host_sparse(x))) {
    return(sparse_of_type(as_sparse(x, "x"), type))
  }
  x <- if (inherits(x, "dist")) dist_as_matrix(x) else numeric_data(x, "x")
  .Call(C_to_device, x, check_type(type, x))
}

#' @rdname as_gpu
#' @export
as_host <- function(x) if (is_bare_array(x)) .Call(C_to_host, x, FALSE) else map_arrays(x, download)

#' @rdname as_gpu
#' @export
is_gpu <- function(x) is_numeric_gpu(x) || is_batch(x) || is_sparse(x) || .Call(C_is_resident, x)

# Whether x is on the device and is an operand.
is_numeric_gpu <- function(x) is_buffer(x) || (is_array(x) && is_operand(x))

#' @rdname as_gpu
#' @export
gpu_type <- function(x) {
  if (is_blocks(x)) {
    return(x@plan$like$type)
  }
  if (!is_gpu(x)) {
    stop_cuarray("argument", "'x' must be a gpuArray or a gpuBuffer, not ", describe_value(x))
  }
  if (is_buffer(x)) {
    return(buffer_type(x))
  }
  if (is_sparse(x)) {
    x <- stored_values(x)
  }
  type_of(if (is_batch(x)) cell_values(x@ptr, "gpuBatch") else x)
}

#' @rdname as_gpu
#' @export
gpu_eval <- function(x) {
  if (is.atomic(x)) {
    .Call(C_evaluate, x)
  } else if (is_buffer(x)) {
    .Call(C_await_buffer, x)
  } else if (is_batch(x)) {
    gpu_eval(cell_values(x@ptr, "gpuBatch"))
  } else if (is_sparse(x)) {
    gpu_eval(own_layout(x))
  } else if (is.list(x)) {
    lapply(unclass(x), gpu_eval)
  }
  x
}

numeric_data <- function(x, name) {
  x <- read_operand(x)
  if (is_blocks(x)) {
    refuse_blocks(paste0("argument '", name, "'"))
  }
  if (is.data.frame(x)) {
    numeric <- vapply(
      x,
      function(column) {
        is.numeric(column) || is_operand(if (inherits(column, "AsIs")) unclass(column) else column)
      },
      NA
    )
    # is.numeric() alone would let through 64-bit integers, which are stored as doubles.
    numeric <- numeric & !vapply(x, inherits, NA, "integer64")
    if (!all(numeric)) {
      stop_cuarray(
        "argument", "'", name, "' has columns that are not numeric: ",
        toString(names(x)[!numeric], 200L), ": leave them out, or call data.matrix() first"
      )
    }
    x <- as.matrix(to_host(x, "as_gpu"))
  }
  if (!is_operand(x)) {
    type <- paste0("of type \"", typeof(x), "\"")
    stop_cuarray(
      "argument", "'", name,
      "' must be a logical, integer, double or complex vector or array, not ",
      if (is.object(x) && !is_array(x)) describe_value(x) else type,
      conversion_advice(x)
    )
  }
  x
}

# What to call on an object that is not an operand.
conversion_advice <- function(x) {
  remedy <- if (inherits(x, "DelayedArray")) {
    "as.array() on it first, or gpu_blocks() if it is too large for that"
  } else if (is_batch(x)) {
    "the batch_ functions on it, or x[[i]] for one matrix"
  } else if (is.factor(x)) {
    "as.integer() on it for its codes, or model.matrix() for indicators"
  } else if (is.object(x) && is.atomic(x) && !is.character(x)) {
    "unclass() on it first, for its numbers alone"
  } else if (is.object(x)) {
    paste(if (length(dim(x)) == 2L) "as.matrix()" else "as.numeric()", "on it first")
  }
  if (!is.null(remedy)) paste(": call", remedy)
}

# Whether x is on the device, and has no attribute that could hold another array.
is_bare_array <- function(x) {
  is_operand(x) && is.object(x) && .Call(C_is_resident, x) &&
    length(attributes(x)) == 1L + is.array(x)
}

# Applies `convert` to each array in x: x itself, the elements of lists, and attributes.
map_arrays <- function(x, convert) {
  if (is_buffer(x)) {
    return(buffer_on_host(x, convert))
  }
  if (is_batch(x)) {
    return(batch_on_host(x, convert))
  }
  if (is_blocks(x)) {
    return(blocks_on_host(x, convert))
  }
  if (is_transposed_blocks(x)) {
    return(t(blocks_on_host(t(x), convert)))
  }
  if (is_sparse(x)) {
    return(sparse_on_host(x, convert))
  }
  if (was_array(x)) {
    x <- convert(x)
  } else if (is.list(x) && holds_arrays(x)) {
    kept <- attributes(x)
    x <- as.vector(lapply(unclass(x), map_arrays, convert), typeof(x))
    attributes(x) <- kept
  }
  if ((is.atomic(x) || is.list(x)) && !is.null(attributes(x))) {
    for (name in names(which(vapply(attributes(x), holds_arrays, NA)))) {
      attr(x, name) <- map_arrays(attr(x, name), convert)
    }
  }
  x
}

# Functions such as ts() replace the class. Those of saved arrays may also have left R's S4 flag.
was_array <- function(x) {
  is_array(x) ||
    .Call(C_is_resident, x) ||
    (is.atomic(x) && isS4(x) && is.null(attr(oldClass(x), "package")))
}

holds_arrays <- function(x) {
  dressed <- is.object(x) || isS4(x)
  if (
    if (dressed) {
      was_array(x) || is_buffer(x) || is_batch(x) || is_sparse(x) || is_blocks(x)
    } else {
      .Call(C_is_resident, x)
    }
  ) {
    return(TRUE)
  }
  inner <- if (is.list(x)) {
    c(unclass(x), attributes(x))
  } else if (is.atomic(x)) {
    attributes(x)
  }
  length(inner) > 0L && any(vapply(inner, holds_arrays, NA))
}

# Base functions may have put the class on a host vector, or added classes of their own to it.
download <- function(x) {
  classes <- foreign_classes(x)
  if (.Call(C_is_resident, x)) {
    x <- .Call(C_to_host, x, FALSE)
  } else {
    attr(x, "class") <- NULL
    x <- asS4(x, FALSE, FALSE)
  }
  if (length(classes) > 0L) {
    oldClass(x) <- classes
  }
  x
}

foreign_classes <- function(x) {
  classes <- oldClass(x)
  if (is_array(x)) setdiff(classes, c(array_leaves, "gpuArray", array_forms, "double")) else classes
}

# Runs an operation of inst/kernels/batch/operations.h, and dresses its results.

# How an operand is read, as in inst/kernels/batch/job.h.
batch_forms <- c(transposed = 1, conjugated = 2, upper = 4, lower = 8, mirrored = 16, unit = 32)

batch_statuses <- c("ok", "non-finite", "singular", "not positive definite", "no convergence")

batch_options <- function(a_form = 0, b_form = 0, alpha = 1, beta = 0, tol = 0, bands = c(0, 0)) {
  c(a_form, b_form, Re(alpha), Im(alpha), Re(beta), Im(beta), tol, bands)
}

no_batch_options <- batch_options()

# Each shape is list(rows, columns, range, row_side, column_side); with no `columns` it is a vector
# for each slice, and with no `rows` either, a number. It gives a list of results like `shapes`.
#
# `one` does a single slice with base R's functions, which is faster for a few large matrices.
run_batch <- function(
  name,
  a,
  b,
  shapes,
  on_error = "stop",
  options = no_batch_options,
  one = NULL
) {
  count <- common_count(a, b)
  stops <- stops_on_error(on_error)
  tables <- shapes
  for (k in seq_along(shapes)) {
    shape <- shapes[[k]]
    tables[[k]] <- packed_table(
      count, shape$rows %or% 1L, shape$columns %or% 1L, range = shape$range
    )
  }
  values <- if (!is.null(one) && a$range[[2L]] > 64) slice_by_slice(one, a, b, count)
  values <- values %or% .Call(C_batch_run, name, count, list(a, b), tables, options)
  status <- if (!is.null(values[[4L]])) batch_statuses[values[[4L]] + 1L]
  if (stops && !is.null(status)) {
    stop_for_slices(status)
  }
  for (k in seq_along(shapes)) {
    shapes[[k]] <- batch_result(values[[k]], tables[[k]], shapes[[k]], a, b, status)
  }
  shapes
}

stops_on_error <- function(on_error) {
  if (!identical(on_error, "stop") && !identical(on_error, "na")) {
    stop_cuarray(
      "argument", "'on_error' must be \"stop\" or \"na\", not ", describe_value(on_error)
    )
  }
  on_error == "stop"
}

stop_for_slices <- function(status, describe = describe_slices) {
  failed <- which(status != "ok")
  parts <- vapply(split(failed, status[failed]), describe, "")
  message <- paste0(
    paste(parts, names(parts), sep = ": ", collapse = "; "),
    ". With on_error = \"na\" the result is NA there"
  )
  classes <- c("cuarray_numerical_error", "cuarray_error")
  stop(errorCondition(message, slices = failed, class = classes))
}

# A slice that failed is all NA, until it is overwritten through the `out` of a product.
current_status <- function(table) {
  if (is.null(table$status)) {
    return(NULL)
  }
  has_numbers <- table$rows > 0 & table$columns > 0 &
    !is.na(gather(table$values, all_offsets(table) + 1))
  status <- replace(table$status, positions_on_host(has_numbers), "ok")
  if (any(status != "ok")) status
}

# A gpuBatch if an operand is one, and otherwise an array whose last dimension counts the slices.
batch_result <- function(values, table, shape, a, b, status) {
  named <- if (is.null(b) || !is.null(slice_names(a))) a else b
  if (is.null(shape$rows)) {
    return(reshaped(values, list(names = slice_names(named), status = status)))
  }
  table$labels <- list(
    shape$row_side %or% no_side, shape$column_side %or% no_side, named$labels[[3L]]
  )
  if (!is.null(a$is_batch) || !is.null(b$is_batch)) {
    table$status <- status
    return(new_batch(new_cell(values), table))
  }
  kept <- if (is.null(shape$columns)) -2L else 1:3
  extents <- as.integer(c(table$rows, table$columns, table$count)[kept])
  reshaped(values, list(dim = extents, dimnames = dimnames_of(table$labels[kept]), status = status))
}

# cuSOLVER and LAPACK fill the machine with one large matrix, as a batched routine does with many.
# It is NULL if that is not the case here, or if a slice fails: the batched routine then says why.
slice_by_slice <- function(one, a, b, count) {
  few <- count > 0L && count <= sqrt(a$range[[2L]] * min(a$range[c(2L, 4L)])) / 32
  if (!few || min(a$range) == 0) {
    return(NULL)
  }
  results <- tryCatch(
    lapply(seq_len(count), function(k) {
      operands <- lapply(Filter(length, list(a, b)), slice_matrix, k, FALSE)
      Map(require_finite, operands, "a")
      parts <- do.call(one, operands)
      Map(require_finite, parts, "a")
      parts
    }),
    cuarray_error = function(error) NULL
  )
  if (!is.null(results)) {
    joined <- function(k) reshaped(do.call(c, lapply(results, `[[`, k)))
    `length<-`(lapply(seq_along(results[[1L]]), joined), 4L)
  }
}

# A copy with no gaps, of the matrices as `form` reads them.
packed_copy <- function(table, form = 0) {
  seen <- transpose_table(table, form %% 2 == 1)
  result <- packed_table(
    common_count(table), seen$rows, seen$columns, labels = seen$labels, range = seen$range
  )
  values <- .Call(
    C_batch_run, "Arrange", result$count, list(table), list(result), batch_options(form)
  )
  # The engine has made doubles of integers.
  result$values <- cast(values[[1L]], type_of(table$values))
  result[c("count", "is_batch", "status")] <- list(
    table$count, table$is_batch, current_status(table)
  )
  if (is.null(table$count)) {
    result$stride <- 0
  }
  result
}

#' Why slices of a batch failed
#'
#' By default, a `batch_` function that solves or factors raises a `cuarray_numerical_error` if any
#' matrix (*slice*) is singular, is not positive definite, or has or produces values that are not
#' finite. The message names the first ten of each kind, and the condition's `slices` has them all.
#' With `on_error = "na"` only those slices give NA, and `batch_status()` says why.
#'
#' @param x The result of a `batch_` function, or one of its parts (for [batch_lm()], only `sigma`),
#'   on the device or the host. Do not subset it first: that drops the attribute `status`, which an
#'   array or list has if some slice failed, and NA without that attribute is an error.
#' @return A character vector with `"ok"`, `"non-finite"`, `"singular"`,
#'   `"not positive definite"` or `"no convergence"` for each slice.
#' @examples
#' a <- array(c(2, 0, 0, 2, 1, 2, 2, 1), c(2, 2, 2))
#' batch_status(batch_chol(a, on_error = "na"))
#' @export
batch_status <- function(x) {
  parts <- c(
    "lu, pivot", "modulus, sign", "q, r", "values", "values, vectors", "d", "d, u, v",
    "coefficients, std_errors, sigma"
  )
  if (is.list(x) && is.null(attr(x, "status")) && toString(names(x)) %in% parts) {
    x <- x[[length(x)]]
  }
  if (is_batch(x)) {
    return(current_status(table_of(x, "x")) %or% rep("ok", length(x)))
  }
  status <- attr(x, "status")
  values <- if (is.list(x)) unlist(x, use.names = FALSE) %or% double() else x
  if (is.null(status) && (!is_operand(values) || any(is.na(values) & !is.nan(values)))) {
    stop_cuarray(
      "argument", "'x' must be the result of a batch function as it was returned, not ",
      if (is_operand(values)) "one with NA and no record of why" else describe_value(x)
    )
  }
  status %or% rep("ok", rev(dim(x) %or% length(x))[[1L]])
}

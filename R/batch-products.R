#' Products of batches of matrices
#'
#' Each function multiplies every matrix (*slice*) of a batch in one call: see [gpu_batch()].
#' `batch_t()` transposes each slice. By default the result is the product below. As in BLAS, it can
#' be scaled and added to an existing batch, which gives `alpha * product + beta * out`.
#'
#' | Function | Product for each slice |
#' | --- | --- |
#' | `batch_matmul()` | `a %*% b`, with either optionally transposed |
#' | `batch_crossprod()`, `batch_tcrossprod()` | `crossprod(a, b)`, `tcrossprod(a, b)` |
#' | `batch_symm()` | `a %*% b` or `b %*% a`, with `a` made symmetric from one triangle |
#' | `batch_trmm()` | `a %*% b` or `b %*% a`, with `a` made triangular |
#' | `batch_syrk()` | `tcrossprod(a)`, or given `b`, `tcrossprod(a, b) + tcrossprod(b, a)` |
#'
#' `batch_syrk()` fills both triangles. With `b` and `hermitian`, it multiplies its second term by
#' `Conj(alpha)`, so that the result is Hermitian. NA, NaN and infinities propagate as in `%*%`.
#'
#' @inheritParams batch_solve
#' @param transpose_a,transpose_b,transpose Whether to take the transpose. For `batch_syrk()` that
#'   gives `crossprod()`.
#' @param alpha,beta Numbers. `out` is not read if `beta` is 0.
#' @param out A `gpuBatch` to write in place, whose matrices must not overlap one another. It may
#'   share memory with `a` and `b`, which are read as they were before the call.
#' @param side Whether `a` is the left or the right factor.
#' @param unit_diagonal Whether to take the diagonal of `a` to be 1.
#' @param hermitian Whether the mirrored or transposed part is conjugated.
#' @return `out`, invisibly, if it is given. Otherwise a `gpuBatch` if an operand is one or is a
#'   list, or else a three-dimensional `gpuArray`.
#' @examples
#' a <- array(1:12, c(2, 3, 2))
#' batch_matmul(a, a, transpose_b = TRUE)
#'
#' # Add each slice's cross-product to an existing batch.
#' total <- gpu_batch(array(1, c(3, 3, 2)))
#' batch_crossprod(a, beta = 1, out = total)
#' total
#' @export
batch_matmul <- function(
  a,
  b,
  transpose_a = FALSE,
  transpose_b = FALSE,
  alpha = 1,
  beta = 0,
  out = NULL
) {
  quick <- if (nargs() == 2L) .Call(C_quick_batch, "Product", a, b)
  if (!is.null(quick)) {
    return(quick)
  }
  a_form <- check_flag(transpose_a, "transpose_a")
  b_form <- check_flag(transpose_b, "transpose_b")
  batch_product(table_of(a, "a"), table_of(b, "b"), a_form, b_form, alpha, beta, out)
}

#' @rdname batch_matmul
#' @export
batch_crossprod <- function(a, b = NULL, alpha = 1, beta = 0, out = NULL) {
  a <- table_of(a, "a")
  batch_product(a, if (is.null(b)) a else table_of(b, "b"), 1, 0, alpha, beta, out)
}

#' @rdname batch_matmul
#' @export
batch_tcrossprod <- function(a, b = NULL, alpha = 1, beta = 0, out = NULL) {
  a <- table_of(a, "a")
  batch_product(a, if (is.null(b)) a else table_of(b, "b"), 0, 1, alpha, beta, out)
}

#' @rdname batch_matmul
#' @export
batch_t <- function(a) {
  table <- table_of(a, "a")
  if (is.null(table$is_batch)) {
    shape <- list(
      dim = as.integer(c(table$rows, table$columns, common_count(table))),
      dimnames = dimnames_of(table$labels)
    )
    result <- aperm(reshaped(table$values, shape), c(2L, 1L, 3L))
    return(`attr<-`(result, "status", attr(a, "status")))
  }
  result <- packed_copy(table, batch_forms[["transposed"]])
  new_batch(new_cell(result$values), result)
}

#' @rdname batch_matmul
#' @export
batch_symm <- function(
  a,
  b,
  side = c("left", "right"),
  upper.tri = TRUE,
  hermitian = FALSE,
  alpha = 1,
  beta = 0,
  out = NULL
) {
  form <- form_flags(upper.tri, mirrored = TRUE, conjugated = check_flag(hermitian, "hermitian"))
  sided_product(packed_copy(square_table(a), form), table_of(b, "b"), side, alpha, beta, out)
}

#' @rdname batch_matmul
#' @export
batch_trmm <- function(
  a,
  b,
  side = c("left", "right"),
  upper.tri = TRUE,
  transpose = FALSE,
  unit_diagonal = FALSE,
  alpha = 1,
  beta = 0,
  out = NULL
) {
  form <- form_flags(
    upper.tri, transposed = check_flag(transpose, "transpose"),
    unit = check_flag(unit_diagonal, "unit_diagonal")
  )
  sided_product(packed_copy(square_table(a), form), table_of(b, "b"), side, alpha, beta, out)
}

#' @rdname batch_matmul
#' @export
batch_syrk <- function(
  a,
  b = NULL,
  transpose = FALSE,
  hermitian = FALSE,
  alpha = 1,
  beta = 0,
  out = NULL
) {
  adjoint <- sum(batch_forms[c("transposed", if (check_flag(hermitian, "hermitian")) "conjugated")])
  forms <- if (check_flag(transpose, "transpose")) c(adjoint, 0) else c(0, adjoint)
  a <- table_of(a, "a")
  if (is.null(b)) {
    return(batch_product(a, a, forms[[1L]], forms[[2L]], alpha, beta, out))
  }
  b <- table_of(b, "b")
  common_count(a, b)
  require_equal_sizes(a$rows, b$rows, "'a' and 'b' must have as many rows")
  require_equal_sizes(a$columns, b$columns, "'a' and 'b' must have as many columns")
  factors <- check_factors(alpha, beta, out)
  if (is_batch(out)) {
    a$count <- a$count %or% length(out)
  }
  half <- batch_product(a, b, forms[[1L]], forms[[2L]], alpha, 0, NULL)
  table <- table_of(half, "a")
  table$values <- reshaped(table$values) + packed_copy(table, adjoint)$values
  if (!is.null(out)) {
    target <- check_output(out, table, NULL, table$rows, table$columns, factors)
    if (factors[[2L]] != 0) {
      table$values <- gpu_eval(table$values + factors[[2L]] * packed_copy(target)$values)
    }
    write_batch(table, out)
  } else if (is_array(half)) {
    reshaped(table$values, plain_attributes(half))
  } else {
    new_batch(new_cell(table$values), table)
  }
}

form_flags <- function(upper.tri, ...) {
  upper <- check_flag(upper.tri, "upper.tri")
  flags <- c(upper = upper, lower = !upper, ...)
  sum(batch_forms[names(flags)[flags]])
}

sided_product <- function(a, b, side, alpha, beta, out) {
  left <- with_error_class("argument", match.arg(side, c("left", "right"))) == "left"
  if (left) {
    batch_product(a, b, 0, 0, alpha, beta, out)
  } else {
    batch_product(b, a, 0, 0, alpha, beta, out)
  }
}

check_factors <- function(alpha, beta, out) {
  one_number <- function(value) is_operand(value) && length(value) == 1L && !is.na(value)
  factors <- lapply(list(alpha, beta), function(value) {
    if (is.object(value)) as_host(value) else value
  })
  if (!one_number(factors[[1L]]) || !one_number(factors[[2L]])) {
    stop_cuarray("argument", "'alpha' and 'beta' must each be one number, and not NA")
  }
  factors <- unlist(factors, use.names = FALSE)
  if (is.null(out) && factors[[2L]] != 0) {
    stop_cuarray("argument", "'beta' must be 0 unless there is an 'out'")
  }
  factors
}

batch_product <- function(a, b, a_form, b_form, alpha, beta, out) {
  factors <- check_factors(alpha, beta, out)
  common_count(a, b)
  left <- transpose_table(a, a_form != 0)
  right <- transpose_table(b, b_form != 0)
  require_equal_sizes(left$columns, right$rows, "non-conformable arguments")
  if (is.complex(factors) && !is.complex(a$values)) {
    a$values <- cast(a$values, floating_type(is_single(algebra_type(a$values, b$values)), TRUE))
  }
  if (is.null(out)) {
    shape <- list(
      rows = left$rows, columns = right$columns, range = c(left$range[1:2], right$range[3:4]),
      row_side = left$labels[[1L]], column_side = right$labels[[2L]]
    )
    options <- batch_options(a_form, b_form, factors[[1L]])
    return(run_batch("Product", a, b, list(shape), options = options)[[1L]])
  }
  target <- check_output(out, a, b, left$rows, right$columns, factors)
  options <- batch_options(a_form, b_form, factors[[1L]], factors[[2L]])
  added <- if (factors[[2L]] != 0) target
  if (identical(a$cell, out@ptr) || identical(b$cell, out@ptr)) {
    result <- packed_table(target$count, target$rows, target$columns, range = target$range)
    result$values <- .Call(
      C_batch_run, "Product", target$count, list(a, b, added), list(result), options
    )[[1L]]
    return(write_batch(result, out))
  }
  target <- writable_table(out)
  .Call(
    C_batch_run, "Product", target$count, list(a, b, if (!is.null(added)) target), list(target),
    options
  )
  invisible(out)
}

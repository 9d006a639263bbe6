# RCUDA's BLAS of level 3, and its other functions of matrices.
#' @include rcuda-blas.R
NULL

# The shape of the product of two, which have these names.
product_extents <- function(left, right, names) {
  if (left[[2L]] != right[[1L]]) {
    stop_cuarray(
      "shape", "non-conformable arguments: ", names[[1L]], " is ", paste(left, collapse = " x "),
      " and ", names[[2L]], " is ", paste(right, collapse = " x ")
    )
  }
  c(left[[1L]], right[[2L]])
}

is_left <- function(sidemode) is_nondefault_mode(sidemode, "sidemode")

# The shape of a square A that multiplies B from one side.
side_shape <- function(a, b_shape, left) {
  shape <- square_shape(a)
  if (shape[[1L]] != b_shape[[2L - left]]) {
    fits_other_side <- shape[[1L]] == b_shape[[1L + left]]
    stop_cuarray(
      "shape", "'A' of order ", shape[[1L]], " cannot multiply 'B' of ",
      paste(b_shape, collapse = " x "), " from the ", if (left) "left" else "right",
      if (fits_other_side) paste0(": the other side is sidemode = ", 2L - left)
    )
  }
  shape
}

multiply_from_side <- function(routine, a, b, out, left, options) {
  shape <- read_shape(b, "B")
  a_shape <- side_shape(a, shape, left)
  require_shape(written_shape(out, "C"), "C", shape)
  .Call(C_blas, routine, a, b, out, c(a_shape, shape, shape), options)
}

update_triangle <- function(routine, a, b, out, fillmode, trans, alpha, beta) {
  trans <- is_transposed(trans)
  shape <- read_shape(a, "A")
  if (routine == "syr2k") {
    require_shape(read_shape(b, "B"), "B", shape)
  }
  square <- rep(shape[[1L + trans]], 2L)
  require_shape(written_shape(out, "C"), "C", square)
  options <- blas_options(alpha, beta, trans, upper = is_upper(fillmode))
  .Call(C_blas, routine, a, b, out, c(shape, shape, square), options)
}

read_matrix <- function(x, name, transposed = FALSE) {
  values <- reshaped(read_values(x, name), list(dim = as_dim(read_shape(x, name))))
  if (transposed) t(values) else values
}

# RCUDA has no `tol`, so a matrix that is only badly scaled must not count as singular.
invert_at_any_scale <- function(x) {
  tryCatch(solve(x), cuarray_numerical_error = function(error) {
    balancing <- function(m) 2^-round(log2(reduce_columns(abs(m), "max")))
    rows <- balancing(t(x))
    columns <- balancing(x * rows)
    if (!all(is.finite(c(rows, columns)))) {
      stop(error)
    }
    inverse <- solve(sweep(x * rows, 2L, columns, "*"))
    sweep(inverse * columns, 2L, rows, "*")
  })
}

# nolint start: object_name_linter.

#' @rdname cuarray-rcuda-blas
#' @export
mmgpu <- function(X, Y) {
  left <- read_shape(X, "X")
  right <- read_shape(Y, "Y")
  shape <- product_extents(left, right, c("'X'", "'Y'"))
  .Call(C_blas, "gemm", X, Y, new_buffer(NULL, shape), c(left, right, shape), blas_options())
}

#' @rdname cuarray-rcuda-blas
#' @export
gemmgpu <- function(transa = 1, transb = 1, alpha = 1, A, B, beta = 0, C) {
  transa <- is_transposed(transa, "transa")
  transb <- is_transposed(transb, "transb")
  left <- read_shape(A, "A")
  right <- read_shape(B, "B")
  shape <- product_extents(
    transposed_shape(left, transa), transposed_shape(right, transb), c("op(A)", "op(B)")
  )
  require_shape(written_shape(C, "C"), "C", shape)
  .Call(C_blas, "gemm", A, B, C, c(left, right, shape), blas_options(alpha, beta, transa, transb))
}

#' @rdname cuarray-rcuda-blas
#' @export
symmgpu <- function(sidemode = 1, fillmode = 1, alpha = 1, A, B, beta = 0, C) {
  left <- is_left(sidemode)
  options <- blas_options(alpha, beta, upper = is_upper(fillmode), left = left)
  multiply_from_side("symm", A, B, C, left, options)
}

#' @rdname cuarray-rcuda-blas
#' @export
syrkgpu <- function(fillmode = 1, trans = 1, alpha = 1, A, beta = 0, C) {
  update_triangle("syrk", A, NULL, C, fillmode, trans, alpha, beta)
}

#' @rdname cuarray-rcuda-blas
#' @export
syr2kgpu <- function(fillmode = 1, trans = 1, alpha = 1, A, B, beta = 0, C) {
  update_triangle("syr2k", A, B, C, fillmode, trans, alpha, beta)
}

#' @rdname cuarray-rcuda-blas
#' @export
trmmgpu <- function(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B, C) {
  left <- is_left(sidemode)
  options <- triangle_options(fillmode, trans, diagmode, alpha = alpha, left = left)
  multiply_from_side("trmm", A, B, C, left, options)
}

#' @rdname cuarray-rcuda-blas
#' @export
trsmgpu <- function(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B) {
  left <- is_left(sidemode)
  options <- triangle_options(fillmode, trans, diagmode, alpha = alpha, left = left)
  shape <- written_shape(B, "B")
  .Call(C_blas, "trsm", A, NULL, B, c(side_shape(A, shape, left), no_shape, shape), options)
}

#' @rdname cuarray-rcuda-blas
#' @export
tgpu <- function(X) {
  values <- read_matrix(X, "X", TRUE)
  new_buffer(values, dim(values))
}

#' @rdname cuarray-rcuda-blas
#' @export
inversegpu <- function(X) {
  values <- read_matrix(X, "X")
  if (square_order(dim(values), "X") > 0L) {
    values <- tryCatch(invert_at_any_scale(values), cuarray_numerical_error = function(error) {
      message <- paste0("the inverse of 'X' is NaN: ", conditionMessage(error))
      warning(warningCondition(message, class = "cuarray_singular_warning"))
      gpu_array(NaN, dim(values))
    })
  }
  new_buffer(values, dim(values))
}

#' @rdname cuarray-rcuda-blas
#' @export
geamgpu <- function(transa = 1, transb = 1, alpha = 1, A, B, beta = 0, C) {
  transa <- is_transposed(transa, "transa")
  transb <- is_transposed(transb, "transb")
  alpha <- first_number(alpha, "alpha")
  beta <- first_number(beta, "beta")
  shape <- written_shape(C, "C")
  require_shape(read_shape(A, "A"), "A", transposed_shape(shape, transa))
  require_shape(read_shape(B, "B"), "B", transposed_shape(shape, transb))
  # As in BLAS, a matrix whose factor is zero is not read.
  term <- function(factor, ...) if (identical(factor, 0)) 0 else factor * read_matrix(...)
  overwrite_buffer(C, term(alpha, A, "A", transa) + term(beta, B, "B", transb))
}

#' @rdname cuarray-rcuda-blas
#' @export
dgmmgpu <- function(sidemode = 1, A, x, C) {
  margin <- 2L - is_left(sidemode)
  shape <- read_shape(A, "A")
  x_shape <- read_shape(x, "x")
  require_shape(written_shape(C, "C"), "C", shape)
  is_row <- x_shape[[1L]] == 1L && x_shape[[2L]] != 1L
  require_shape(x_shape, "x", transposed_shape(c(shape[[margin]], 1L), is_row))
  strides <- if (margin == 1L) c(1, 0) else c(0, 1)
  factors <- .Call(C_strided_view, read_values(x, "x"), 0, shape, strides, NULL)
  overwrite_buffer(C, read_values(A, "A") * factors)
}

# nolint end

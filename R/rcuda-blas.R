# RCUDA's BLAS of levels 1 and 2. R/rcuda-matrices.R has level 3.

#' RCUDA's functions: BLAS
#'
#' Matrix operations for scripts written for RCUDA: see [cuarray-rcuda]. Each overwrites its last
#' buffer and returns it, except that `mvgpu()`, `mmgpu()`, `tgpu()` and `inversegpu()` make a new
#' one. An input may overlap the output. In the table, `x'` is the transpose, `op(A)` is `A` or its
#' transpose as `trans` says, and `sym(A)` and `tri(A)` are the symmetric and triangular matrices
#' made from the triangle of `A` that `fillmode` names.
#'
#' | Function | Does |
#' | --- | --- |
#' | `axpygpu`, `copygpu`, `scalgpu` | `y <- alpha x + y`, `y <- x`, `x <- alpha x` |
#' | `mvgpu`, `mmgpu` | The product of `X` with `y` or `Y` |
#' | `tgpu`, `inversegpu` | `t(X)`, `solve(X)` |
#' | `gemvgpu`, `gbmvgpu` | `y <- alpha op(A) x + beta y` |
#' | `symvgpu`, `sbmvgpu` | `y <- alpha sym(A) x + beta y` |
#' | `trmvgpu`, `tbmvgpu` | `x <- op(tri(A)) x` |
#' | `trsvgpu`, `tbsvgpu` | `x <- solve(op(tri(A)), x)` |
#' | `gergpu` | `A <- A + alpha x y'` |
#' | `syrgpu`, `syr2gpu` | `A <- A + alpha x x'`, `A <- A + alpha (x y' + y x')` |
#' | `gemmgpu` | `C <- alpha op(A) op(B) + beta C` |
#' | `symmgpu` | `C <- alpha B sym(A) + beta C` |
#' | `syrkgpu` | `C <- alpha op(A) op(A)' + beta C` |
#' | `syr2kgpu` | `C <- alpha (op(A) op(B)' + op(B) op(A)') + beta C` |
#' | `trmmgpu` | `C <- alpha B op(tri(A))` |
#' | `trsmgpu` | `B <- alpha B solve(op(tri(A)))` |
#' | `geamgpu` | `C <- alpha op(A) + beta op(B)` |
#' | `dgmmgpu` | `C <- A diag(x)` |
#'
#' A symmetric update writes only one triangle. With `beta = 0`, the output's old values are not
#' read. The triangular solvers do not look for zeros on the diagonal. `inversegpu()` gives NaN and
#' a `cuarray_singular_warning` if the matrix is singular even with its rows and columns scaled.
#'
#' `gbmvgpu`, `sbmvgpu`, `tbmvgpu` and `tbsvgpu` take a band matrix. `A` has that matrix's full
#' dimensions, but holds BLAS's band storage in its top rows: element `[i, j]` is in row
#' `ku + 1 + i - j` of column `j`, where `ku` is `k` for an upper triangle, and 0 for a lower one.
#'
#' @param x,y Vectors. `axpygpu()`, `copygpu()` and `scalgpu()` take any shape, and `dgmmgpu()` a
#'   row or a column. The others need the right number of rows, and use the first column.
#' @param A,B,C,X,Y Matrices.
#' @param alpha,beta Numbers.
#' @param trans,transa,transb 1 for the matrix itself, and 2 or 3 for its transpose.
#' @param fillmode 1 for the lower triangle, and 2 for the upper.
#' @param diagmode 1 for the stored diagonal, and 2 for ones.
#' @param sidemode 1 puts the symmetric, triangular or diagonal matrix on the **right**, as in the
#'   table, and 2 on the left. That is what RCUDA computes, though its manual says the reverse.
#' @param kl,ku,k The numbers of diagonals below, above, or on one side of the main one.
#' @return A `gpuBuffer`.
#' @examples
#' a <- creategpu(c(2, 1, 0, 3), 2, 2)
#' x <- creategpu(c(4, 8))
#' trsvgpu(A = a, x = x)
#' gathergpu(x)
#'
#' product <- creategpu(numeric(4), 2, 2)
#' gemmgpu(transa = 2, A = a, B = a, C = product)
#' @name cuarray-rcuda-blas
NULL

# The order is that of BlasCall in src/core/buffers/backend.h.
blas_options <- function(
  alpha = 1,
  beta = 0,
  trans = FALSE,
  trans_b = FALSE,
  upper = FALSE,
  unit = FALSE,
  left = FALSE,
  band = c(0, 0)
) {
  c(
    first_number(alpha, "alpha"), first_number(beta, "beta"), trans, trans_b, upper, unit, left,
    band
  )
}

no_shape <- c(0, 0)

is_upper <- function(fillmode) is_nondefault_mode(fillmode, "fillmode")

triangle_options <- function(fillmode, trans, diagmode, ...) {
  blas_options(
    upper = is_upper(fillmode), trans = is_transposed(trans),
    unit = is_nondefault_mode(diagmode, "diagmode"), ...
  )
}

# The shape of the column that an argument contributes.
column_shape <- function(shape, name, rows) {
  if (shape[[1L]] != rows || (shape[[2L]] == 0L && rows > 0L)) {
    stop_cuarray(
      "shape", "'", name, "' must be a column of ", rows, " rows, not ",
      paste(shape, collapse = " x ")
    )
  }
  c(rows, 1)
}

read_column <- function(x, name, rows) column_shape(read_shape(x, name), name, rows)

# The buffer that is x's first column.
written_column <- function(x, name, rows) {
  column_shape(written_shape(x, name), name, rows)
  if (x@n == 1L) x else gpu_view(x, rows, 1L)
}

# The diagonals below and above the main one, which must fit the rows that store them.
band_widths <- function(rows, ...) {
  given <- list(...)
  widths <- mapply(function(k, name) check_sizes(first_number(k, name), name), given, names(given))
  if (sum(widths) + 1 > rows) {
    stop_cuarray(
      "shape", "a band of ", describe_count(sum(widths) + 1), " diagonals does not fit the ", rows,
      " rows of 'A'"
    )
  }
  c(widths, 0)[1:2]
}

with_extents <- function(x, shape) if (all(c(x@m, x@n) == shape)) x else `dim<-`(x, shape)

transposed_shape <- function(shape, transposed) if (transposed) rev(shape) else shape

multiply_vector <- function(routine, a, x, y, options, shape, transposed = FALSE) {
  extents <- transposed_shape(shape, transposed)
  shapes <- c(shape, read_column(x, "x", extents[[2L]]), extents[[1L]], 1)
  .Call(C_blas, routine, a, x, written_column(y, "y", extents[[1L]]), shapes, options)
}

square_shape <- function(a) rep(square_order(read_shape(a, "A"), "A"), 2L)

apply_triangle <- function(routine, a, x, fillmode, trans, diagmode, k) {
  shape <- square_shape(a)
  order <- shape[[1L]]
  band <- if (startsWith(routine, "tb")) band_widths(order, k = k) else c(0, 0)
  options <- triangle_options(fillmode, trans, diagmode, band = band)
  x <- written_column(x, "x", order)
  .Call(C_blas, routine, a, NULL, x, c(shape, no_shape, order, 1), options)
}

# nolint start: object_name_linter.

#' @rdname cuarray-rcuda-blas
#' @export
axpygpu <- function(x, y, alpha = 1) {
  if (.Call(C_quick_axpy, x, y, alpha)) {
    return(y)
  }
  shape <- pair_shape(read_shape(x, "x"), written_shape(y, "y"))
  .Call(C_blas, "axpy", x, NULL, y, c(no_shape, no_shape, shape), blas_options(alpha))
  with_extents(y, shape)
}

#' @rdname cuarray-rcuda-blas
#' @export
copygpu <- function(x, y) {
  shape <- pair_shape(read_shape(x, "x"), written_shape(y, "y"))
  with_extents(overwrite_buffer(y, x), shape)
}

#' @rdname cuarray-rcuda-blas
#' @export
scalgpu <- function(x, alpha = 1) {
  alpha <- first_number(alpha, "alpha")
  written_shape(x, "x")
  overwrite_buffer(x, alpha * borrow_buffer(x))
}

#' @rdname cuarray-rcuda-blas
#' @export
mvgpu <- function(X, y) {
  shape <- read_shape(X, "X")
  read_column(y, "y", shape[[2L]])
  multiply_vector("gemv", X, y, new_buffer(NULL, c(shape[[1L]], 1L)), blas_options(), shape)
}

#' @rdname cuarray-rcuda-blas
#' @export
gemvgpu <- function(trans = 1, alpha = 1, A, x, beta = 0, y) {
  trans <- is_transposed(trans)
  multiply_vector("gemv", A, x, y, blas_options(alpha, beta, trans), read_shape(A, "A"), trans)
}

#' @rdname cuarray-rcuda-blas
#' @export
gbmvgpu <- function(trans = 1, kl, ku, alpha = 1, A, x, beta = 0, y) {
  trans <- is_transposed(trans)
  shape <- read_shape(A, "A")
  options <- blas_options(alpha, beta, trans, band = band_widths(shape[[1L]], kl = kl, ku = ku))
  multiply_vector("gbmv", A, x, y, options, shape, trans)
}

#' @rdname cuarray-rcuda-blas
#' @export
symvgpu <- function(fillmode = 1, alpha = 1, A, x, beta = 0, y) {
  options <- blas_options(alpha, beta, upper = is_upper(fillmode))
  multiply_vector("symv", A, x, y, options, square_shape(A))
}

#' @rdname cuarray-rcuda-blas
#' @export
sbmvgpu <- function(fillmode = 1, k, alpha = 1, A, x, beta = 0, y) {
  shape <- square_shape(A)
  options <- blas_options(
    alpha, beta, upper = is_upper(fillmode), band = band_widths(shape[[1L]], k = k)
  )
  multiply_vector("sbmv", A, x, y, options, shape)
}

#' @rdname cuarray-rcuda-blas
#' @export
trmvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, A, x) {
  apply_triangle("trmv", A, x, fillmode, trans, diagmode)
}

#' @rdname cuarray-rcuda-blas
#' @export
tbmvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, k, A, x) {
  apply_triangle("tbmv", A, x, fillmode, trans, diagmode, k)
}

#' @rdname cuarray-rcuda-blas
#' @export
trsvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, A, x) {
  apply_triangle("trsv", A, x, fillmode, trans, diagmode)
}

#' @rdname cuarray-rcuda-blas
#' @export
tbsvgpu <- function(fillmode = 1, trans = 1, diagmode = 1, k, A, x) {
  apply_triangle("tbsv", A, x, fillmode, trans, diagmode, k)
}

#' @rdname cuarray-rcuda-blas
#' @export
gergpu <- function(alpha = 1, x, y, A) {
  shape <- written_shape(A, "A")
  shapes <- c(read_column(x, "x", shape[[1L]]), read_column(y, "y", shape[[2L]]), shape)
  .Call(C_blas, "ger", x, y, A, shapes, blas_options(alpha))
}

#' @rdname cuarray-rcuda-blas
#' @export
syrgpu <- function(fillmode = 1, alpha = 1, x, A) {
  order <- square_order(written_shape(A, "A"), "A")
  shapes <- c(read_column(x, "x", order), no_shape, order, order)
  .Call(C_blas, "syr", x, NULL, A, shapes, blas_options(alpha, upper = is_upper(fillmode)))
}

#' @rdname cuarray-rcuda-blas
#' @export
syr2gpu <- function(fillmode = 1, alpha = 1, x, y, A) {
  order <- square_order(written_shape(A, "A"), "A")
  shapes <- c(read_column(x, "x", order), read_column(y, "y", order), order, order)
  .Call(C_blas, "syr2", x, y, A, shapes, blas_options(alpha, upper = is_upper(fillmode)))
}

# nolint end

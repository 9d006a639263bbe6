#' @name cuarray-methods
#' @section Dense algebra:
#' `qr()` gives a list of class `"qr"` in base R's layout. Its `qr` and `qraux` are on the device,
#' and its `rank` and `pivot` are plain. `qr.coef()` and its kin, `solve()`, `backsolve()` and
#' `kronecker()` run on the device if either argument is there. `qr()` takes about twice as long
#' when it finds an aliased column. For complex input or `LAPACK = TRUE` it chooses its pivots one
#' column at a time, which is slower still.
#'
#' cuSOLVER's eigenvalue and singular value routines can fail from an order of about 19,000.
#' A result that is not finite, or singular values whose squares do not sum to the matrix's, is an
#' error of class `cuarray_numerical_error`.
#'
#' These go through the host:
#' * `chol(pivot = TRUE)`, and `isSymmetric()` with further arguments other than `check.attributes`.
#' * `solve`, `chol`, `chol2inv`, `determinant`, `rcond` and a fully pivoted `qr` of a matrix with
#'   values that are not finite. Whether those are an error depends on R's version and its LAPACK.
#' * Complex input whose imaginary parts base R discards, as in `backsolve()`.
#'
#' `row()` and `col()` with `as.factor = TRUE` give plain factors.
NULL

#' @name cuarray-differences
#' @section Dense algebra:
#' * Factorisations agree with R's to rounding, which an ill-conditioned matrix magnifies. That
#'   includes which of the two errors a singular system gets, and the reflectors that `qr()` makes
#'   for aliased columns. A row of `qr.R()` and that column of `qr.Q()` can both change sign, where
#'   the element that decides it is zero but for rounding.
#' * Eigenvectors and singular vectors agree up to sign, or a complex factor of modulus 1. Where
#'   values are equal, the vectors span the same space. Eigenvalues of equal modulus, such as a
#'   permutation's, can come in another order, except for a conjugate pair.
#' * `crossprod(x, x * w)` of a tall matrix, with a weight for each row, can be exactly symmetric.
#'   In R its two triangles differ by rounding, or where some of `x * w` overflows or underflows.
#' * `solve()` estimates the condition number only if a trial solve leaves room for doubt. About one
#'   in a million matrices that just miss `tol` may therefore be solved where R refuses.
#' * For floats, the default `tol` of `solve()` and `isSymmetric()` is based on single precision's
#'   epsilon, `2^-23`, and `isSymmetric()` first scales a matrix of small values up to 1. `qr()`
#'   works in double precision and rounds its result.
NULL

#' @name cuarray-methods
#' @section Dense algebra:
#' `qr()` gives a list of class `"qr"` in base R's layout, with `qr` and `qraux` on the device. The
#' `qr.*` functions, `solve()`, `backsolve()` and `kronecker()` run on the device if either argument
#' is there. `qr()` takes about twice as long if a column is aliased (linearly dependent on earlier
#' ones), and longer still for complex input or `LAPACK = TRUE`.
#'
#' On a GPU, `eigen()` and `svd()` can fail from about 19,000 rows and columns. A result that is not
#' finite, or singular values whose squares do not sum to the matrix's sum of squares, raise a
#' `cuarray_numerical_error`.
#'
#' These run on the host:
#' * `chol(pivot = TRUE)`, and `isSymmetric()` with further arguments other than `check.attributes`.
#' * `solve`, `chol`, `chol2inv`, `determinant`, `rcond` and a fully pivoted `qr` of a matrix with
#'   values that are not finite. Whether those are an error depends on R's version and its LAPACK.
#' * Complex input whose imaginary parts base R discards, as in `backsolve()`.
#' * `row()` and `col()` with `as.factor = TRUE`, which give plain factors.
NULL

#' @name cuarray-differences
#' @section Dense algebra:
#' * Factorisations agree with R's to rounding, which an ill-conditioned matrix magnifies. Rounding
#'   also decides whether a system is called "exactly" or "computationally" singular, the
#'   Householder vectors of aliased columns in `qr()`, and, where a pivot is nearly zero, the sign
#'   of a row of `qr.R()` and the matching column of `qr.Q()`.
#' * Complex eigenvectors and singular vectors agree up to a factor of modulus 1. Those of a
#'   repeated value span the same space as R's. Eigenvalues of equal modulus can come in another
#'   order, except within a conjugate pair.
#' * For floats, the default `tol` of `solve()` and `isSymmetric()` is based on single precision's
#'   epsilon, `2^-23`, and `isSymmetric()` first scales a matrix of small values up to 1. `qr()`
#'   works in double precision and rounds its result.
NULL

#' Sparse matrices on the device
#'
#' A `gpuSparse` is a sparse matrix on the device. [as_gpu()] makes one from any sparse class of the
#' Matrix package, and `gpu_sparse()` from a dense matrix or from triplets (row, column, value).
#' [as_host()] gives back a `dgCMatrix`, and `as.matrix()` a plain matrix.
#'
#' @section Operations:
#' These run on the device and give the Matrix package's values. A dense result is a [gpuArray], and
#' is refused if it could never fit in memory. The other operand may be a `gpuSparse`, a Matrix, or
#' a plain or device vector or matrix.
#' * `%*%`, `crossprod` and `tcrossprod`. Two sparse matrices give a sparse one.
#' * Arithmetic, comparisons, logic and functions such as `log1p`. The result is sparse if zeros
#'   stay zero. `A * v` scales rows, and `sweep(A, 2, v, "*")` or `A %*% Diagonal(x = v)`
#'   columns. Matrix's `Diagonal()` of an array is a `gpuSparse`.
#' * `t`, `[`, `cbind`, `rbind`, `which`, `diag`, `diff`, `dim`, `dimnames` and `isSymmetric`.
#' * `sum`, `mean`, `min`, `max` and the like, `norm`, and row and column sums and means.
#' * `rowsum`, `cov`, `cor`, `var`, `sd`, and MatrixGenerics' `rowVars`, `colMedians` and the like.
#'   These give the values of the dense matrix, without making it unless the result is as large.
#' * `backsolve`, `forwardsolve`, and `solve` of a triangular matrix.
#' * Matrix's `nnzero`, `tril` and `triu`.
#'
#' `[<-`, `kronecker`, `chol`, `qr`, `determinant`, and `solve` of any other matrix run on the host;
#' see [gpu_cg()] for solvers on the device. Functions that need the dense matrix either call
#' `as.matrix()` or tell you to. `saveRDS()` saves the entries.
#'
#' @section Storage:
#' A matrix is compressed by rows or by columns, at 12 bytes for each stored double. If an operation
#' needs the other form, that is built once and kept, which doubles the memory. `rbind`, `cbind` and
#' products can make more than 2^31 - 1 entries. The iterative solvers take such a matrix, but it
#' cannot be factored, solved directly, or multiplied by another sparse one.
#'
#' Comparisons, and logical or pattern matrices, have logical entries, and `as_host()` gives an
#' `lgCMatrix`. Matrix has no class for complex entries or for more than 2^31 - 1, so for those
#' `as_host()` gives a list of `i`, `j`, `x`, `dims` and `dimnames`.
#'
#' @param x Alone, a matrix, vector or data frame on the host or the device. Every element but an
#'   exact zero becomes an entry, NA too. With `i` and `j`, the values, which are recycled; the
#'   default is 1.
#' @param i,j Row and column numbers, in any order. Values with the same position are added.
#' @param dims The numbers of rows and columns. The default is the largest in `i` and `j`. Given
#'   alone, it makes a matrix of zeros.
#' @param dimnames As for a matrix.
#' @param type `"double"`, `"float"`, `"complex"` or `"cfloat"`. `NULL` keeps the type, except that
#'   integers, and the logical values of triplets, become doubles.
#' @return A `gpuSparse`.
#' @seealso [gpu_cg()], [gpu_svds()], and `vignette("sparse", "cuarray")`.
#' @aliases gpuSparse gpuSparse-class
#' @examples
#' a <- gpu_sparse(i = c(3, 1, 2, 3), j = c(1, 1, 2, 1), x = c(1, 2, -4, 5), dims = c(3, 2))
#' a
#' a %*% c(1, 10)
#' as.matrix(crossprod(a))
#' colSums(log1p(abs(a)))
#' @export
gpu_sparse <- function(x, i, j, dims = NULL, dimnames = NULL, type = NULL) {
  if (!is.null(dims)) {
    dims <- as_dim(check_sizes(dims, "dims", 2L))
  }
  if (missing(i) != missing(j) || (missing(x) && missing(i) && is.null(dims))) {
    stop_cuarray("argument", "give a matrix 'x', or both 'i' and 'j', or 'dims' alone")
  }
  result <- if (!missing(i)) {
    sparse_from_triplets(i, j, if (missing(x)) 1 else x, dims)
  } else if (missing(x)) {
    new_sparse(empty_layout(dims[[1L]], dims[[2L]], "double"), FALSE)
  } else {
    as_sparse(x, "x")
  }
  if (!is.null(dims) && !identical(dims, dim(result))) {
    stop_cuarray(
      "shape", "'dims' is ", describe_value(dims), ", but 'x' is ", describe_shape(result)
    )
  }
  if (!is.null(dimnames)) {
    dimnames(result) <- dimnames
  }
  sparse_of_type(result, type)
}

# `ptr` is a cell that holds list(format, starts, indices, values), which is also how the matrix is
# saved. Those are the parts of a layout by columns if `by_column`, and otherwise by rows.
#' @exportClass gpuSparse
setClass(
  "gpuSparse",
  slots = c(ptr = "externalptr", by_column = "logical", Dim = "integer", Dimnames = "list")
)

sparse_format <- 1L

is_sparse <- function(x) isS4(x) && inherits(x, "gpuSparse")

refuse_sparse <- function(name) {
  stop_cuarray(
    "argument", name, " does not take a gpuSparse: see ?gpu_sparse, or call as.matrix() first"
  )
}

is_host_matrix <- function(x) isS4(x) && inherits(x, "Matrix")

is_host_sparse <- function(x) is_host_matrix(x) && !inherits(x, "denseMatrix")

saved_parts <- function(layout) list(sparse_format, layout$starts, layout$indices, layout$values)

new_sparse <- function(layout, by_column, dimnames = NULL) {
  cell <- .Call(C_new_cell, saved_parts(layout))
  # A worker that is sent this loads the package, without which R would not find its operators.
  attr(cell, "home") <- topenv()
  cache <- .Call(C_cell_cache, cell)
  cache$own <- layout
  extents <- as_dim(c(line_count(layout), layout$width))
  new(
    "gpuSparse", ptr = cell, by_column = by_column, Dim = if (by_column) rev(extents) else extents,
    Dimnames = dimnames %or% list(NULL, NULL)
  )
}

own_layout <- function(x) .Call(C_cell_cache, x@ptr)$own %or% restore_layout(x)

# A sparse matrix's entries, or a dense one itself.
stored_values <- function(x) if (is_sparse(x)) own_layout(x)$values else x

layout_by <- function(x, column) {
  if (x@by_column == column) {
    return(own_layout(x))
  }
  cache <- .Call(C_cell_cache, x@ptr)
  cache$crossed %or% (cache$crossed <- transpose_layout(own_layout(x)))
}

# A matrix with x's entries and other values.
with_entry_values <- function(x, values) {
  new_sparse(with_values(own_layout(x), values), x@by_column, x@Dimnames)
}

# Uploads a matrix that was read from a file. Kernels trust a layout, so it is checked.
restore_layout <- function(x) {
  saved <- .Call(C_read_cell, x@ptr)
  extents <- if (x@by_column) rev(x@Dim) else x@Dim
  known <- is.list(saved) && length(saved) == 4L && identical(saved[[1L]], sparse_format)
  layout <- if (known && all_operands(saved[-1L]) && length(saved[[2L]]) == extents[[1L]] + 1) {
    new_layout(saved[[2L]], saved[[3L]], saved[[4L]], extents[[2L]])
  }
  if (is.null(layout) || !is_valid_layout(layout)) {
    stop_cuarray("argument", "the gpuSparse is damaged, or was saved by a newer cuarray")
  }
  .Call(C_write_cell, x@ptr, saved_parts(layout))
  cache <- .Call(C_cell_cache, x@ptr)
  cache$own <- layout
}

is_valid_layout <- function(layout) {
  ends <- c(layout$starts[[1L]], layout$starts[[length(layout$starts)]])
  isTRUE(
    length(layout$values) == length(layout$indices) &&
      all(ends == c(0, length(layout$indices))) &&
      all(line_lengths(layout) >= 0L) &&
      all(layout$indices >= 0L & layout$indices < layout$width) &&
      (length(layout$indices) < 2L || has_rising_indices(layout))
  )
}

has_rising_indices <- function(layout) {
  rises <- function(x) subvector(x, 1, length(x) - 1) > subvector(x, 0, length(x) - 1)
  all(rises(layout$indices) | rises(entry_lines(layout)))
}

sparse_of_type <- function(x, type) {
  values <- stored_values(x)
  if (identical(check_type(type, values), type_of(values))) {
    return(x)
  }
  if (type %in% c("logical", "integer")) {
    stop_cuarray(
      "argument", "'type' of a gpuSparse must be a floating-point type, not \"", type, "\""
    )
  }
  with_entry_values(x, gpu_eval(cast(values, type)))
}

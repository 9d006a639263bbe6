#' Partial SVD for Bioconductor
#'
#' Give this as `BSPARAM` to BiocSingular's `runSVD()` and `runPCA()`, or to a function that is
#' built on them, such as scater's `runPCA()`. They then use [gpu_svds()], and give plain matrices.
#'
#' The data may be a matrix, a sparse Matrix, one of cuarray's objects, or a `DelayedArray` such as
#' an `HDF5Array`. Sparse data stays sparse. What would take over a quarter of the device's memory
#' is read in blocks.
#'
#' @param tol,maxit As for [gpu_svds()].
#' @return A `BiocSingularParam`.
#' @examplesIf requireNamespace("BiocSingular", quietly = TRUE)
#' BiocSingular::runPCA(as.matrix(USArrests), 2, scale = TRUE, BSPARAM = gpu_svd_param())$sdev
#' @export
gpu_svd_param <- function(tol = 1e-8, maxit = 1000) {
  if (!requireNamespace("BiocSingular", quietly = TRUE)) {
    stop_cuarray("argument", "gpu_svd_param() needs the BiocSingular package")
  }
  require_count(maxit, "maxit")
  state$new_svd_param(
    deferred = TRUE, fold = Inf, tol = check_number(tol, "tol", TRUE), maxit = as.double(maxit)
  )
}

# The class extends one of BiocSingular's, so it is set when that package is loaded.
set_svd_param <- function(namespace) {
  where <- method_home()
  state$new_svd_param <- setClass(
    "GpuSvdParam", slots = c(tol = "numeric", maxit = "numeric"),
    contains = getClass("BiocSingularParam", where = namespace)@className, where = where
  )
  # nolint start: object_name_linter.
  setMethod(
    namespace$runSVD, "GpuSvdParam", where = where,
    function(x, k, nu = k, nv = k, center = FALSE, scale = FALSE, BPPARAM, ..., BSPARAM) {
      run_svd(x, c(k, nu, nv), center %or% FALSE, scale %or% FALSE, BSPARAM)
    }
  )
  # nolint end
}

# `wanted` counts the values, the left vectors and the right ones.
run_svd <- function(x, wanted, center, scale, settings) {
  if (any(wanted > min(dim(x)))) {
    warning("more singular values/vectors requested than available", call. = FALSE)
  }
  wanted <- lapply(base::pmin(wanted, min(dim(x))), seq_len)
  found <- if (any(lengths(wanted) > 0L)) {
    k <- max(lengths(wanted))
    as_host(gpu_svds(svd_operand(x), k, center, scale, settings@tol, settings@maxit))
  } else {
    list(d = numeric(), u = base::matrix(0, nrow(x), 0L), v = base::matrix(0, ncol(x), 0L))
  }
  list(
    d = found$d[wanted[[1L]]],
    u = `rownames<-`(found$u[, wanted[[2L]], drop = FALSE], rownames(x)),
    v = `rownames<-`(found$v[, wanted[[3L]], drop = FALSE], colnames(x))
  )
}

svd_operand <- function(x) {
  if (is_gpu(x) || is_blocks(x)) {
    return(x)
  }
  fits <- function(bytes) bytes <= memory_limit() / 4
  if (is(x, "DelayedArray") && DelayedArray::is_sparse(x)) {
    return(delayed_sparse_operand(x, fits))
  }
  if (is_host_sparse(x)) {
    return(if (fits(12 * Matrix::nnzero(x, TRUE))) x else gpu_blocks(x))
  }
  if (!fits(8 * prod(dim(x)))) gpu_blocks(x) else if (is.data.frame(x)) x else as.matrix(x)
}

# Its entries are counted only by reading it, so blocks are kept for as long as they fit.
delayed_sparse_operand <- function(x, fits) {
  size <- max(2^26 %/% ncol(x), 1)
  read <- function(k) {
    rows <- ((k - 1) * size + 1):min(k * size, nrow(x))
    as(x[rows, , drop = FALSE], "dgCMatrix")
  }
  count <- ceiling(nrow(x) / size)
  layouts <- list()
  entries <- 0
  for (k in seq_len(count)) {
    layouts[[k]] <- layout_by(as_gpu(read(k)), FALSE)
    entries <- entries + length(layouts[[k]]$values)
    if (!fits(24 * entries)) {
      return(gpu_blocks(read = read, count = count))
    }
  }
  new_sparse(join_lines(layouts), FALSE)
}

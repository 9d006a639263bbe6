#' @name cuarray-methods
#' @section Sparse matrices:
#' [gpu_sparse()] lists what runs on a `gpuSparse`. An operation between a Matrix object and a dense
#' device array runs on the host, so move the Matrix with [as_gpu()] first.
NULL

#' @name cuarray-differences
#' @section Sparse matrices:
#' Compared with the Matrix package:
#' * A `gpuSparse` is not a vector, so a function with no method for it needs [as_host()] first. It
#'   keeps no symmetric or triangular form, and a pattern matrix comes back as a logical one.
#' * Dense results are `gpuArray`s, which come back as plain matrices, and `solve(a, b)` of a vector
#'   is a vector.
#' * Results have Matrix's values, but may differ in which zeros they store.
NULL

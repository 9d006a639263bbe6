# What the Matrix package needs beyond the table's methods. It is set when Matrix is loaded, because
# loading it here would slow every garbage collection.

set_matrix_coercions <- function(namespace) {
  targets <- c(
    "Matrix", "denseMatrix", "sparseMatrix", "CsparseMatrix", "RsparseMatrix", "TsparseMatrix",
    "generalMatrix", "dgCMatrix", "dgeMatrix"
  )
  classes <- lapply(targets, function(class) getClass(class, where = namespace)@className)
  set_coercions(c("gpuArray", "gpuBuffer", "gpuSparse"), classes, method_home())
}

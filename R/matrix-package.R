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

# Matrix() is not generic, and takes any S4 object that it does not know for a vector. If it is
# the caller, it is made to return what it gives for the plain matrix.
restart_matrix_constructor <- function(caller, x) {
  if (caller > 0L && identical(sys.function(caller), Matrix::Matrix)) {
    frame <- sys.frame(caller)
    arguments <- given_arguments(names(formals(Matrix::Matrix)), frame)
    arguments$data <- to_host(x, "Matrix")
    do.call("return", list(call_with(Matrix::Matrix, arguments)), envir = frame)
  }
}

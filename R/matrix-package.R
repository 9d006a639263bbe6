# Methods for an array beside one of the Matrix package's classes. Without them, which of its
# methods is reached depends on its version. They are set when Matrix is loaded, because loading
# it here would slow every garbage collection.
register_matrix_methods <- function() {
  home <- asNamespace("Matrix")
  where <- new.env(parent = topenv())
  setPackageName("cuarray", where)
  for (name in c("Arith", "Compare", "Logic", "%*%", "crossprod", "tcrossprod", "solve", "kronecker", "cbind2", "rbind2")) {
    generic <- getGeneric(name, where = home)
    method <- matrix_method(formals(generic))
    for (class in c("Matrix", "sparseVector")) {
      other <- getClass(class, where = home)@className
      setMethod(generic, list(other, "gpuOperand"), method, where = where)
      setMethod(generic, list("gpuOperand", other), method, where = where)
    }
  }
}

# A method with the generic's own arguments, which downloads the first two and dispatches again.
matrix_method <- function(arguments) {
  operands <- lapply(names(arguments)[1:2], as.name)
  body <- bquote({
    .(operands[[1L]]) <- to_host(.(operands[[1L]]), .Generic)
    .(operands[[2L]]) <- to_host(.(operands[[2L]]), .Generic)
    callGeneric()
  })
  as.function(c(arguments, body), envir = topenv())
}

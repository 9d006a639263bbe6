# Methods for an array beside one of the Matrix package's classes. Without them, which of its
# methods is reached depends on its version. They are set when Matrix is loaded, because loading
# it here would slow every garbage collection.
register_matrix_methods <- function() {
  home <- asNamespace("Matrix")
  where <- new.env(parent = topenv())
  setPackageName("cuarray", where)
  for (name in c(
    "Arith", "Compare", "Logic", "%*%", "crossprod", "tcrossprod", "solve", "kronecker", "cbind2",
    "rbind2"
  )) {
    generic <- getGeneric(name, where = home)
    method <- matrix_method(formals(generic), home)
    for (class in union(
      c("Matrix", "sparseVector"), classes_beside_any(c(name, unlist(generic@group)), home)
    )) {
      other <- getClass(class, where = home)@className
      setMethod(generic, list(other, "gpuOperand"), method, where = where)
      setMethod(generic, list("gpuOperand", other), method, where = where)
    }
  }
  for (class in c(
    "Matrix", "denseMatrix", "sparseMatrix", "CsparseMatrix", "RsparseMatrix", "TsparseMatrix",
    "generalMatrix"
  )) {
    convert <- eval(bquote(function(from) as(as_host(from), .(class))))
    setAs("gpuOperand", getClass(class, where = home)@className, convert, where = where)
  }
}

# The classes that Matrix pairs with "ANY" in these generics. Only an exact signature beats those.
classes_beside_any <- function(generics, home) {
  signatures <- unlist(
    lapply(generics, function(name) findMethods(getGeneric(name, where = home))@signatures), FALSE
  )
  paired <- unique(unlist(lapply(signatures, function(pair) if ("ANY" %in% pair[1:2]) pair[1:2])))
  intersect(paired, names(getClass("Matrix", where = home)@subclasses))
}

# A method with the generic's own arguments, which downloads the first two and dispatches again.
matrix_method <- function(arguments, home) {
  operands <- lapply(names(arguments)[1:2], as.name)
  body <- bquote({
    .(operands[[1L]]) <- to_host(.(operands[[1L]]), .Generic)
    .(operands[[2L]]) <- to_host(.(operands[[2L]]), .Generic)
    callGeneric()
  })
  as.function(c(arguments, body), envir = list2env(list(to_host = to_host), parent = home))
}

# Matrix() is not generic, and takes any S4 object that it does not know for a vector. If it is
# the caller, it is made to return what it gives for the plain matrix.
restart_matrix_constructor <- function(caller, x) {
  if (caller > 0L && identical(sys.function(caller), Matrix::Matrix)) {
    frame <- sys.frame(caller)
    given <- Filter(
      function(name) !eval(call("missing", as.name(name)), frame), names(formals(Matrix::Matrix))
    )
    arguments <- mget(given, frame)
    arguments$data <- to_host(x, "Matrix")
    do.call(return, list(call_with(Matrix::Matrix, arguments)), envir = frame)
  }
}

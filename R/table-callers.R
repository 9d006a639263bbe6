# The few places where what a method does depends on who called it. R offers no other way for these.
# Each has a test in test-table-callers.R that fails when R no longer behaves as described here.
# src/r/callers.cpp is the part that needs C++.

base_packages <- c("base", "graphics", "grDevices", "methods", "splines", "stats", "tools", "utils")

is_base_r_frame <- function(frame) {
  home <- topenv(sys.frame(frame))
  isNamespace(home) && environmentName(home) %in% base_packages
}

# A package's tests run in a copy of its namespace, and count as a user's code.
is_package_code <- function(frame) {
  home <- topenv(frame)
  isNamespace(home) && identical(home, .getNamespace(environmentName(home)))
}

is_frame_of <- function(frame, f) frame > 0L && identical(sys.function(frame), f)

# Packages reach base::rank() itself, which ranks an object by one R call for each comparison. It
# first takes x[!is.na(x)], so `[` gives it plain numbers.
wants_plain_subset <- function(frame) is_frame_of(frame, base::rank)

# Some versions of R keep cbind()'s `deparse.level` in its frame, and do not pass it to the method.
given_deparse_level <- function(passed) {
  generic <- sys.parent() - 1L
  kept <- if (generic > 0L) .Call(C_peek_variable, quote(deparse.level), sys.frame(generic), FALSE)
  if (length(kept) == 0L || identical(kept[[1L]], passed)) {
    return(passed)
  }
  called <- is_frame_of(generic, base::cbind) || is_frame_of(generic, base::rbind)
  if (called) sys.frame(generic)$deparse.level else passed
}

# R's own functions would take an integer64 for doubles, so a buffer gives them none.
reads_exactly <- function(x, frame) holds_64_bits(x) && !is_base_r_frame(sys.parents()[[frame]])

# R's own functions, such as replace(), assign to an argument and count on its being a copy, which a
# buffer is not. But one that is itself an assignment, such as `split<-`, acts for its caller.
assigns_to_own_copy <- function(frame) {
  is_assignment <- function(frame) identical(as.list(sys.call(frame))[2L][[1L]], quote(`*tmp*`))
  caller <- sys.parents()[[frame]]
  if (!is_base_r_frame(caller) || !is_assignment(frame)) {
    return(FALSE)
  }
  refuse_callers(caller, c("pmax", "pmin"))
  !is_assignment(caller) || assigns_to_own_copy(caller)
}

# pmax(), pmin() and marginSums() copy an S4 object's class onto their plain result, and sprintf()
# converts one after it has taken its length to be 1. Their results would be wrong.
refuse_callers <- function(frame, names, class = "gpuBuffer", remedy = "as_gpu") {
  for (name in Filter(function(name) is_frame_of(frame, baseenv()[[name]]), names)) {
    stop_cuarray(
      "argument", "base::", name, "() cannot read a ", class, ": give it ", remedy, "(x)"
    )
  }
}

# Called before the conversion `name` of one of our S4 objects.
check_converting_caller <- function(frame, x, name) {
  kind <- class(x)[[1L]]
  remedy <- if (is_buffer(x)) "as_gpu" else if (is_sparse(x)) "as.matrix" else "as_host"
  if (is_frame_of(frame, base::sprintf) && length(x) != 1L) {
    refuse_callers(frame, "sprintf", kind, remedy)
  }
  if (is.atomic(x)) {
    stop_cuarray("argument", "this function does not take a ", kind, ": call as_host() first")
  }
  if (name == "as.vector" && isNamespaceLoaded("Matrix")) {
    restart_matrix_constructor(converting_frame(frame), x)
  }
}

# Matrix() is not generic, and silently makes one column of an S4 object that it does not know. So
# it is made to return what it gives for the plain matrix.
restart_matrix_constructor <- function(caller, x) {
  if (is_frame_of(caller, Matrix::Matrix)) {
    frame <- sys.frame(caller)
    arguments <- given_arguments(names(formals(Matrix::Matrix)), frame)
    arguments$data <- to_host(x, "Matrix")
    do.call("return", list(call_with(Matrix::Matrix, arguments)), envir = frame)
  }
}

# Diagonal() is not generic either, and refuses any object. It first asks for the length of `x`,
# and is then made to return a gpuSparse.
watch_diagonal_constructor <- function(namespace) {
  method <- function(x) {
    .Call(C_length_unless_asked_by, x, parent.frame(), namespace) %or% {
      frame <- parent.frame()
      if (is_frame_of(sys.parent(), namespace$Diagonal) && is_array(frame$x)) {
        arguments <- given_arguments(names(formals(namespace$Diagonal)), frame)
        do.call("return", list(call_with(array_diagonal_matrix, arguments)), envir = frame)
      }
      .Call(C_length_unless_asked_by, x, environment(), namespace)
    }
  }
  for (leaf in paste0("gpuArray_", c("logical", "integer", "numeric"))) {
    registerS3method("length", leaf, method, baseenv())
  }
}

# Strict mode allows a download for printing, or for a conversion that the user wrote. That is one
# whose method has one of these frames, and whose caller is in no package.
is_explicit_download <- function(frames = seq_len(sys.nframe())) {
  generic_of <- function(frame) get0(".Generic", sys.frame(frame), inherits = FALSE) %or% ""
  is_users <- function(frame) {
    name <- generic_of(frame)
    is_conversion <- nzchar(name) && isTRUE(function_table[[name]]$converts)
    is_conversion && !is_package_code(sys.frame(converting_frame(sys.parents()[[frame]], name)))
  }
  any(vapply(seq_len(sys.nframe()), generic_of, "") %in% c("print", "show", "str")) ||
    any(vapply(frames, is_users, NA))
}

# The frame that wanted a conversion which this one called. It may have gone through as() or
# as.vector(), or have handed the conversion to lapply() or its kin.
converting_frame <- function(frame, name = "as.vector") {
  parents <- sys.parents()
  applied <- FALSE
  while (frame > 0L) {
    applied <- is_base_r_frame(frame) &&
      (applied || identical(get0("FUN", sys.frame(frame), inherits = FALSE), home_function(name)))
    if (!applied && !is_frame_of(frame, base::as.vector) && !is_frame_of(frame, methods::as)) {
      break
    }
    frame <- parents[[frame]]
  }
  frame
}

# R may run a finalizer between anyone's message to a worker and its reply, where ours would take
# that reply. So a finalizer writes to a cluster only within the user's own gc() or gpu_trim().
is_requested_collection <- function() {
  is_requested <- function(frame) {
    is_frame_of(frame, gpu_trim) ||
      (is_frame_of(frame, base::gc) && !is_package_code(sys.frame(sys.parents()[[frame]])))
  }
  any(vapply(seq_len(sys.nframe()), is_requested, NA))
}

# Before R 4.3 an operator calls neither method if its operands have different ones. So an array's
# method is an active binding, which is empty beside a date, a factor or a data frame.
defer_to_other_methods <- function(name, method) {
  binding <- function() {
    classes <- .Call(C_other_operand_classes)
    if (is.null(classes) || !has_operator(name, classes)) {
      return(method)
    }
    .Call(C_convert_own_operand, function(x) to_host(x, name))
  }
  methods <- baseenv()[[".__S3MethodsTable__."]]
  keys <- paste0(name, ".", c(array_leaves, "gpuArray"))
  rm(list = keys, envir = methods)
  lapply(keys, makeActiveBinding, binding, methods)
}

# The code that has the operator may be a promise from any frame.
has_operator <- function(name, classes) {
  classes <- setdiff(classes, c(array_leaves, "gpuArray"))
  keys <- paste(c(name, "Ops"), rep(classes, each = 2L), sep = ".")
  scopes <- c(baseenv()[[".__S3MethodsTable__."]], globalenv(), sys.frames())
  any(vapply(scopes, function(scope) any(vapply(keys, exists, NA, scope)), NA))
}

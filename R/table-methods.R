# Sets the table's methods: S3 methods where each function lives, and S4 methods on other packages'
# generics, which hide our masks when those packages are attached later.

# The packages whose generics get methods when they are loaded. Any other's get them when one of
# our masks hides it.
generic_packages <- c(
  "BiocGenerics", "bit64", "DelayedArray", "IRanges", "Matrix", "MatrixGenerics", "methods",
  "S4Vectors", "spam", "SparseM"
)

register_table <- function() {
  for (row in as.list(function_table)) {
    if (is.null(row$home)) {
      register_methods(row, home_function(row$name))
    }
    if (!is.null(row$operands) || !is.null(row$home)) {
      register_methods(row, register_table, plain_methods(row))
    }
  }
  if (getRversion() >= "4.3.0") {
    registerS3method("chooseOpsMethod", "gpuArray", function(x, y, ...) TRUE, baseenv())
  } else {
    for (name in unlist(lapply(c("Arith", "Compare", "Logic"), getGroupMembers))) {
      defer_to_other_methods(name, function_table[[name]]$methods$array)
    }
  }
}

# Registers a row's methods where `generic`, a function of that name, looks for them.
register_methods <- function(row, generic, more = NULL) {
  home <- topenv(environment(generic) %or% baseenv())
  if (is.null(home$.__S3MethodsTable__.)) {
    assign(".__S3MethodsTable__.", new.env(parent = baseenv()), envir = home)
  }
  methods <- c(`names<-`(row$methods, kind_classes[names(row$methods)]), more)
  if (!row$is_mask && !isTRUE(row$on_host)) {
    # R would otherwise first search in vain for a method for the leaf.
    methods[array_leaves] <- list(row$methods$array)
  }
  methods <- Filter(Negate(is.null), methods)
  keys <- paste0(row$name, ".", names(methods), recycle0 = TRUE)
  # registerS3method() would do the same, one at a time and several times as slowly.
  suppressWarnings(rm(list = keys, envir = home$.__S3MethodsTable__.))
  list2env(`names<-`(as.list(methods), keys), home$.__S3MethodsTable__.)
}

when_loaded <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), function(...) action(asNamespace(package)))
  if (isNamespaceLoaded(package)) {
    action(asNamespace(package))
  }
}

# Gives methods to the functions of another package that have the names of ours.
adopt_generics <- function(namespace) {
  shared <- c(rows_with("is_mask"), rows_with("home"))
  for (name in intersect(shared, getNamespaceExports(namespace))) {
    generic <- getExportedValue(namespace, name)
    if (is(generic, "genericFunction")) {
      adopt_generic(function_table[[name]], generic)
    } else if (!is.primitive(generic)) {
      register_methods(function_table[[name]], generic)
    }
  }
  for (name in primitive_generics()) {
    adopt_generic(function_table[[primitive_row(name)]], getGeneric(name))
  }
}

# R tries S4 methods first for these. They spare buffers and their kin the clash with another
# class's S3 method, and before R 4.3 nothing else dispatches `%*%`.
primitive_generics <- function() {
  products <- Filter(function(name) is.primitive(home_function(name)), c("crossprod", "tcrossprod"))
  c("Arith", "Compare", "Logic", "%*%", products)
}

primitive_row <- function(name) if (isGroup(name)) getGroupMembers(name)[[1L]] else name

# Sets the methods by which an S4 generic sends device objects to a row.
adopt_generic <- function(row, generic) {
  if (row$kinds == 0L) {
    return()
  }
  where <- method_home()
  known <- known_signatures(generic)
  operands <- row$operands %or% generic@signature[[1L]]
  places <- base::match(operands, generic@signature)
  # Dispatch on more arguments would change when they are evaluated, and on `...` it needs them to
  # be of one class. So for those the default gets a guard.
  width <- if (generic@generic %in% primitive_generics()) 2L else max(lengths(known), 1L)
  dispatched <- operands != "..." & !is.na(places) & places <= width
  default <- if (!all(dispatched)) selectMethod(generic, "ANY", optional = TRUE)
  if (!is.null(default) && !"C_leading_kind" %in% all.names(body(default))) {
    setMethod(generic, "ANY", compiler::cmpfun(with_guard(default@.Data, row)), where = where)
  }
  signatures <- overriding_signatures(known, places[dispatched])
  # A QR decomposition has one class wherever its matrix is.
  if (grepl("^(qr[.]|solve$)", row$name) && !existsMethod(generic, "qr")) {
    signatures <- c(signatures, list("qr", c("qr", "gpuObject")[seq_len(sum(dispatched))]))
  }
  values <- lapply(intersect(operands, names(formals(generic))), given_value)
  body <- bquote(splice = TRUE, {
    .kind <- .Call(C_leading_kind, list(..(values)), .(row$kinds))
    if (is.null(.kind)) callNextMethod() else UseMethod(.Generic, .kind)
  })
  for (signature in signatures) {
    setMethod(generic, signature, as.function(c(formals(generic), body), topenv()), where = where)
  }
}

known_signatures <- function(generic) {
  methods <- lapply(c(generic, lapply(generic@group, getGeneric)), function(f) findMethods(f)@.Data)
  lapply(Filter(isS4, unlist(methods)), slot, "defined")
}

method_home <- function() {
  where <- new.env(parent = topenv())
  setPackageName("cuarray", where)
  where
}

# The signatures that we still need, so as to beat each method of a generic that would take a device
# object in one of these places: for "ANY", or for R's own classes, which arrays extend.
overriding_signatures <- function(known, places) {
  width <- max(places, lengths(known), 1L)
  as_list <- function(defined) {
    homes <- attr(defined, "package")
    classes <- lapply(seq_along(defined), function(k) structure(defined[[k]], package = homes[k]))
    c(classes, rep(list("ANY"), width - length(classes)))
  }
  key <- function(signature) paste(unlist(signature), collapse = "#")
  known <- lapply(known, as_list)
  wanted <- c(list(as_list(NULL)), known)
  extended <- c("vector", "structure", array_forms)
  basic <- c("ANY", "missing", "character", "gpuObject", "gpuArray", extended)
  for (place in places) {
    rivals <- lapply(wanted, function(signature) {
      if (signature[[place]] == "ANY") {
        replace(signature, place, "gpuObject")
      } else if (signature[[place]] %in% extended && all(signature %in% basic)) {
        replace(signature, place, "gpuArray")
      }
    })
    wanted <- c(wanted, Filter(Negate(is.null), rivals))
  }
  keys <- vapply(wanted, key, "")
  wanted[!duplicated(keys) & grepl("gpu(Object|Array)", keys) & !keys %in% vapply(known, key, "")]
}

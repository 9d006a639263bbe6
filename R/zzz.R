# What is made from the table of functions, once all its methods are defined.

setClassUnion("gpuObject", kind_classes)

#' @exportMethod show
setMethod("show", "gpuObject", function(object) print(object))

function_table <- list2env(table_rows(), parent = emptyenv())

#' @evalNamespace paste0("export(\"", sort(rows_with("is_mask"), method = "radix"), "\")")
NULL

local({
  plain <- c("logical", "integer", "numeric", "complex", "character", "vector", "matrix", "array")
  set_coercions(c(array_leaves, "gpuArray", "gpuBuffer"), plain, topenv())
  set_coercions("gpuSparse", "matrix", topenv())
  list2env(lapply(mget(rows_with("is_mask"), function_table), exported_generic), topenv())
})

.onLoad <- function(libname, pkgname) {
  state$unsigned_zeros <- find_unsigned_zeros()
  register_table()
  for (package in generic_packages) {
    when_loaded(package, adopt_generics)
  }
  when_loaded("Matrix", set_matrix_coercions)
  when_loaded("Matrix", watch_diagonal_constructor)
  when_loaded("matrixStats", function(namespace) {
    if (!is.null(state$interceptions)) register_interceptions()
  })
  when_loaded("BiocSingular", set_svd_param)
  when_loaded("vctrs", set_vctrs_methods)
}

.onAttach <- function(libname, pkgname) {
  attached <- as.environment(paste0("package:", pkgname))
  for (name in intersect(rows_with("is_mask"), names(attached))) {
    attach_mask(function_table[[name]], attached)
  }
  # A mask changes nothing for plain data, so there is nothing to announce.
  assign(".conflicts.OK", TRUE, envir = attached)
}

# vctrs, and so dplyr and tidyr, take an array for its plain form. Its methods go by the first class
# alone, so each leaf is paired with each of R's classes and with each other leaf.

set_vctrs_methods <- function(namespace) {
  register <- function(generic, class, method) registerS3method(generic, class, method, namespace)
  prototype <- function(x, ...) {
    if (!is_array(x)) {
      return(x)
    }
    shape <- if (is.array(x)) {
      labels <- if (!is.null(dimnames(x))) c(list(NULL), dimnames(x)[-1L])
      list(dim = c(0L, dim(x)[-1L]), dimnames = labels)
    }
    `attributes<-`(vector(typeof(x)), shape)
  }
  common <- function(x, y, ...) namespace$vec_ptype2(prototype(x), prototype(y), ...)
  cast <- function(x, to, ...) namespace$vec_cast(to_host(x, "vec_cast"), prototype(to), ...)
  for (leaf in array_leaves) {
    others <- c("logical", "integer", "double", "complex", "character", "list", array_leaves)
    for (pair in union(paste(leaf, others, sep = "."), paste(others, leaf, sep = "."))) {
      register("vec_ptype2", pair, common)
      register("vec_cast", pair, cast)
    }
    register("vec_ptype", leaf, prototype)
  }
  register("vec_proxy", "gpuArray", function(x, ...) to_host(x, "vec_proxy"))
  register("vec_restore", "gpuArray", function(x, to, ...) x)
}

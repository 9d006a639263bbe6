# hclust() of distances on the device. src/core/geometry/linkage.h has the method.

# In the engine's order. It runs the last as the first, on squared distances.
linkages <- c(
  "ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2"
)

plain_hclust <- function(...) {
  call <- answered_call(sys.nframe(), stats::hclust)
  `[[<-`(stats::hclust(...), "call", call)
}

array_hclust <- function(d, method = "complete", members = NULL) {
  call <- answered_call(sys.nframe(), stats::hclust)
  `[[<-`(device_hclust(d, method, members), "call", call)
}

scope_hclust <- function(..., .frame) {
  `[[<-`(device_hclust(...), "call", do.call(match.call, list(), envir = .frame))
}

device_hclust <- function(d, method = "complete", members = NULL) {
  if (!inherits(d, "dist")) {
    stop_cuarray("argument", "invalid dissimilarities: call dist() or as.dist() first")
  }
  size <- dist_size(d)
  if (size < 2) {
    stop_cuarray("argument", "must have n >= 2 objects to cluster")
  }
  members <- to_host(members, "hclust") %or% rep(1, size)
  if (length(members) != size) {
    stop_cuarray("argument", "invalid length of members")
  }
  # R resolves the method's name, and has a message for an old one.
  method <- with_error_class("argument", stats::hclust(stats::dist(1:2), method))$method
  values <- cast(d, "double", NULL)
  largest <- max(abs(values))
  if (!is.finite(largest)) {
    stop_cuarray("argument", "NA/NaN/Inf in the dissimilarities 'd'")
  }
  # Beyond these bounds a step could overflow.
  if (largest > 1e100 || !isTRUE(all(members > 1e-20 & members < 1e20))) {
    return(checked_on_host("hclust", d, method, members))
  }
  squares <- method == "ward.D2"
  number <- if (squares) 1L else base::match(method, linkages)
  tree <- .Call(C_hclust, if (squares) values * values else values, as.double(members), number)
  structure(class = "hclust", list(
    merge = base::matrix(tree$merge, ncol = 2L),
    height = if (squares) sqrt(tree$height) else tree$height, order = tree$order,
    labels = attr(d, "Labels"), method = method, call = NA, dist.method = attr(d, "method")
  ))
}

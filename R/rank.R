#' @include classes.R
NULL

# rank() would compare an object's elements one pair at a time.
#' @exportMethod rank
setMethod("rank", "gpuOperand", function(x, na.last, ties.method) {
  base::rank(to_host(x, "rank"), na.last, ties.method)
})

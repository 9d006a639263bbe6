#' The classes of arrays on the device
#'
#' [as_gpu()] makes a `gpuArray`: a logical, integer, double or complex vector, matrix or array
#' whose values are on the device. As with any R vector, changing a copy leaves the original alone,
#' and `dim`, `names` and `dimnames` are ordinary attributes. Code that knows nothing of cuarray can
#' read it: the values are then downloaded.
#'
#' Its class includes the implicit classes of the plain object, such as `"matrix"`, so S3 and S4
#' methods for those apply. The first class varies, as in `"gpuArray_matrix"`, so test with
#' `inherits(x, "gpuArray")` or `is(x, "gpuArray")`, and write methods for `"gpuArray"`.
#'
#' A `gpuBuffer` is a matrix that is modified in place; see [gpu_buffer()]. It inherits from RCUDA's
#' class `GPUvector`. An S4 method for `gpuOperand` takes both arrays and buffers.
#'
#' @name gpuArray-class
#' @aliases gpuArray gpuBuffer gpuBuffer-class GPUvector-class gpuOperand-class
#' @evalRd paste0("\\alias{", array_leaves, "-class}")
#' @exportClass gpuArray gpuBuffer GPUvector gpuOperand
#' @examples
#' x <- as_gpu(matrix(1:6, 2))
#' is(x, "gpuArray")
#' inherits(x, "matrix")
NULL

# Arrays are S3 objects: R would keep an S4 flag on one that is given another class. The leaves are
# those of src/r/classes.h.
array_forms <- c("logical", "integer", "numeric", "complex", "matrix", "array")
array_leaves <- paste0("gpuArray_", array_forms)

setOldClass("gpuArray")
setOldClass("qr")
local(for (k in seq_along(array_forms)) {
  setOldClass(c(array_leaves[[k]], "gpuArray"), where = topenv())
  setIs(array_leaves[[k]], array_forms[[k]], where = topenv())
})

setClass("GPUvector", representation("VIRTUAL"))
setClass(
  "gpuBuffer", contains = "GPUvector", slots = c(ptr = "externalptr", m = "numeric", n = "numeric")
)
setClassUnion("gpuOperand", c("gpuArray", "gpuBuffer"))

is_array <- function(x) inherits(x, "gpuArray")

is_buffer <- function(x) isS4(x) && .Call(C_is_packed_operand, x) && !is.atomic(x)

is_batch <- function(x) !is.atomic(x) && isS4(x) && inherits(x, "gpuBatch")

# Whether the engine takes x as it is: numbers with no class but gpuArray.
is_operand <- function(x) .Call(C_is_operand, x)

is_real_operand <- function(x) is_operand(x) && !is.complex(x)

all_operands <- function(values) all(vapply(values, is_operand, NA))

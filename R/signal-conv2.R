# Above this many products for each element of the matrix, three transforms are quicker.
most_direct_taps <- 4096

#' Two-dimensional convolution
#'
#' Filters a matrix, such as an image: slides a small matrix of weights, `kernel`, over `x`, and
#' sums the products at each place. The kernel's centre is element `dim(kernel) %/% 2 + 1`, and `x`
#' is padded with zeros. An NA, NaN or infinity affects only the sums that include it.
#'
#' The sums are direct, unless the kernel has more than `4096 * prod(stride)` weights (with a stride
#' for each dimension) and all values are finite. Fourier transforms are then used, whose rounding
#' error is relative to the largest result.
#'
#' @param x,kernel Numeric or complex matrices, on the host or the device. A vector is one column.
#' @param flip `TRUE` rotates the kernel by 180 degrees, for a convolution. `FALSE` uses it as it
#'   stands, which gives the cross-correlation that neural networks use.
#' @param stride The step between results, starting from `x[1, 1]`: one number, or one for the rows
#'   and one for the columns.
#' @return A [gpuArray] matrix with dimensions `ceiling(dim(x) / stride)`, and the dimnames of those
#'   rows and columns of `x`. Integers give doubles, and two float operands give floats.
#' @examples
#' blurred <- gpu_conv2(volcano, matrix(1 / 9, 3, 3))
#' slope <- gpu_conv2(blurred, cbind(1, 0, -1) / 2, stride = 2)
#' dim(slope)
#' @export
gpu_conv2 <- function(x, kernel, flip = TRUE, stride = 1) {
  operands <- promote_pair(check_matrix(x, "x"), check_matrix(kernel, "kernel"))
  x <- operands[[1L]]
  kernel <- operands[[2L]]
  flip <- check_flag(flip, "flip")
  stride <- as_host(stride)
  steps <- check_sizes(stride, "stride")
  if (!length(steps) %in% 1:2 || any(steps < 1 | steps != stride)) {
    refuse_argument(stride, "stride")
  }
  taps <- dim(kernel)
  steps <- base::pmin(rep_len(steps, 2L), base::pmax(dim(x), 1))
  outputs <- ceiling(dim(x) / steps)
  labels <- dimnames(x)
  for (k in which(lengths(labels) > 0L)) {
    labels[[k]] <- labels[[k]][seq(1, by = steps[[k]], length.out = outputs[[k]])]
  }
  weights <- if (flip) reverse(kernel) else reshaped(kernel)
  before <- if (flip) (taps - 1) %/% 2 else taps %/% 2
  sums <- if (length(x) == 0L || length(kernel) == 0L) {
    gpu_array(0, prod(outputs), gpu_type(x[0L] * kernel[0L]))
  } else if (length(kernel) > most_direct_taps * prod(steps) && is_transformable(x, kernel)) {
    full <- padded_convolution(x, dim(x), reverse(weights), taps)
    offset <- sum((taps - 1 - before) * c(1, nrow(full)))
    kept <- .Call(C_strided_view, full, offset, outputs, steps * c(1, nrow(full)), NULL)
    if (is.complex(x) || is.complex(kernel)) kept else Re(kept)
  } else {
    sliding_sums(x, weights, cbind(dim(x), taps, before, steps, outputs))
  }
  reshaped(sums, list(dim = as_dim(outputs), dimnames = labels))
}

check_matrix <- function(x, name) {
  x <- numeric_data(x, name)
  if (length(dim(x)) > 2L) {
    stop_cuarray("shape", "'", name, "' must be a matrix, not ", describe_shape(x))
  }
  as_column_matrix(x)
}

# Whether every value in the transforms stays finite. The inverse sums over the padded extents,
# each of which is less than twice the sum of the operands'.
is_transformable <- function(x, kernel) {
  largest <- if (is_single(gpu_type(x))) 1e38 else 1e308
  sizes <- base::pmax(c(sum(abs(x)), sum(abs(kernel))), 1)
  isTRUE(prod(sizes, 2 * dim(x) + 2 * dim(kernel)) < largest)
}

# The back ends sum real numbers, so complex ones go part by part.
sliding_sums <- function(x, weights, form) {
  if (is.complex(x)) {
    sliding_sums(Re(x), weights, form) + 1i * sliding_sums(Im(x), weights, form)
  } else if (is.complex(weights)) {
    sliding_sums(x, Re(weights), form) + 1i * sliding_sums(x, Im(weights), form)
  } else {
    preserving_na(list(x, weights), function(x, weights) .Call(C_sliding_sums, x, weights, form))
  }
}

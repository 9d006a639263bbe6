# Transforms z along its leading dimensions, which have these extents.
fourier <- function(z, extents, inverse = FALSE) {
  preserving_na(list(z), function(z, ...) .Call(C_fourier_transform, z, extents, inverse))
}

array_fft <- function(z, inverse = FALSE) {
  if (!is_operand(z)) {
    return(checked_on_host("fft", z, inverse))
  }
  fourier(z, dim(z) %or% length(z), inverse)
}

array_mvfft <- function(z, inverse = FALSE) {
  if (!length(dim(z)) %in% 1:2) {
    stop_cuarray("shape", "vector-valued (multivariate) series required, not ", describe_shape(z))
  }
  if (!is_operand(z)) {
    return(checked_on_host("mvfft", z, inverse))
  }
  fourier(z, nrow(z), inverse)
}

# The full linear convolution of two arrays with these extents. It is the leading block of the
# result, whose own extents are rounded up to ones that transform quickly.
padded_convolution <- function(x, x_extents, y, y_extents) {
  extents <- stats::nextn(x_extents + as.double(y_extents) - 1)
  spectrum <- function(values, own) {
    padded <- gpu_array(0, c(extents, 1), gpu_type(values))
    block <- lapply(c(own, 1), seq_len)
    fourier(call_with(`[<-`, c(list(padded), block, list(value = reshaped(values)))), extents)
  }
  fourier(spectrum(x, x_extents) * spectrum(y, y_extents), extents, TRUE) / prod(extents)
}

circular_convolution <- function(x, y, conj) {
  if (length(x) != length(y)) {
    stop_cuarray(
      "shape", "length mismatch in convolution: ", describe_shape(x), " and ", describe_shape(y)
    )
  }
  fft(fft(x) * (if (conj) Conj(fft(y)) else fft(y)), inverse = TRUE) / length(x)
}

# Base R's open convolution is the circular one of x after zeros and y before zeros. Without
# conjugation, that is the linear one turned round.
open_convolution <- function(x, y, conj) {
  if (length(x) == 0L || length(y) == 0L) {
    stop_cuarray("argument", "invalid 'times' value: 'x' and 'y' must not be empty")
  }
  size <- length(x) + (length(y) - 1)
  weights <- if (conj) Conj(reverse(y)) else y
  values <- padded_convolution(x, length(x), weights, length(y))
  values <- if (conj) {
    subvector(values, 0, size)
  } else {
    c(subvector(values, length(x), length(y) - 1), subvector(values, 0, length(x)))
  }
  labels <- if (!is.null(names(x))) {
    c(character(length(y) - 1), names(x))
  } else if (!is.null(names(y))) {
    c(names(y), character(length(x) - 1))
  }
  reshaped(values, list(names = labels))
}

filter_convolution <- function(x, y, conj) {
  open <- open_convolution(x, y, conj)
  # For a filter of one weight, base R drops an element at each end.
  margin <- if (length(y) > 1L) {
    length(y) - 1
  } else {
    (3 - length(stats::convolve(1:3, 1, type = "filter"))) / 2
  }
  subvector(open, margin, max(length(open) - 2 * margin, 0))
}

array_convolve <- function(x, y, conj = TRUE, type = c("circular", "open", "filter")) {
  type <- with_error_class("argument", match.arg(type, c("circular", "open", "filter")))
  if (!is_operand(x) || !is_operand(y)) {
    return(checked_on_host("convolve", x, y, conj, type))
  }
  convolution <- switch(
    type,
    circular = circular_convolution,
    open = open_convolution,
    filter = filter_convolution
  )
  operands <- promote_pair(x, y)
  conj <- check_flag(conj, "conj")
  result <- convolution(operands[[1L]], operands[[2L]], conj)
  if (is.numeric(x) && is.numeric(y)) Re(result) else result
}

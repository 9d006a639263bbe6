# Positions in a matrix, its symmetry, and Kronecker products.

array_row_col <- function(x, as.factor = FALSE) {
  name <- .Generic
  if (length(dim(x)) != 2L) {
    stop_cuarray("shape", "a matrix-like object is required as argument to '", name, "'")
  }
  if (check_flag(as.factor, "as.factor")) {
    shape <- array(NA, dim(x), dimnames(x))
    return(with_error_class("argument", get(name, baseenv())(shape, TRUE)))
  }
  margin_index(unname(dim(x)), if (name == "row") 1L else 2L)
}

# Whether each element's number along `margin` exceeds its other number.
triangle_mask <- function(x, margin, diag) {
  extents <- if (length(dim(x)) == 2L) unname(dim(x)) else as_dim(c(length(x), 1L))
  compare <- if (check_flag(diag, "diag")) `>=` else `>`
  compare(margin_index(extents, margin), margin_index(extents, 3L - margin))
}

array_lower_tri <- function(x, diag = FALSE) triangle_mask(x, 1L, diag)

array_upper_tri <- function(x, diag = FALSE) triangle_mask(x, 2L, diag)

array_is_symmetric <- function(
  object,
  tol = 100 * machine_epsilon(type_of(object)),
  tol1 = 8 * tol,
  ...
) {
  others <- list(...)
  understood <- length(others) == 0L || identical(names(others), "check.attributes")
  if (!is_operand(object) || !is.matrix(object) || !understood) {
    limits <- if (is_operand(object)) list(tol = tol, tol1 = tol1)
    return(call_with(checked_on_host, c(list("isSymmetric", object), limits, others)))
  }
  if (nrow(object) != ncol(object)) {
    return(FALSE)
  }
  labelled <- length(others) == 0L || check_flag(others[[1L]], "check.attributes")
  if (labelled && !isTRUE(all.equal(dimnames(object), rev(dimnames(object))))) {
    return(FALSE)
  }
  values <- reshaped(as_double_precision(object), list(dim = dim(object)))
  # Any values below `tol` would pass, and for floats that takes in ordinary data.
  if (missing(tol) && is_single(type_of(object))) {
    largest <- max(abs(values), 0, na.rm = TRUE)
    values <- if (largest > 0 && largest < 1) values / largest else values
  }
  has_symmetric_values(values, tol, tol1)
}

has_symmetric_values <- function(x, tol, tol1) {
  mirror <- function() conjugate(t(x))
  if (isTRUE(all(x == mirror()))) {
    return(TRUE)
  }
  # R also holds the first two and the last two rows to a tolerance of their own.
  order <- nrow(x)
  for (k in if (order > 1L && length(tol1) > 0L) unique(c(1L, 2L, order - 1L, order))) {
    if (!nearly_equal(x[k, ], conjugate(x[, k]), tol1)) {
      return(FALSE)
    }
  }
  nearly_equal(x, mirror(), tol)
}

# all.equal()'s verdict: the mean difference among elements that differ, relative to their mean
# size unless that is tiny.
nearly_equal <- function(target, current, tolerance) {
  if (any(is.na(target) != is.na(current))) {
    return(FALSE)
  }
  differs <- target != current & !is.na(target)
  count <- sum(differs)
  if (count == 0) {
    return(TRUE)
  }
  gap <- sum(zero_unless(abs(target - current), differs) / count)
  size <- sum(zero_unless(abs(target), differs) / count)
  isTRUE((if (is.finite(size) && size > tolerance) gap / size else gap) <= tolerance)
}

array_kronecker <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  if (!is_operand(X) || !is_operand(Y)) {
    return(checked_on_host("kronecker", X, Y, FUN, make.dimnames, ...))
  }
  rank <- max(length(dim(X)), length(dim(Y)), 1L)
  padded <- function(x) c(dim(x) %or% length(x), rep(1, rank))[seq_len(rank)]
  # An outer product in which each of Y's dimensions runs just inside the same one of X's.
  extents <- c(rbind(padded(Y), padded(X)))
  shape <- list(dim = as_dim(padded(X) * padded(Y)))
  if (check_flag(make.dimnames, "make.dimnames")) {
    shape$dimnames <- kronecker_labels(X, Y, rank)
  }
  pairs <- outer(reshaped(scalar_like(X, Y)), reshaped(scalar_like(Y, X)), FUN, ...)
  if (!is_operand(pairs)) {
    return(checked_on_host("kronecker", X, Y, FUN, make.dimnames, ...))
  }
  strides <- c(rbind(strides_of(padded(Y)) * length(X), strides_of(padded(X))))
  .Call(C_strided_view, pairs, 0, extents, strides, shape)
}

# Base R is asked about one dimension at a time, on arrays that have one element in the others.
kronecker_labels <- function(X, Y, rank) {
  line_of <- function(x, k) {
    extents <- dim(x) %or% length(x)
    labels <- dimnames(x) %or% (if (!is.null(names(x))) list(names(x)))
    cut <- seq_along(extents) != k
    extents[cut] <- pmin(extents[cut], 1L)
    if (!is.null(labels)) {
      labels[cut] <- lapply(labels[cut], utils::head, 1L)
    }
    array(0, extents, labels)
  }
  labels <- lapply(seq_len(rank), function(k) {
    dimnames(base::kronecker(line_of(X, k), line_of(Y, k), make.dimnames = TRUE))[k]
  })
  do.call(c, labels)
}

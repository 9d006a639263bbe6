# The values recycled to a shape that they fill a whole number of times, or else NULL. Base R is
# left to give its warnings and errors for the other cases.
recycle_to_shape <- function(data, extents) {
  usable <- is_operand(data) && length(data) > 0L && is.numeric(extents) && length(extents) > 0L
  if (
    usable && all(is.finite(extents) & extents >= 1) && prod(trunc(extents)) %% length(data) == 0
  ) {
    .Call(C_recycle_array, data, prod(trunc(extents)), list(dim = as_dim(trunc(extents))))
  }
}

array_matrix <- function(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL) {
  given <- as_host(c(
    if (!missing(nrow)) list(nrow = nrow), if (!missing(ncol)) list(ncol = ncol)
  ))
  by_row <- check_flag(byrow[1L], "byrow")
  result <- if (all(lengths(given) == 1L) && all(vapply(given, is.numeric, NA))) {
    other <- function(extent) ceiling(length(data) / trunc(extent))
    rows <- given$nrow %or% other(given$ncol %or% 1)
    extents <- unname(c(rows, given$ncol %or% other(rows)))
    recycle_to_shape(data, if (by_row) rev(extents) else extents)
  }
  if (is.null(result)) {
    return(call_with(
      checked_on_host, c(list("matrix", data), given, list(byrow = byrow, dimnames = dimnames))
    ))
  }
  `dimnames<-`(if (by_row) t(result) else result, to_host(dimnames, .Generic))
}

array_array <- function(data = NA, dim = length(data), dimnames = NULL) {
  result <- recycle_to_shape(data, as_host(dim))
  if (is.null(result)) {
    checked_on_host("array", data, dim, dimnames)
  } else {
    `dimnames<-`(result, to_host(dimnames, .Generic))
  }
}

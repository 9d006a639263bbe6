# Principal components of blocks.

# The method has base R's names for its arguments.
# nolint start: object_name_linter.
blocks_prcomp <- function(
  x,
  retx = TRUE,
  center = TRUE,
  scale. = FALSE,
  tol = NULL,
  rank. = NULL,
  ...
) {
  chkDots(...)
  principal_components(x, retx, center, scale., tol, rank., function(x, count) {
    if (length(x) == 0) {
      stop_cuarray("shape", "a dimension is zero: 'x' is ", describe_blocks(x))
    }
    quick <- if (nrow(x) > ncol(x)) axes_by_cross_product(x, count, isTRUE(center))
    triangle <- if (is.null(quick)) tall_skinny_qr(x = x)
    quick %or% svd(triangle, nu = 0, nv = count)
  })
}
# nolint end

# Transposes and products of blocks.

blocks_t <- function(x) new("gpuBlocksTransposed", blocks = x)

transposed_t <- function(x) as_column_matrix(x@blocks)

#' @export
dim.gpuBlocksTransposed <- function(x) rev(dim(t(x)))

#' @export
dimnames.gpuBlocksTransposed <- function(x) rev(dimnames(t(x)))

#' @export
length.gpuBlocksTransposed <- function(x) length(x@blocks)

#' @export
print.gpuBlocksTransposed <- function(x, ...) {
  writeLines(paste0("t(", blocks_heading(x@blocks), "), for the left side of `%*%`"))
  invisible(x)
}

is_transposed_blocks <- function(x) typeof(x) == "S4" && inherits(x, "gpuBlocksTransposed")

refuse_transposed <- function(...) {
  stop_cuarray(
    "argument", "t() of a gpuBlocks takes only `%*%` on its right, and operators with a value for ",
    "each of its rows: work on the blocks themselves, or call as_host() first"
  )
}

transposed_operator <- function(e1, e2) {
  operator <- get(.Generic, baseenv())
  if (missing(e2)) {
    return(t(operator(t(e1))))
  }
  left <- is_transposed_blocks(e1)
  other <- if (left) e2 else e1
  if (!is_operand(other) || length(dim(other)) > 1L) {
    refuse_transposed()
  }
  t(blocks_sweep(t(if (left) e1 else e2), 2L, other, function(x, values) {
    if (left) operator(x, values) else operator(values, x)
  }))
}

transposed_product <- function(x, y) {
  if (is_transposed_blocks(y)) refuse_transposed() else blocks_crossprod(x@blocks, y)
}

blocks_crossprod <- function(x, y = NULL, ...) {
  sides <- align_all_blocks(list(x = x, y = y))
  fold_blocks("crossprod_part", "+", sides$x, sides$y)[[1L]]
}

# One side may stay sparse. The result is small, so it is dense.
crossprod_part <- structure(keeps_sparse = TRUE, function(x, y) {
  as_side <- function(side) if (is.null(dim(side))) as_column_matrix(side) else side
  x <- if (is.null(y) || is_sparse(y)) dense_block(x) else x
  list(crossprod(as_side(x), if (!is.null(y)) as_side(y)))
})

blocks_product <- function(x, y) {
  if (!is_blocks(x)) {
    x <- dense_data(x, "x")
    return(blocks_crossprod(if (is.matrix(x)) t(x) else x, y))
  }
  is_vector <- function(v) if (is_blocks(v)) !is_block_matrix(v) else is.null(dim(v))
  if (is_vector(x) && (is_blocks(y) || NROW(y) > 1L)) {
    return(blocks_crossprod(x, y))
  }
  if (is_blocks(y)) {
    stop_cuarray(
      "shape", "in blocks %*% y, 'y' must be small enough for one device: see crossprod()"
    )
  }
  y <- as_gpu(dense_data(y, "y"))
  if (is_vector(y)) {
    y <- reshaped(y, list(dim = if (block_columns(x) == 1L) c(1L, length(y)) else c(length(y), 1L)))
  }
  if (length(dim(y)) != 2L || nrow(y) != block_columns(x)) {
    stop_cuarray(
      "shape", "non-conformable arguments: ", describe_blocks(x), " and ", describe_shape(y)
    )
  }
  map_blocks("%*%", as_column_matrix(x), y)
}

blocks_tcrossprod <- function(x, y = NULL, ...) {
  if (is.null(y) || is_blocks(y)) {
    stop_cuarray(
      "shape", "tcrossprod() would have a column for each row of a gpuBlocks: make the long ",
      "dimension the rows, and use crossprod()"
    )
  }
  y <- as_gpu(dense_data(y, "y"))
  blocks_product(as_column_matrix(x), if (is.null(dim(y))) y else t(y))
}

#' Process a large matrix in blocks of rows
#'
#' `gpu_blocks()` lets you compute on a matrix that is too large for the device, or even for the
#' host's memory, by streaming it a block of rows at a time. Give it a matrix, a disk-backed object
#' or a function that reads a block. Then call `cor()`, `prcomp()`, `lm.fit()` or another function
#' in [cuarray-blocks]. Each makes one or more *passes* over the blocks, reading the next while a
#' GPU works on the last. To keep the blocks on a cluster instead, use [gpu_distribute()].
#'
#' `read` is called at once for the first block, and for every block in each pass, so it must give
#' the same rows each time. Its blocks may differ in size or be empty, and lose their row names.
#' `dim()` reads them all, unless a pass already has. They are brought to a common type, as in
#' `rbind()`: if a block of doubles follows blocks of integers, say, the pass starts again.
#'
#' @param x A numeric matrix, vector or data frame, a sparse Matrix, or any object with `dim` for
#'   which `as.matrix(x[i, , drop = FALSE])` works, such as a `DelayedArray`, an `HDF5Array` or a
#'   `big.matrix`. A sparse Matrix is copied once on the host, and stays sparse when uploaded. Raw
#'   bytes count as integers.
#' @param rows The number of rows in a block of `x`. By default a block takes a sixteenth of the
#'   device's free memory, and at most 512 MiB.
#' @param read,count In place of `x`: `read(i)` gives block `i` of `count`, as a matrix, a data
#'   frame, a sparse Matrix or a vector. All must have the same columns.
#' @return A `gpuBlocks`. It only refers to the data, so to keep a result, save `as_host()` of it.
#' @aliases gpuBlocks gpuBlocks-class
#' @seealso `vignette("blocks", "cuarray")`
#' @examples
#' x <- gpu_blocks(quakes, rows = 300)
#' x
#' cor(x)
#' lm.fit(cbind(1, scale(x[, c("depth", "mag")])), x[, "stations"])$coefficients
#'
#' # A function can supply the blocks, for example by reading one file for each.
#' parts <- split(quakes, quakes$depth > 300)
#' colMeans(gpu_blocks(read = function(i) parts[[i]], count = 2))
#' @export
gpu_blocks <- function(x, rows = NULL, read = NULL, count = NULL) {
  check_block_arguments(!missing(x), rows, read, count)
  if (missing(x)) {
    like <- describe_block(with_block_errors(1L, read_on_host(read, 1L)))
    return(read_blocks(read, count, like))
  }
  if (is_blocks(x)) {
    if (!is.null(rows) && !x@plan$partition$movable) {
      stop_cuarray("argument", "'rows' cannot be changed for blocks that are read or distributed")
    }
    x@plan$partition <- if (is.null(rows)) x@plan$partition else even_partition(block_rows(x), rows)
    return(x)
  }
  x <- sliced_blocks(x, "x")
  x@plan$partition <- if (is.null(rows)) {
    budget_partition(x, block_budget())
  } else {
    even_partition(block_rows(x), rows)
  }
  x
}

check_block_arguments <- function(has_x, rows, read, count) {
  if (has_x == !is.null(read) || (has_x && !is.null(count)) || (!has_x && !is.null(rows))) {
    stop_cuarray("argument", "give either 'x', perhaps with 'rows', or both 'read' and 'count'")
  }
  if (!has_x && !is.function(read)) {
    stop_cuarray("argument", "'read' must be a function, not ", describe_value(read))
  }
  if (has_x) {
    require_count(rows %or% 1, "rows")
  } else {
    require_count(count, "count", .Machine$integer.max)
  }
}

# The plan has the `steps` that make one block, the `partition` of the rows, what a block is
# `like`, the `row_names`, and the `leases` that keep workers' blocks alive. Any other attributes
# are the matrix's own.
#' @exportClass gpuBlocks
setClass("gpuBlocks", slots = c(plan = "list"))

# t(x) is good only as the left side of a product, and in t(t(x) - v) and its kin.
setClass("gpuBlocksTransposed", slots = c(blocks = "gpuBlocks"))

blocks_format <- 1L

new_blocks <- function(steps, partition, like, row_names = NULL, leases = list(), others = NULL) {
  plan <- list(
    format = blocks_format, steps = steps, partition = partition, like = like,
    row_names = row_names, leases = leases
  )
  x <- new("gpuBlocks", plan = plan)
  for (name in setdiff(names(others), "plan")) {
    attr(x, name) <- others[[name]]
  }
  x
}

is_blocks <- function(x) typeof(x) == "S4" && inherits(x, "gpuBlocks")

any_blocks <- function(values) any(vapply(values, is_blocks, NA))

require_real_blocks <- function(...) {
  for (x in Filter(is_blocks, list(...))) {
    if (x@plan$like$type %in% c("complex", "cfloat")) {
      stop_cuarray("argument", "this function takes only real values in a gpuBlocks")
    }
  }
}

blocks_attributes <- function(x) attributes(x)[setdiff(names(attributes(x)), c("class", "plan"))]

# These three never read the data. A vector has one column.
block_columns <- function(x) x@plan$like$columns %or% 1L

is_block_matrix <- function(x) !is.null(x@plan$like$columns)

describe_blocks <- function(x) {
  rows <- sum(x@plan$partition$sizes)
  rows <- if (is.na(rows)) "?" else describe_count(rows)
  if (is_block_matrix(x)) paste(rows, "x", block_columns(x)) else paste("length", rows)
}

block_rows <- function(x) integer_if_fits(sum(block_sizes(x)))

# A small block like x's, on which an operation shows its result's form or raises its error.
block_prototype <- function(x, rows = 2L, row_name = NULL) {
  like <- x@plan$like
  row_names <- rep(row_name, rows)
  shape <- if (is_block_matrix(x)) {
    list(dim = c(rows, like$columns), dimnames = labels_or_null(list(row_names, like$names)))
  } else {
    list(names = row_names)
  }
  count <- rows * as.double(block_columns(x))
  .Call(C_recycle_array, cast(TRUE, like$type), count, c(shape, blocks_attributes(x)))
}

# What stands for x where only its type, columns and labels matter.
prototype_of <- function(x) if (is_blocks(x)) block_prototype(x) else x

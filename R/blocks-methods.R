# The shape of blocks, and their way to the host.

#' @export
dim.gpuBlocks <- function(x) if (is_block_matrix(x)) c(block_rows(x), block_columns(x))

#' @export
length.gpuBlocks <- function(x) block_rows(x) * as.double(block_columns(x))

#' @method is.matrix gpuBlocks
#' @export
is.matrix.gpuBlocks <- function(x) is_block_matrix(x)

#' @method is.array gpuBlocks
#' @export
is.array.gpuBlocks <- is.matrix.gpuBlocks

#' @method is.numeric gpuBlocks
#' @export
is.numeric.gpuBlocks <- function(x) gpu_type(x) %in% c("integer", "double", "float")

#' @export
dimnames.gpuBlocks <- function(x) {
  if (is_block_matrix(x)) labels_or_null(list(x@plan$row_names, x@plan$like$names))
}

#' @export
names.gpuBlocks <- function(x) if (!is_block_matrix(x)) x@plan$row_names

#' @export
`dimnames<-.gpuBlocks` <- function(x, value) {
  require_matrix_labels(value)
  with_row_names(map_blocks("dimnames<-", x, labels_or_null(list(NULL, value[[2L]]))), value[[1L]])
}

#' @export
`names<-.gpuBlocks` <- function(x, value) {
  if (is_block_matrix(x) && !is.null(value)) {
    refuse_blocks("names<-")
  }
  if (is_block_matrix(x)) x else with_row_names(x, value)
}

with_row_names <- function(x, names) {
  if (length(names) > 0L && length(names) != block_rows(x)) {
    stop_cuarray("shape", "there are ", length(names), " names for ", block_rows(x), " rows")
  }
  x@plan["row_names"] <- list(if (length(names) > 0L) as.character(names))
  x
}

# The whole matrix, for as_host(). A function with no method for blocks must not fetch it unasked.
blocks_on_host <- function(x, convert) {
  if (!identical(convert, download)) {
    refuse_blocks("this function")
  }
  parts <- fold_blocks("host_part", "c", x)[[1L]]
  whole <- with_rows_named(call_with(if (is_block_matrix(x)) rbind else c, parts), x@plan$row_names)
  if (is.matrix(whole)) {
    colnames(whole) <- x@plan$like$names
    dimnames(whole) <- labels_or_null(dimnames(whole))
  }
  `attributes<-`(whole, c(shape_attributes(whole), as_host(blocks_attributes(x))))
}

host_part <- function(x) list(list(as_host(x)))

blocks_heading <- function(x) {
  partition <- x@plan$partition
  count <- length(partition$sizes)
  workers <- length(partition$cluster)
  paste0(
    "<gpuBlocks: ", describe_blocks(x), ", ", x@plan$like$type, ", in ", count,
    ngettext(count, " block", " blocks"),
    if (workers > 0L) paste(" on", workers, ngettext(workers, "worker", "workers")), ">"
  )
}

#' @export
str.gpuBlocks <- function(object, ...) writeLines(paste0(" ", blocks_heading(object)))

#' @export
print.gpuBlocks <- function(x, ...) {
  writeLines(blocks_heading(x))
  if (!is.null(x@plan$like$names)) {
    writeLines(paste(
      "Columns:", toString(utils::head(x@plan$like$names, 100L), getOption("width") - 9L)
    ))
  }
  invisible(x)
}

refuse_blocks <- function(name) {
  stop_cuarray(
    "argument", name, " does not take a gpuBlocks: see ?`cuarray-blocks`, or call as_host() first"
  )
}

# A table says where the matrices of a batch are. The engine reads its first eight entries by place.
#
#   values                  the array that holds them; NULL for a result that is yet to be made
#   length                  how many elements such a result has
#   offset, stride          matrix k starts at offset + (k - 1) * stride, or at offset[k]
#   rows, columns, leading  one number for all, or an array with one for each
#   range                   the fewest and most rows, then the fewest and most columns
#   count                   how many matrices; NULL for a single one that serves for every slice
#   is_batch, cell          set for a gpuBatch, whose cell holds its values
#   may_overlap             set if two of its matrices might share an element
#   labels                  row, column and slice names. In a gpuBatch, the first two are lists.

new_table <- function(
  values,
  count,
  rows,
  columns,
  leading = rows,
  offset = 0,
  stride = 0,
  labels = NULL,
  length = 0
) {
  if (is.object(rows) || is.object(columns)) {
    extremes <- function(sizes) if (count == 0) c(0, 0) else as.double(range(sizes))
    range <- c(extremes(rows), extremes(columns))
    packed <- identical(substitute(leading), quote(rows))
    rows <- if (range[[1L]] == range[[2L]]) range[[1L]] else rows
    columns <- if (range[[3L]] == range[[4L]]) range[[3L]] else columns
    leading <- if (packed) rows else leading
  } else {
    range <- c(rows, rows, columns, columns) + 0
  }
  list(
    values = values, length = length, offset = offset, stride = stride, rows = rows,
    columns = columns, leading = leading, range = range, count = count, labels = labels
  )
}

# Matrices laid one after another with no gaps.
packed_table <- function(count, rows, columns, values = NULL, labels = NULL) {
  sizes <- (rows + 0) * columns
  if (is.object(sizes)) {
    new_table(
      values, count, rows, columns, offset = cumsum(sizes) - sizes, labels = labels,
      length = sum(sizes)
    )
  } else {
    new_table(values, count, rows, columns, stride = sizes, labels = labels, length = sizes * count)
  }
}

# An operand's table. A vector is one column.
table_of <- function(x, name) {
  if (is_batch(x)) {
    table <- x@table
    table$values <- cell_values(x@ptr, "gpuBatch")
    table$cell <- x@ptr
    return(table)
  }
  if (!is_operand(x)) {
    x <- if (is.list(x) && !is.object(x)) gpu_batch(x) else numeric_data(unbuffered(x), name)
    return(table_of(x, name))
  }
  extents <- dim(x)
  if (length(extents) == 3L) {
    return(packed_table(extents[[3L]], extents[[1L]], extents[[2L]], x, dimnames(x)))
  }
  if (length(extents) > 3L) {
    stop_cuarray(
      "shape", "'", name, "' must have at most three dimensions, not ", describe_shape(x)
    )
  }
  labels <- if (is.matrix(x)) dimnames(x) else list(names(x), NULL)
  new_table(x, NULL, as_dim(NROW(x)), NCOL(x), labels = c(labels %or% list(NULL, NULL), list(NULL)))
}

# The table as an operation sees it when it takes the transposes.
turned <- function(table, transposed = TRUE) {
  if (transposed) {
    table[c("rows", "columns", "labels")] <- list(
      table$columns, table$rows, table$labels[c(2L, 1L, 3L)]
    )
  }
  table
}

all_offsets <- function(table) {
  if (is.object(table$offset)) {
    table$offset
  } else {
    table$offset + (.Call(C_counting, table$count) - 1) * table$stride
  }
}

describe_slices <- function(slices) {
  count <- length(slices)
  shown <- toString(describe_count(as_host(slices[seq_len(min(count, 10L))])))
  paste0(
    ngettext(min(count, 2L), "slice ", "slices "), shown,
    if (count > 10L) paste(" and", describe_count(count - 10L), "more")
  )
}

# Sizes are one number, or one for each slice.
require_equal_sizes <- function(first, second, problem) {
  if (any(first != second)) {
    differing <- which(first != second)
    one <- function(sizes) if (is.object(sizes)) sizes[[differing[[1L]]]] else sizes
    where <- if (is.object(differing)) paste0(" in ", describe_slices(differing))
    stop_cuarray("shape", problem, ": ", one(first), " and ", one(second), where)
  }
}

square_table <- function(x, name = "a") {
  table <- table_of(x, name)
  require_equal_sizes(
    table$rows, table$columns, paste0("'", name, "' must have as many rows as columns")
  )
  table
}

# The number of slices that tables agree on.
common_count <- function(a, b = NULL, c = NULL) {
  counts <- c(a$count, b$count, c$count)
  if (any(counts != counts[1L])) {
    stop_cuarray("shape", "the batches must have the same number of matrices: ", toString(counts))
  }
  if (is.null(counts)) 1L else counts[[1L]]
}

# A table says where the matrices of a batch are. The engine reads its first eight entries by place.
#
#   values                  the array that holds them; NULL for a result that is yet to be made
#   length                  how many elements such a result has
#   offset, stride          matrix k starts at offset + (k - 1) * stride, or at offset[k]
#   rows, columns, leading  one number for all, or an array with one for each
#   range                   the fewest and most rows, then the fewest and most columns
#   count                   how many matrices; NULL for a single one that serves for every slice
#   is_batch, cell          set for a list or a gpuBatch, whose cell holds its values
#   status                  why each slice of a result failed; NULL if none did
#   may_overlap             set if two of its matrices might share an element
#   labels                  three sides: of rows, columns and slices
#
# A side is a piece of a dimnames list, with its name if it has one. It has one element for all
# matrices, or in a gpuBatch perhaps one for each; a name of NA then stands for none.

no_side <- list(NULL)
no_labels <- list(no_side, no_side, no_side)

# With no `leading`, there are no gaps between columns. Give the `range` if it is known: finding
# that of listed sizes waits for the GPU four times.
new_table <- function(
  values,
  count,
  rows,
  columns,
  leading = NULL,
  offset = 0,
  stride = 0,
  labels = no_labels,
  length = 0,
  range = NULL
) {
  range <- range %or% c(size_range(rows), size_range(columns))
  # An empty list of sizes stays a list, and so agrees with every size.
  if (!isTRUE(count == 0)) {
    rows <- if (range[[1L]] == range[[2L]]) range[[1L]] else rows
    columns <- if (range[[3L]] == range[[4L]]) range[[3L]] else columns
  }
  list(
    values = values, length = length, offset = offset, stride = stride, rows = rows,
    columns = columns, leading = leading %or% rows, range = range, count = count, labels = labels
  )
}

size_range <- function(sizes) {
  if (!is.object(sizes)) {
    c(sizes, sizes) + 0
  } else if (length(sizes) == 0L) {
    c(0, 0)
  } else {
    as.double(c(reduce_all(sizes, "min"), reduce_all(sizes, "max")))
  }
}

table_labels <- function(dimnames) {
  labels <- no_labels
  for (k in seq_along(dimnames)) {
    labels[[k]] <- dimnames[k]
  }
  # A blank there would be a name on results whose rows and columns have none.
  if (identical(names(labels[[3L]]), "")) {
    names(labels[[3L]]) <- NULL
  }
  labels
}

# Sides of one element each, joined again.
dimnames_of <- function(labels) {
  joined <- unlist(labels, recursive = FALSE)
  if (!any(lengths(joined) > 0L)) {
    return(NULL)
  }
  untitled <- all(is.na(unlist(lapply(labels, names))))
  `names<-`(joined, if (!untitled) replace(names(joined), is.na(names(joined)), ""))
}

picked_side <- function(side, picks) if (length(side) == 1L) side else side[picks]

slice_names <- function(table) table$labels[[3L]][[1L]]

# Matrices laid one after another with no gaps.
packed_table <- function(count, rows, columns, values = NULL, labels = no_labels, range = NULL) {
  sizes <- (rows + 0) * columns
  if (is.object(sizes)) {
    new_table(
      values, count, rows, columns, offset = cumsum(sizes) - sizes, labels = labels,
      length = sum(sizes), range = range
    )
  } else {
    new_table(values, count, rows, columns, stride = sizes, labels = labels, length = sizes * count)
  }
}

is_well_formed <- function(table) {
  is_whole <- function(x, size) {
    is.numeric(x) && length(x) == size && all(is.finite(x) & x >= 0 & x == trunc(x))
  }
  is_field <- function(x) is_whole(x, if (is.object(x)) table$count else 1L)
  identical(names(table)[1:10], names(new_table(NULL, 0L, 0, 0))) &&
    is.double(table$range) &&
    all(mapply(is_whole, table[c("count", "stride", "length", "range")], c(1L, 1L, 1L, 4L))) &&
    all(vapply(table[c("offset", "rows", "columns", "leading")], is_field, NA))
}

# Kernels trust a table, so one that was read from a file is checked.
is_valid_table <- function(table) {
  is_well_formed(table) && (table$count == 0 || is_within_values(table))
}

is_within_values <- function(table) {
  ends <- all_offsets(table) + (table$columns - 1) * table$leading + table$rows
  all(table$range == c(size_range(table$rows), size_range(table$columns))) &&
    all(table$rows == 0 | table$columns == 0 | ends <= length(table$values)) &&
    all(table$leading >= table$rows & table$leading <= .Machine$integer.max)
}

# An operand's table. A vector is one column.
table_of <- function(x, name) {
  if (is_batch(x)) {
    table <- x@table
    table$values <- cell_values(x@ptr, "gpuBatch")
    table$cell <- x@ptr
    if (.Call(C_was_restored, x@ptr) && !is_valid_table(table)) {
      stop_cuarray("argument", "the gpuBatch is damaged, or was saved by a newer cuarray")
    }
    return(table)
  }
  if (is.list(x) && !is.data.frame(x)) {
    return(listed_table(x, name))
  }
  if (!is_operand(x)) {
    x <- numeric_data(x, name)
  }
  extents <- dim(x)
  if (length(extents) == 3L) {
    return(packed_table(extents[[3L]], extents[[1L]], extents[[2L]], x, table_labels(dimnames(x))))
  }
  if (length(extents) > 3L) {
    stop_cuarray(
      "shape", "'", name, "' must have at most three dimensions, not ", describe_shape(x)
    )
  }
  x <- as_column_matrix(x)
  new_table(x, NULL, nrow(x), ncol(x), labels = table_labels(dimnames(x)))
}

# The table as an operation sees it when it takes the transposes.
transpose_table <- function(table, transposed = TRUE) {
  if (transposed) {
    table[c("rows", "columns", "range", "labels")] <- list(
      table$columns, table$rows, table$range[c(3L, 4L, 1L, 2L)], table$labels[c(2L, 1L, 3L)]
    )
  }
  table
}

all_offsets <- function(table) {
  if (is.object(table$offset)) {
    table$offset
  } else {
    table$offset + (iota(table$count) - 1) * table$stride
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

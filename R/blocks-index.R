# Rows and columns of blocks.

blocks_extract <- function(x, i, j, ..., drop = TRUE) {
  subscripts <- nargs() - 2L + missing(drop)
  if (missing(i) && missing(j) && subscripts <= 1L) {
    return(x)
  }
  if (...length() > 0L || subscripts != 1L + is_block_matrix(x)) {
    stop_cuarray("argument", "a gpuBlocks takes x[rows, columns], or x[rows] if it is a vector")
  }
  if (subscripts == 2L) {
    columns <- if (missing(j)) TRUE else to_host(j, "[")
    x <- map_blocks("columns_of", x, columns, drop && missing(i))
  }
  if (missing(i)) {
    return(x)
  }
  rows <- picked_rows(x, i)
  if (!drop) rows else if (subscripts == 2L) rows[, ] else rows[]
}

# A block of one row keeps its shape.
columns_of <- function(x, columns, drop) {
  x <- x[, columns, drop = FALSE]
  if (drop && ncol(x) == 1L) reshaped(x, list(names = rownames(x))) else x
}

# Some rows as one array. Only the blocks that hold them are read.
picked_rows <- function(x, i) {
  if (is_blocks(i)) {
    stop_cuarray("argument", "rows of a gpuBlocks cannot be picked by another: use as_host() of it")
  }
  i <- to_host(i, "[")
  picks <- if (is.character(i)) {
    base::match(i, x@plan$row_names)
  } else {
    with_error_class("argument", seq_len(block_rows(x))[i])
  }
  if (anyNA(picks)) {
    stop_cuarray(
      "argument", "subscript out of bounds, or NA: the gpuBlocks has ", block_rows(x), " rows"
    )
  }
  wanted <- sort(unique(picks))
  numbers <- unique(findInterval(wanted - 1, cumsum(block_sizes(x))) + 1L)
  found <- fold_blocks("rows_part", "stack_rows", x, wanted, quote(.first), numbers = numbers)[[1L]]
  with_rows_named(take_rows(found, base::match(picks, wanted)), x@plan$row_names[picks])
}

take_rows <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows, drop = FALSE]

stack_rows <- function(a, b) if (is.matrix(a)) rbind(a, b) else c(a, b)

rows_part <- function(x, wanted, first) {
  rows <- if (length(wanted) > 0L) wanted - first else integer()
  list(take_rows(x, rows[rows >= 1 & rows <= NROW(x)]))
}

with_rows_named <- function(x, names) {
  if (is.matrix(x)) {
    `dimnames<-`(x, labels_or_null(list(names, colnames(x))))
  } else {
    `names<-`(x, names)
  }
}

blocks_replace <- function(x, i, j, ..., value) {
  if (
    nargs() == 3L && !missing(i) && is_block_mask(i, x) && !is_blocks(value) && length(value) == 1L
  ) {
    return(blocks_elementwise("replace_masked", list(x, i, value)))
  }
  if (nargs() != 4L || !missing(i) || missing(j)) {
    stop_cuarray("argument", "a gpuBlocks takes only x[mask] <- number and x[, columns] <- value")
  }
  map_blocks("with_columns", x, to_host(j, "["), row_operand(value, x, "value"))
}

is_block_mask <- function(i, x) {
  is_blocks(i) && i@plan$like$type == "logical" && block_columns(i) == block_columns(x)
}

replace_masked <- function(x, mask, value) {
  .Call(C_select_where, mask & !is.na(mask), value, x, plain_attributes(x))
}

with_columns <- function(x, columns, value) `[<-`(x, , columns, value = value)

blocks_cbind <- function(..., deparse.level = 1) {
  labels <- argument_labels(as.list(substitute(list(...)))[-1L], given_deparse_level(deparse.level))
  bind_blocks(list(...), labels)
}

bind_blocks <- function(values, labels) {
  values <- lapply(values, row_operand, Find(is_blocks, values), "...")
  call_with(map_blocks, c("bound_columns", list(labels), unname(values)))
}

bound_columns <- function(labels, ...) call_with(array_cbind, `names<-`(list(...), labels))

# The rows and columns that `end`, which is head() or tail(), takes.
block_ends <- function(end, x, n, keepnums) {
  with_error_class("argument", end(if (is_block_matrix(x)) matrix(0) else 0, n))
  picks <- function(count, n) if (is.na(n)) seq_len(count) else end(seq_len(count), n)
  rows <- picks(block_rows(x), n[1L])
  if (!is_block_matrix(x)) {
    return(x[rows])
  }
  columns <- picks(block_columns(x), n[2L])
  part <- x[rows, columns, drop = FALSE]
  if (keepnums) {
    rownames(part) <- rownames(part) %or%
      (if (!is.na(n[1L])) format(sprintf("[%.0f,]", rows), justify = "right"))
    colnames(part) <- colnames(part) %or%
      (if (!is.na(n[2L])) format(sprintf("[,%d]", columns), justify = "right"))
  }
  part
}

blocks_head <- function(x, n = 6L, ...) block_ends(utils::head, x, n, FALSE)

blocks_tail <- function(x, n = 6L, keepnums = TRUE, ...) {
  block_ends(utils::tail, x, n, check_flag(keepnums, "keepnums"))
}

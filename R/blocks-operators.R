# Element-wise operations on blocks.

# One value stays as it is. Anything else must have x's rows, or be recycled evenly down them.
row_operand <- function(value, x, name) {
  value <- read_operand(value)
  if (is_blocks(value) || (is.atomic(value) && length(value) <= 1L)) {
    return(value)
  }
  if (is_operand(value) && is.null(dim(value)) && length(value) != block_rows(x)) {
    if (block_rows(x) %% length(value) != 0 || block_rows(x) == 0) {
      stop_cuarray(
        "shape", "a vector of ", describe_shape(value), " cannot be recycled down blocks of ",
        describe_blocks(x), ": for a value in each column, use sweep()"
      )
    }
    value <- rep(unname(value), length.out = block_rows(x))
  }
  align_blocks(value, x, name)
}

blocks_elementwise <- function(name, operands, ...) {
  operands <- lapply(operands, row_operand, Find(is_blocks, operands), name)
  matrices <- Filter(function(x) is_blocks(x) && is_block_matrix(x), operands)
  if (length(unique(vapply(matrices, block_columns, 0L))) > 1L) {
    stop_cuarray(
      "shape", "non-conformable arrays: ",
      paste(vapply(matrices, describe_blocks, ""), collapse = " and ")
    )
  }
  call_with(function(...) map_blocks(name = name, ...), c(operands, list(...)))
}

blocks_operator <- function(e1, e2) {
  if (missing(e2)) map_blocks(.Generic, e1) else blocks_elementwise(.Generic, list(e1, e2))
}

blocks_atan2 <- function(y, x) blocks_elementwise("atan2", list(y, x))

blocks_math <- function(...) blocks_elementwise(.Generic, unname(list(...)))

blocks_ifelse <- function(test, yes, no) {
  branches <- ifelse_branches(test, environment())
  blocks_elementwise("where", c(list(test), branches))
}

column_values <- structure(keeps_sparse = TRUE, function(x, values) {
  broadcast(scalar_like(values, x), dim(x), 2L)
})

blocks_sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- device_function(FUN, parent.frame(), match.fun(FUN))
  if (!is_block_matrix(x) || !is_count(MARGIN) || MARGIN > 2) {
    stop_cuarray(
      "shape", "'MARGIN' ", describe_value(MARGIN), " does not match 'x' of ", describe_blocks(x)
    )
  }
  if (MARGIN == 1) {
    return(FUN(x, if (is_blocks(STATS)) drop(STATS) else c(STATS), ...))
  }
  STATS <- numeric_data(STATS, "STATS")
  if (!length(STATS) %in% c(1L, block_columns(x))) {
    stop_cuarray(
      "shape", "'STATS' has ", length(STATS), " values for ", block_columns(x), " columns"
    )
  }
  # FUN is given all the blocks at once, since it need not treat rows independently.
  FUN(x, map_blocks("column_values", x, if (length(STATS) > 1L) as_gpu(STATS) else STATS), ...)
}

blocks_drop <- function(x) {
  if (is_block_matrix(x) && block_columns(x) == 1L) x[, 1L] else x
}

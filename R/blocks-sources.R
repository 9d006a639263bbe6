# Where blocks come from: rows of an object, or the user's function.

# Blocks of all x's rows in one piece, for the caller to cut.
sliced_blocks <- function(x, name) {
  x <- read_operand(x)
  extents <- dim(x) %or% length(numeric_data(bytes_as_integers(x), name))
  if (length(extents) > 2L) {
    stop_cuarray("shape", "'", name, "' must be a matrix or a vector, not ", describe_shape(x))
  }
  if (length(extents) == 1L && is_operand(x) && is.array(x)) {
    x <- c(x)
  }
  row_names <- if (is.data.frame(x)) {
    if (.row_names_info(x) > 0L) rownames(x)
  } else if (length(extents) == 2L) {
    rownames(x)
  } else {
    names(x)
  }
  if (is_host_sparse(x)) {
    # Picking rows from a matrix stored by columns would go through all of it for each block.
    x <- as(as(as(x, "dMatrix"), "generalMatrix"), "RsparseMatrix")
  }
  like <- describe_block(with_error_class("argument", rows_of(x, 0, min(extents[[1L]], 1), name)))
  new_blocks(
    new_step("slice_block", list(x, quote(.first), quote(.rows), like)),
    even_partition(extents[[1L]], Inf), like, row_names,
    others = if (is_operand(x)) other_attributes(x)
  )
}

# The `rows` rows after the `first` few.
rows_of <- function(x, first, rows, name = "x") {
  if (is_host_sparse(x)) {
    return(compressed_rows(x, first, rows))
  }
  picks <- if (rows > 0) (first + 1):(first + rows) else integer()
  block <- as_block(if (length(dim(x)) == 2L) x[picks, , drop = FALSE] else x[picks], name)
  if (NROW(block) != rows) {
    stop_cuarray("shape", "`[` gave ", NROW(block), " rows of '", name, "', not ", rows)
  }
  block
}

compressed_rows <- function(x, first, rows) {
  starts <- x@p[first + seq_len(rows + 1)]
  entries <- starts[[1L]] + seq_len(starts[[rows + 1]] - starts[[1L]])
  new(
    class(x), p = starts - starts[[1L]], j = x@j[entries], x = x@x[entries],
    Dim = as_dim(c(rows, ncol(x))), Dimnames = list(NULL, colnames(x))
  )
}

as_block <- function(x, name) {
  x <- read_operand(x)
  if (is_sparse(x) || is_host_sparse(x)) {
    return(x)
  }
  if (!is_operand(x) && !is.data.frame(x) && length(dim(x)) == 2L) {
    x <- as.matrix(x)
  }
  x <- numeric_data(bytes_as_integers(x), name)
  if (length(dim(x)) > 2L) {
    stop_cuarray("shape", "'", name, "' must be a matrix or a vector, not ", describe_shape(x))
  }
  x
}

describe_block <- function(x) {
  type <- if (is_host_sparse(x)) "double" else type_of(stored_values(x))
  if (length(dim(x)) == 2L) {
    list(type = type, columns = ncol(x), names = colnames(x))
  } else {
    list(type = type)
  }
}

# The first block sets the columns. Names in another order would silently mix variables up.
require_like <- function(found, like) {
  width <- function(form) {
    if (is.null(form$columns)) "is a vector" else paste("has", form$columns, "columns")
  }
  if (!identical(found$columns, like$columns)) {
    stop_cuarray("shape", "it ", width(found), ", but block 1 ", width(like))
  }
  for (k in which(found$names != like$names)) {
    stop_cuarray(
      "shape", "its column ", k, " is \"", found$names[[k]], "\", but that of block 1 is \"",
      like$names[[k]], "\""
    )
  }
}

# The type that rbind() would give. Code that was recorded for real doubles suits no other type.
common_block_type <- function(found, before) {
  ranks <- base::match(c(found, before), c("logical", "integer", "double", "complex"))
  if (found == before || isTRUE(ranks[[1L]] < ranks[[2L]])) {
    return(before)
  }
  if (anyNA(ranks) || found == "complex") {
    stop_cuarray("argument", "it is of type ", found, ", but earlier blocks are of type ", before)
  }
  found
}

block_of_type <- function(x, type) if (is_sparse(x) || type_of(x) == type) x else cast(x, type)

# `seen` keeps the widest type that has been read. `like` is NULL if no block has been read here.
read_blocks <- function(read, count, like) {
  seen <- list2env(list(type = like$type), parent = emptyenv())
  step <- new_step("read_block", list(read, quote(.number), quote(.rows), like, seen))
  new_blocks(step, new_partition(rep(NA_real_, count)), like)
}

# `rows` is NA where it is not yet known.
read_on_host <- function(read, number, rows = NA, like = NULL, seen = NULL) {
  block <- as_block(read(number), "read(i)")
  if (!is.null(like)) {
    found <- describe_block(block)
    require_like(found, like)
    seen$type <- common_block_type(found$type, seen$type)
  }
  if (!is.na(rows) && NROW(block) != rows) {
    stop_cuarray(
      "shape", "it has ", NROW(block), " rows, but had ", describe_count(rows), " before"
    )
  }
  block
}

read_block <- function(read, number, rows, like, seen) {
  before <- seen$type
  block <- read_on_host(read, number, rows, like, seen)
  if (!identical(seen$type, before)) {
    # The earlier blocks were worked on by the rules for integers.
    tryInvokeRestart("begin_pass_again")
  }
  like <- like %or% describe_block(block)
  block_of_type(rows_on_device(block, 0, NROW(block), like), seen$type %or% like$type)
}

slice_block <- function(x, first, rows, like) {
  if (is_operand(x) && !is_array(x)) {
    rows_on_device(x, first, rows, like)
  } else {
    rows_on_device(rows_of(x, first, rows), 0, rows, like)
  }
}

# Blocks carry their column names, and no others.
rows_on_device <- function(x, first, rows, like) {
  shape <- if (!is.null(like$columns)) {
    list(dim = as_dim(c(rows, like$columns)), dimnames = labels_or_null(list(NULL, like$names)))
  }
  if (rows == 0 || length(x) == 0L) {
    .Call(C_recycle_array, cast(TRUE, like$type), 0, shape)
  } else if (typeof(x) == "S4") {
    `dimnames<-`(as_gpu(x), shape$dimnames)
  } else if (is_array(x)) {
    reshaped(as_gpu(x), shape)
  } else {
    .Call(C_rows_to_device, x, NROW(x), first, rows, shape)
  }
}

# Says which block an error came from. It keeps its kind if it is one of ours.
with_block_errors <- function(number, code) {
  withCallingHandlers(code, error = function(error) {
    stop_cuarray(error_kind(error), "block ", number, ": ", conditionMessage(error))
  })
}

error_kind <- function(error) {
  kinds <- grep("^cuarray_.+_error$", class(error), value = TRUE)
  if (length(kinds) > 0L) gsub("^cuarray_|_error$", "", kinds[[1L]]) else "argument"
}

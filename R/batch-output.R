# Writing a result into the gpuBatch that was given as `out`.

# The table of `out`, if it can take a result from these operands.
check_output <- function(out, a, b, rows, columns, factors) {
  if (!is_batch(out)) {
    stop_cuarray("argument", "'out' must be a gpuBatch, not ", describe_value(out))
  }
  target <- table_of(out, "out")
  common_count(a, b, target)
  require_equal_sizes(target$rows, rows, "'out' must have the result's rows")
  require_equal_sizes(target$columns, columns, "'out' must have the result's columns")
  needs_complex <- is.complex(a$values) || is.complex(b$values) || is.complex(factors)
  if (!is.complex(target$values) && (needs_complex || !is.double(target$values))) {
    stop_cuarray("argument", "'out' of type \"", gpu_type(out), "\" cannot hold the result")
  }
  if (isTRUE(target$may_overlap) && overlaps_itself(target)) {
    stop_cuarray("argument", "the matrices of 'out' overlap one another")
  }
  target
}

# Marks the elements that the matrices cover, and counts them.
overlaps_itself <- function(table) {
  marks <- table
  marks$values <- .Call(C_make_exclusive_buffer, gpu_array(0, length(table$values), "float"))
  ones <- new_table(
    gpu_array(1, table$range[c(2L, 4L)], "float"), NULL, table$range[[2L]], table$range[[4L]]
  )
  shape <- own_shape(table)
  ones[names(shape)] <- shape
  .Call(C_batch_run, "Arrange", table$count, list(ones), list(marks), no_batch_options)
  packed <- packed_table(table$count, table$rows, table$columns, range = table$range)
  sum(marks$values) < packed$length
}

# The table of a batch whose memory nothing else reads, and which can therefore be written.
writable_table <- function(batch) {
  values <- .Call(C_make_exclusive_buffer, cell_values(batch@ptr, "gpuBatch"))
  .Call(C_write_cell, batch@ptr, list(buffer_format, values))
  table_of(batch, "out")
}

write_batch <- function(table, out) {
  .Call(
    C_batch_run, "Arrange", length(out), list(table), list(writable_table(out)), no_batch_options
  )
  invisible(out)
}

#' @export
length.gpuBatch <- function(x) x@table$count

#' @export
names.gpuBatch <- function(x) slice_names(x@table)

#' @export
`names<-.gpuBatch` <- function(x, value) {
  named <- with_error_class("shape", `names<-`(seq_len(length(x)), value))
  x@table$labels[[3L]] <- list(names(named))
  x
}

# The positions that a subscript picks, all of them within the batch.
picked_slices <- function(x, i, ...) {
  if (missing(i) || ...length() > 0L) {
    stop_cuarray("argument", "a gpuBatch takes one subscript: see batch_block() for its blocks")
  }
  picks <- reshaped(reshaped(iota(length(x)), list(names = names(x)))[i])
  if (anyNA(picks)) {
    stop_cuarray("argument", "subscript out of bounds: the gpuBatch has ", length(x), " matrices")
  }
  picks
}

batch_extract <- function(x, i, ..., drop = FALSE) {
  if (missing(i) && ...length() == 0L) {
    return(x)
  }
  picks <- picked_slices(x, i, ...)
  table <- x@table
  pick <- function(field) if (is.object(field)) field[picks, drop = FALSE] else field
  picked <- new_table(
    NULL, length(picks), pick(table$rows), pick(table$columns), pick(table$leading),
    pick(all_offsets(table))
  )
  if (!identical(table$labels, no_labels) || !is.null(table$status)) {
    picks <- positions_on_host(picks)
    picked$labels <- c(lapply(table$labels[1:2], picked_side, picks), table$labels[3L])
    picked$labels[[3L]][1L] <- list(names(x)[picks])
    picked$status <- table$status[picks]
  }
  picked$may_overlap <- length(picks) > 1L
  new_batch(x@ptr, picked)
}

batch_extract_one <- function(x, i, ...) {
  picks <- picked_slices(x, i, ...)
  if (length(picks) != 1L) {
    stop_cuarray("argument", "[[ must select one matrix of a gpuBatch, not ", length(picks))
  }
  # Computed now, or it would make the next write copy all the batch's memory.
  gpu_eval(slice_matrix(table_of(x, "x"), picks[[1L]]))
}

slice_dimnames <- function(table, k) {
  dimnames_of(list(picked_side(table$labels[[1L]], k), picked_side(table$labels[[2L]], k)))
}

slice_matrix <- function(table, k, labelled = TRUE) {
  one <- function(field) if (is.object(field)) field[[k]] else field
  extents <- c(one(table$rows), one(table$columns))
  offset <- if (is.object(table$offset)) {
    table$offset[[k]]
  } else {
    table$offset + (k - 1) * table$stride
  }
  attributes <- list(dim = as_dim(extents), dimnames = if (labelled) slice_dimnames(table, k))
  .Call(C_strided_view, table$values, offset, extents, c(1, one(table$leading)), attributes)
}

batch_as_list <- function(x, ...) batch_on_host(x)

batch_any_na <- function(x, recursive = FALSE) anyNA(packed_copy(table_of(x, "x"))$values)

batch_heading <- function(x) {
  span <- function(range) paste(describe_count(unique(range)), collapse = "..")
  device_heading(
    x, "gpuBatch", describe_count(length(x)), ngettext(length(x), " matrix of ", " matrices of "),
    span(x@table$range[1:2]), " x ", span(x@table$range[3:4])
  )
}

#' @export
str.gpuBatch <- function(object, ...) writeLines(paste0(" ", batch_heading(object)))

#' @export
print.gpuBatch <- function(x, ..., n = 3L) {
  writeLines(batch_heading(x))
  for (k in seq_len(min(length(x), n))) {
    writeLines(if (is.null(names(x))) paste0("[[", k, "]]") else paste0("$", names(x)[[k]]))
    print_values(x[[k]], ...)
  }
  if (length(x) > n) {
    writeLines(paste(" [", describe_count(length(x) - n), "more ]"))
  }
  invisible(x)
}

refuse_batch <- function(name) {
  stop_cuarray(
    "argument", name, " does not take a gpuBatch: use the batch_ functions, ",
    "x[[i]] for one matrix, or as_host(x) for a list"
  )
}

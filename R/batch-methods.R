#' @include batch.R
NULL

#' @export
length.gpuBatch <- function(x) x@table$count

#' @export
names.gpuBatch <- function(x) x@table$labels[[3L]]

# The positions that a subscript picks, all of them within the batch.
picked_slices <- function(x, i) {
  picks <- reshaped(reshaped(.Call(C_counting, length(x)), list(names = names(x)))[i])
  if (anyNA(picks)) {
    stop_cuarray("argument", "subscript out of bounds: the gpuBatch has ", length(x), " matrices")
  }
  picks
}

#' @export
`[.gpuBatch` <- function(x, i) {
  if (missing(i)) {
    return(x)
  }
  picks <- picked_slices(x, i)
  table <- x@table
  pick <- function(field) if (is.object(field)) field[picks] else field
  on_host <- function(labels) if (!is.null(labels)) labels[labels_on_host(picks)]
  labels <- lapply(table$labels[1:2], function(side) if (is.list(side)) on_host(side) else side)
  picked <- new_table(
    NULL, length(picks), pick(table$rows), pick(table$columns), pick(table$leading),
    pick(all_offsets(table)), 0,
    `[<-`(vector("list", 3L), 1:3, c(`length<-`(labels, 2L), list(on_host(names(x)))))
  )
  picked$may_overlap <- length(picks) > 1L
  new_batch(x@ptr, picked, on_host(table$status))
}

#' @export
`[[.gpuBatch` <- function(x, i) {
  picks <- picked_slices(x, i)
  if (length(picks) != 1L) {
    stop_cuarray("argument", "[[ must select one matrix of a gpuBatch, not ", length(picks))
  }
  # Computed now, or it would make the next write copy all the batch's memory.
  gpu_eval(slice_matrix(table_of(x, "x"), picks[[1L]]))
}

slice_labels <- function(table, k) {
  labels_or_null(lapply(table$labels[1:2], function(side) if (is.list(side)) side[[k]] else side))
}

slice_matrix <- function(table, k, labelled = TRUE) {
  one <- function(field) if (is.object(field)) field[[k]] else field
  extents <- c(one(table$rows), one(table$columns))
  offset <- if (is.object(table$offset)) {
    table$offset[[k]]
  } else {
    table$offset + (k - 1) * table$stride
  }
  attributes <- list(dim = as_dim(extents), dimnames = if (labelled) slice_labels(table, k))
  .Call(C_strided, table$values, offset, extents, c(1, one(table$leading)), attributes)
}

# A list of plain matrices, by one call of `fetch`.
batch_on_host <- function(x, fetch = download) {
  source <- table_of(x, "x")
  table <- arranged(source)
  values <- as.vector(fetch(table$values), typeof(source$values))
  each <- function(field) rep_len(as.integer(labels_on_host(field)), table$count)
  rows <- each(table$rows)
  columns <- each(table$columns)
  ends <- cumsum(as.double(rows) * columns)
  labelled <- any(lengths(table$labels[1:2]) > 0L)
  matrices <- lapply(seq_along(rows), function(k) {
    size <- as.double(rows[[k]]) * columns[[k]]
    matrix(
      values[ends[[k]] - size + seq_len(size)], rows[[k]], columns[[k]],
      dimnames = if (labelled) slice_labels(table, k)
    )
  })
  `names<-`(matrices, names(x))
}

#' @export
as.list.gpuBatch <- function(x, ...) batch_on_host(x)

#' @export
print.gpuBatch <- function(x, ..., n = 3L) {
  table <- table_of(x, "x")
  span <- function(range) paste(describe_count(unique(range)), collapse = "..")
  writeLines(paste0(
    "<gpuBatch: ", describe_count(length(x)), ngettext(length(x), " matrix of ", " matrices of "),
    span(table$range[1:2]), " x ", span(table$range[3:4]), ", ", gpu_type(x), ", on ",
    .Call(C_describe_backend)$backend, ">"
  ))
  for (k in seq_len(min(length(x), n))) {
    writeLines(if (is.null(names(x))) paste0("[[", k, "]]") else paste0("$", names(x)[[k]]))
    print_values(x[[k]], ...)
  }
  if (length(x) > n) {
    writeLines(paste(" [", describe_count(length(x) - n), "more ]"))
  }
  invisible(x)
}

setMethod("show", "gpuBatch", function(object) print(object))

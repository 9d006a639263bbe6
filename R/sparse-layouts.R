# A layout lists a sparse matrix's entries line by line, where a line is a row or a column. It is
# list(starts, indices, values, width, longest): where each line starts and the last ends, each
# entry's place in its line, the entries' values, the length of a line, and the most entries in one.
# Starts and indices are 0-based, and a line's indices rise. Starts are doubles in a layout with
# more entries than an integer counts.

# The most entries for integer starts or for one sort. The most products and lines in one block of
# a sparse product: cuSPARSE's workspace grows with the first, and it fails above 2^22 rows. The
# most dense elements in a step of a triangular system with sparse sides. Tests lower these.
sparse_limits <- list2env(list(
  entries = .Machine$integer.max, products = 2^26, lines = 2^21, elements = 2^22
))

offset_type <- function(entries) if (entries > sparse_limits$entries) "double" else "integer"

new_layout <- function(starts, indices, values, width) {
  layout <- gpu_eval(list(
    starts = cast(starts, offset_type(length(indices)), NULL),
    indices = cast(indices, "integer", NULL), values = entry_values(values),
    width = as.double(width)
  ))
  layout$longest <- if (length(indices) > 0L) reduce_all(line_lengths(layout), "max") else 0
  layout
}

entry_values <- function(values) {
  if (is.integer(values)) cast(values, "double", NULL) else reshaped(values)
}

with_values <- function(layout, values) {
  layout$values <- entry_values(values)
  layout
}

empty_layout <- function(lines, width, type) {
  new_layout(recycle(0L, lines + 1), integer(), cast(logical(), type), width)
}

line_count <- function(layout) length(layout$starts) - 1

line_lengths <- function(layout) {
  subvector(layout$starts, 1, line_count(layout)) - subvector(layout$starts, 0, line_count(layout))
}

starts_for <- function(lengths) c(reshaped(0), cumsum(cast(lengths, "double", NULL)))

# The 0-based line of each entry.
entry_lines <- function(layout) .Call(C_lines_of_entries, layout$starts, length(layout$indices))

# The sum of each line, or of other values laid out like the entries. Floats are added as doubles.
line_sums <- function(layout, values = layout$values) {
  if (is.complex(values)) {
    return(complex_of(line_sums(layout, Re(values)), line_sums(layout, Im(values))))
  }
  .Call(C_layout_times_dense, with_values(layout, values), recycle(1, layout$width), 1, NULL)
}

complex_of <- function(real, imaginary) real + 1i * imaginary

is_nonzero <- function(values) is.na(values) | values != 0

# The entries for which a mask with no NA holds.
keep_entries <- function(layout, mask) {
  mask <- gpu_eval(mask)
  kept <- true_positions(mask)
  if (length(kept) == length(mask)) {
    return(layout)
  }
  before <- gather(cumsum(cast(mask, type_of(layout$starts))), layout$starts)
  new_layout(
    .Call(C_select_where, layout$starts > 0L, before, 0L, NULL), gather(layout$indices, kept),
    gather(layout$values, kept), layout$width
  )
}

# The lines at 1-based positions, which may repeat.
pick_lines <- function(layout, positions) {
  starts <- starts_for(gather(line_lengths(layout), positions))
  entries <- starts[[length(starts)]]
  require_room(entries, 12, "a sparse matrix of ", describe_count(entries), " entries")
  shifts <- gpu_eval(gather(layout$starts, positions) - subvector(starts, 0, length(positions)))
  lines <- .Call(C_lines_of_entries, cast(starts, offset_type(entries)), entries)
  sources <- iota(entries) + gather(shifts, lines + 1L)
  new_layout(
    starts, gather(layout$indices, sources), gather(layout$values, sources), layout$width
  )
}

# The lines of several layouts of one width, one after another.
join_lines <- function(layouts) {
  joined <- function(part) call_with(c, unname(lapply(layouts, part)))
  new_layout(
    starts_for(joined(line_lengths)), joined(function(layout) layout$indices),
    joined(function(layout) layout$values), layouts[[1L]]$width
  )
}

# The stable order of integers from 0 to limit - 1, after the order `ties`.
order_of_indices <- function(indices, limit, ties = NULL) {
  .Call(C_order_values, indices, ties, FALSE, "last", max(ceiling(log2(limit)), 1))
}

# Where each of `count` lines starts among entries whose 0-based lines rise.
starts_among <- function(lines, count) .Call(C_search_table, iota(count + 1) - 1L, lines, FALSE)

# The same matrix by its other lines.
transpose_layout <- function(layout) {
  if (length(layout$indices) == 0L) {
    return(empty_layout(layout$width, line_count(layout), type_of(layout$values)))
  }
  if (!fits_one_sort(length(layout$indices))) {
    return(transpose_in_pieces(layout))
  }
  order <- order_of_indices(layout$indices, layout$width)
  new_layout(
    starts_among(gather(layout$indices, order), layout$width),
    gather(entry_lines(layout), order), gather(layout$values, order), line_count(layout)
  )
}

# Crossing at once takes up to about 64 bytes an entry, with the matrix itself.
fits_one_sort <- function(entries) entries <= min(sparse_limits$entries, memory_limit() / 64)

# Sorts a run of entries at a time, and writes each to its final place. The runs are short enough
# for the engine to write in place, so this needs little more memory than its result.
transpose_in_pieces <- function(layout) {
  entries <- length(layout$indices)
  width <- layout$width
  size <- min(ceiling(entries / 32), sparse_limits$entries)
  firsts <- seq(0, entries - 1, by = size)
  piece <- function(x, first) subvector(x, first, min(size, entries - first))
  tally <- function(first) .Call(C_count_bins, piece(layout$indices, first) + 1L, width)
  starts <- starts_for(Reduce(function(sums, first) gpu_eval(sums + tally(first)), firsts, 0))
  unfilled <- subvector(starts, 0, width)
  result <- gpu_eval(lapply(list(0L, cast(FALSE, type_of(layout$values))), recycle, entries))
  for (first in firsts) {
    indices <- gpu_eval(piece(layout$indices, first))
    count <- length(indices)
    order <- order_of_indices(indices, width)
    lengths <- tally(first)
    shifts <- gpu_eval(unfilled - subvector(starts_for(lengths), 0, width))
    places <- gpu_eval(iota(count) + gather(shifts, gather(indices, order) + 1L))
    own_starts <- cast(pmin(pmax(layout$starts - first, 0), count), "integer")
    parts <- list(.Call(C_lines_of_entries, own_starts, count), piece(layout$values, first))
    for (k in 1:2) {
      result[[k]] <- .Call(
        C_replace_elements, result[[k]], list(listed_pick(places, FALSE, FALSE)), entries,
        gather(parts[[k]], order)
      )
    }
    unfilled <- gpu_eval(unfilled + lengths)
  }
  new_layout(starts, result[[1L]], result[[2L]], line_count(layout))
}

# For 0-based places within the matrix: how many entries come before each, and whether it has one.
locate <- function(layout, lines, indices) {
  before <- .Call(C_count_entries_before, layout, lines, indices)
  in_line <- before < gather(layout$starts, lines + 2)
  list(before = before, found = in_line & gather(layout$indices, before + 1L) == indices)
}

values_at <- function(layout, lines, indices) {
  place <- locate(layout, lines, indices)
  .Call(C_select_where, place$found, gather(layout$values, place$before + 1L), FALSE, NULL)
}

# A layout with an entry wherever either has one. Its values are to be replaced.
merged_pattern <- function(a, b) {
  extra <- keep_entries(b, !locate(a, entry_lines(b), b$indices)$found)
  if (length(extra$indices) == 0L) {
    return(a)
  }
  place_of <- function(own, other) {
    before <- locate(other, entry_lines(own), own$indices)$before
    iota(length(before)) + cast(before, "double")
  }
  indices <- scatter(c(a$indices, extra$indices), c(place_of(a, extra), place_of(extra, a)))
  new_layout(cast(a$starts, "double") + extra$starts, indices, indices == 0L, a$width)
}

# From 0-based integers in any order. The values at one place are added.
layout_of_triplets <- function(lines, indices, values, count, width) {
  if (length(values) == 0L) {
    return(empty_layout(count, width, type_of(values)))
  }
  order <- order_of_indices(lines, count, order_of_indices(indices, width))
  firsts <- true_positions(run_starts(list(lines, indices), order))
  values <- gather(values, order)
  if (length(firsts) < length(order)) {
    runs <- new_layout(c(firsts - 1L, length(order)), recycle(0L, length(order)), values, 1)
    values <- cast(line_sums(runs), type_of(values))
    order <- gather(order, firsts)
  }
  new_layout(starts_among(gather(lines, order), count), gather(indices, order), values, width)
}

# Refuses at once what could never be stored. `...` describes it.
require_room <- function(elements, bytes_each, ...) {
  .Call(C_require_sparse_room, elements * bytes_each, paste0(...))
}

# The engine's ways to make, pick and place elements, from which other functions are composed.

iota <- function(count) .Call(C_sequence_array, count)

recycle <- function(value, count) .Call(C_recycle_array, value, count, NULL)

strides_of <- function(extents) cumprod(c(1, extents))[seq_along(extents)]

# `values` laid along the margins of an array, and repeated along its other dimensions.
broadcast <- function(values, extents, margins, attributes = list(dim = extents)) {
  along <- c(margins, seq_along(extents)[-margins])
  # Values that do not fill the margins evenly run on into the other dimensions.
  if (length(values) > 0L && prod(extents[margins]) %% length(values) == 0) {
    along <- margins
  }
  strides <- numeric(length(extents))
  strides[along] <- strides_of(extents[along])
  .Call(C_strided_view, recycle(values, prod(extents[along])), 0, extents, strides, attributes)
}

# `count` elements of x, after the first `skipped`.
subvector <- function(x, skipped, count) {
  labels <- if (!is.null(names(x))) names(x)[skipped + seq_len(count)]
  .Call(C_strided_view, x, skipped, count, 1, list(names = labels))
}

reverse <- function(x) .Call(C_strided_view, x, length(x) - 1, length(x), -1, NULL)

# x's values at device positions that need no check. One that is NA or out of range gives NA.
gather <- function(x, positions, attributes = NULL) {
  .Call(C_extract_elements, x, list(listed_pick(positions, TRUE, FALSE)), length(x), attributes)
}

# The same with the attributes that `[` would give.
subset_at <- function(x, positions) subset_vector(x, listed_pick(positions, TRUE, FALSE), TRUE)

# The reverse of gather() for a permutation: each value goes to its position.
scatter <- function(values, positions) {
  pick <- listed_pick(positions, FALSE, FALSE)
  .Call(C_replace_elements, recycle(NA, length(values)), list(pick), length(values), values)
}

# For a mask with no NA.
true_positions <- function(mask) .Call(C_which_nonzero, mask)

# x where `keep` holds, and zero elsewhere.
zero_unless <- function(x, keep) .Call(C_select_where, keep, x, 0, plain_attributes(x))

# ifelse() with the type of both branches, whichever are taken.
where <- function(test, yes, no) {
  .Call(
    C_select_where, cast(test, "logical"), numeric_data(yes, "yes"), numeric_data(no, "no"),
    plain_attributes(test)
  )
}

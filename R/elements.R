# The engine's ways to make, pick and place elements, from which other functions are composed.

counting <- function(count) .Call(C_counting, count)

repeated <- function(value, count) .Call(C_recycled, value, count, NULL)

strides_of <- function(extents) cumprod(c(1, extents))[seq_along(extents)]

# `values` laid along the margins of an array, and repeated along its other dimensions.
spread <- function(values, extents, margins, attributes = list(dim = extents)) {
  along <- c(margins, seq_along(extents)[-margins])
  # Values that do not fill the margins evenly run on into the other dimensions.
  if (length(values) > 0L && prod(extents[margins]) %% length(values) == 0) {
    along <- margins
  }
  strides <- numeric(length(extents))
  strides[along] <- strides_of(extents[along])
  .Call(C_strided, repeated(values, prod(extents[along])), 0, extents, strides, attributes)
}

# `count` elements of x, after the first `skipped`.
run_of <- function(x, skipped, count) {
  labels <- if (!is.null(names(x))) names(x)[skipped + seq_len(count)]
  .Call(C_strided, x, skipped, count, 1, list(names = labels))
}

reversed <- function(x) .Call(C_strided, x, length(x) - 1, length(x), -1, NULL)

# x's values at device positions that need no check. One that is NA or out of range gives NA.
gathered <- function(x, positions, attributes = NULL) {
  .Call(C_extracted, x, list(listed_pick(positions, TRUE, FALSE)), length(x), attributes)
}

# The same with the attributes that `[` would give.
elements_at <- function(x, positions) subset_vector(x, listed_pick(positions, TRUE, FALSE), TRUE)

# The reverse of gathered() for a permutation: each value goes to its position.
scattered <- function(values, positions) {
  pick <- listed_pick(positions, FALSE, FALSE)
  .Call(C_replaced, repeated(NA, length(values)), list(pick), length(values), values)
}

# For a mask with no NA.
true_positions <- function(mask) .Call(C_which_nonzero, mask)

# x where `keep` holds, and zero elsewhere.
masked <- function(x, keep) .Call(C_choose, keep, x, 0, plain_attributes(x))

# ifelse() with the type of both branches, whichever are taken.
chosen <- function(test, yes, no) {
  .Call(
    C_choose, cast(test, "logical"), numeric_data(yes, "yes"), numeric_data(no, "no"),
    plain_attributes(test)
  )
}

# Covariances and correlations in which each pair of columns uses the rows where both are present.

# A pair whose variance is less than this part of its sum of squares has lost digits.
least_variance_share <- 1e-3

# An array's pairs are redone in batches of about this many values.
pair_batch_values <- 2^26

# Sums over each pair's own rows are matrix products with the masks.
pairwise_part <- function(x, y, moments) {
  sides <- usable_sides(x, y, "everything")
  present <- lapply(sides, function(side) cast(!is.na(side), "double"))
  values <- Map(scaled_deviations, sides, moments, "pairwise.complete.obs")
  last <- length(sides)
  side_sums <- function(own, other) {
    list(
      crossprod(values[[own]], present[[other]]), crossprod(values[[own]]^2, present[[other]]),
      colSums(values[[own]] != 0)
    )
  }
  c(
    list(crossprod(present[[1L]], present[[last]]), crossprod(values[[1L]], values[[last]])),
    side_sums(1L, last), if (last == 2L) side_sums(2L, 1L)
  )
}

# Centring makes those sums accurate, unless a pair's rows lie far from the column's mean: such
# pairs are redone one by one.
pairwise_pearson <- function(x, y, moments, correlation) {
  found <- fold_blocks("pairwise_part", "+", x, y, moments)
  counts <- found[[1L]]
  about_pair_means <- function(sums, squares, varying, counts) {
    centred <- squares - sums^2 / counts
    in_range <- is.finite(centred) & (squares > 1e-250 | varying == 0)
    accurate <- in_range & centred >= least_variance_share * squares
    list(sums = sums, squares = centred, accurate = accurate)
  }
  left <- call_with(about_pair_means, c(found[3:5], list(counts)))
  right <- if (is.null(y)) left else call_with(about_pair_means, c(found[6:8], list(t(counts))))
  right <- lapply(right, t)
  result <- finish_association(
    found[[2L]] - left$sums * right$sums / counts, counts,
    if (correlation) list(left$squares, right$squares), moments, pairwise = TRUE
  )
  doubtful <- which(reshaped(counts >= 2 & !(left$accurate & right$accurate)))
  if (length(doubtful) > 0L) {
    result[doubtful] <- pair_by_pair(x, y %or% x, doubtful, dim(result), function(x, y) {
      pearson(x, y, "matched", correlation)
    })
  }
  result
}

# R centres a pair by a mean of one pass. Its rounding can leave a long constant column some
# deviation, and so correlations that are not NA. R works out those, unless the constant is a float.
with_constants_from_r <- function(r, sides) {
  if (nrow(sides[[1L]]) <= most_exact_terms || !anyNA(r)) {
    return(r)
  }
  constants <- lapply(sides, function(side) {
    least <- reduce_columns(side, "min", TRUE)
    is_constant <- least == reduce_columns(side, "max", TRUE)
    which(column_keys(is_constant & least != as_double_precision(cast(least, "float"))) == 1)
  })
  if (all(lengths(constants) == 0L)) {
    return(r)
  }
  # with_gpu() would otherwise leave every pair to R.
  sides <- if (isTRUE(state$is_operating)) lapply(sides, download) else to_host(sides, "cor")
  last <- length(sides)
  from_r <- function(own, other) {
    columns <- sides[[own]][, constants[[own]], drop = FALSE]
    suppressWarnings(stats::cor(columns, sides[[other]], "pairwise.complete.obs"))
  }
  if (length(constants[[1L]]) > 0L) {
    rows <- from_r(1L, last)
    r[constants[[1L]], ] <- rows
  }
  if (length(constants[[last]]) > 0L) {
    r[, constants[[last]]] <- t(if (last == 1L) rows else from_r(last, 1L))
  }
  r
}

# `statistic` of the pairs of columns at some positions in a result of these extents.
pair_by_pair <- function(x, y, positions, extents, statistic) {
  pairs <- arrayInd(positions_on_host(positions), extents)
  # A batch of blocks is no wider than they are.
  size <- if (is_blocks(x)) max(extents) else max(pair_batch_values %/% nrow(x), 1)
  columns <- function(side, picks) as_column_matrix(side)[, picks, drop = FALSE]
  pieces <- lapply(seq(1, nrow(pairs), by = size), function(first) {
    batch <- first:min(first + size - 1, nrow(pairs))
    eval_async(statistic(columns(x, pairs[batch, 1L]), columns(y, pairs[batch, 2L])))
  })
  call_with(c, pieces)
}

# Ranks depend on which rows a pair shares, so no product gives them.
pairwise_spearman <- function(x, y) {
  extents <- c(ncol(x), ncol(y %or% x))
  result <- gpu_array(NA_real_, extents)
  wanted <- if (is.null(y)) upper.tri(result, diag = TRUE) else is.na(result)
  positions <- which(reshaped(wanted))
  result[positions] <- pair_by_pair(x, y %or% x, positions, extents, function(x, y) {
    ranks <- lapply(usable_sides(x, y, "matched"), rank_columns)
    pearson(ranks[[1L]], ranks[[2L]], "matched", TRUE)
  })
  if (!is.null(y)) {
    return(result)
  }
  with_unit_diagonal(where(wanted, result, t(result)), "pairwise.complete.obs")
}

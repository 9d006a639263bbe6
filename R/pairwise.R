# Covariances and correlations in which each pair of columns uses the rows where both are present.

# A pair whose variance is less than this part of its sum of squares has lost digits.
least_variance_share <- 1e-3
# Pairs are redone in batches of about this many values.
pair_batch_values <- 2^26

# Sums over each pair's own rows are matrix products with the masks. Centring first makes them
# accurate, unless a pair's rows lie far from the column's mean: such pairs are redone one by one.
pairwise_pearson <- function(x, y, correlation) {
  left <- masked_columns(x)
  right <- if (is.null(y)) left else masked_columns(y)
  count <- crossprod(left$present, right$present)
  across <- moments_by_pair(left, right, count)
  down <- lapply(if (is.null(y)) across else moments_by_pair(right, left, t(count)), t)
  result <- crossprod(left$values, right$values) - across$sum * down$sum / count
  result <- if (correlation) {
    clamped_ratio(result, sqrt(across$spread), sqrt(down$spread))
  } else {
    result / (count - 1)
  }
  result <- chosen(count < 2, NA_real_, result)
  doubtful <- which(reshaped(count >= 2 & !(across$sound & down$sound)))
  if (length(doubtful) > 0L) {
    result[doubtful] <- pair_by_pair(x, y %or% x, doubtful, correlation, identity)
  }
  result
}

masked_columns <- function(x) {
  x <- bare_matrix(x)
  centred <- x - spread(reduce_columns(x, "mean", TRUE), dim(x), 2L)
  list(present = cast(!is.na(x), "double"), values = chosen(is.na(x), 0, centred))
}

# For each column of `own`, over the rows that it shares with each column of `other`.
moments_by_pair <- function(own, other, count) {
  sums <- crossprod(own$values, other$present)
  squares <- crossprod(own$values^2, other$present)
  spread <- squares - sums^2 / count
  constant <- reduce_columns(own$values != 0, "any") == 0
  in_range <- is.finite(spread) & (squares > 1e-250 | (constant & !is.na(constant)))
  list(sum = sums, spread = spread, sound = in_range & spread >= least_variance_share * squares)
}

clamped_ratio <- function(products, left_norms, right_norms) {
  ratio <- pmin(pmax(products / (left_norms * right_norms), -1), 1)
  chosen((left_norms == 0 | right_norms == 0) & !is.na(left_norms + right_norms), NA_real_, ratio)
}

# The values at some positions of the result, each from its own two columns after `transform`.
pair_by_pair <- function(x, y, positions, correlation, transform) {
  batch <- max(pair_batch_values %/% nrow(x), 1)
  pieces <- lapply(seq(1, length(positions), by = batch), function(first) {
    offsets <- positions[first:min(first + batch - 1, length(positions))] - 1
    left <- bare_matrix(x)[, offsets %% ncol(x) + 1, drop = FALSE]
    right <- bare_matrix(y)[, offsets %/% ncol(x) + 1, drop = FALSE]
    absent <- is.na(left) | is.na(right)
    deviations <- function(values) {
      values <- transform(chosen(absent, NA_real_, values))
      chosen(absent, 0, values - spread(reduce_columns(values, "mean", TRUE), dim(values), 2L))
    }
    matched_columns(deviations(left), deviations(right), colSums(!absent), correlation)
  })
  call_with(c, pieces)
}

# The covariance or correlation of each centred column with its like in another matrix.
matched_columns <- function(left, right, count, correlation) {
  result <- if (correlation) {
    norms <- lapply(list(left, right), reduce_columns, "norm")
    unit <- function(values, norm) values / spread(norm, dim(values), 2L)
    clamped_ratio(
      colSums(unit(left, norms[[1L]]) * unit(right, norms[[2L]])), sign(norms[[1L]]),
      sign(norms[[2L]])
    )
  } else {
    colSums(left * right) / (count - 1)
  }
  chosen(count < 2, NA_real_, result)
}

# Ranks depend on which rows a pair shares, so no product gives them.
pairwise_spearman <- function(x, y) {
  extents <- c(ncol(x), ncol(y %or% x))
  result <- gpu_array(NA_real_, extents)
  wanted <- if (is.null(y)) upper.tri(result, diag = TRUE) else is.na(result)
  positions <- which(reshaped(wanted))
  result[positions] <- pair_by_pair(x, y %or% x, positions, TRUE, rank_columns)
  if (is.null(y)) chosen(wanted, result, t(result)) else result
}

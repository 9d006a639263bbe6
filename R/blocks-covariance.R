# Covariances of blocks take two passes: one for the means, and one for the products about them.

blocks_association <- function(x, y, use, method, correlation) {
  if (with_class("argument", match.arg(method, c("pearson", "kendall", "spearman"))) != "pearson") {
    refuse_blocks("a correlation of ranks")
  }
  rule <- check_use(use)
  sides <- all_alongside(list(x = x, y = y))
  x <- sides$x
  y <- sides$y
  require_real_blocks(x, y)
  if (is.null(y) && !is_block_matrix(x)) {
    stop_cuarray("argument", "supply both 'x' and 'y' or a matrix-like 'x'")
  }
  found <- fold_blocks("centres_part", c("pooled_means", "pmax", "|", "+"), x, y, rule)
  if (rule == "complete.obs" && found$rows == 0) {
    stop_cuarray("argument", "no complete element pairs")
  }
  # Dividing by a power of two is exact, and keeps the products in range.
  usable <- is.finite(found$largest) & found$largest > 0
  frame <- list(
    means = found$centres$means, units = gpu_eval(chosen(usable, 2^floor(log2(found$largest)), 1))
  )
  result <- if (rule == "pairwise.complete.obs" && any(found$missing)) {
    pairwise_blocks(x, y, frame, correlation)
  } else {
    complete_blocks(x, y, rule, frame, found, correlation)
  }
  if (correlation && is.null(y) && found$rows >= 2) {
    result <- with_unit_diagonal(result, rule)
  }
  likes <- list(x@plan$like, (y %or% x)@plan$like)
  if (is.null(likes[[1L]]$columns) && is.null(likes[[2L]]$columns)) {
    return(result[[1L]])
  }
  single <- likes[[1L]]$type == "float" && likes[[2L]]$type == "float"
  labels <- labels_or_null(lapply(likes, `[[`, "names"))
  cast(result, if (single) "float" else "double", list(dim = dim(result), dimnames = labels))
}

# The columns of both sides, on the rows that the rule keeps.
usable_block <- function(x, y, rule) {
  both <- bare_matrix(if (is.null(y)) x else cbind(bare_matrix(x), bare_matrix(y)))
  dropping <- rule %in% c("all.obs", "complete.obs", "na.or.complete")
  rows <- if (dropping) usable_rows(both, NULL, sub("complete.obs", "na.or.complete", rule))
  scored_rows(both, rows, FALSE)
}

centres_part <- function(x, y, rule) {
  both <- usable_block(x, y, rule)
  list(
    centres = means_part(both, rule == "pairwise.complete.obs", FALSE)[[1L]],
    largest = reduce_columns(abs(both), "max", TRUE), missing = colSums(is.na(both)) > 0,
    rows = as.double(nrow(both))
  )
}

in_frame <- function(both, frame) {
  both / spread(frame$units, dim(both), 2L) - spread(frame$means / frame$units, dim(both), 2L)
}

# Where each side's columns are among those of both.
side_columns <- function(left, all) {
  list(left = seq_len(left), right = if (all > left) (left + 1L):all else seq_len(left))
}

products_part <- function(x, y, rule, frame) {
  both <- computing(in_frame(usable_block(x, y, rule), frame))
  at <- side_columns(NCOL(x), ncol(both))
  products <- if (is.null(y)) {
    crossprod(both)
  } else {
    crossprod(both[, at$left, drop = FALSE], both[, at$right, drop = FALSE])
  }
  list(products = products, squares = colSums(both^2))
}

# A value for each column of both sides, laid along the rows and along the columns of the result.
by_sides <- function(values, extents) {
  at <- side_columns(extents[[1L]], length(values))
  list(left = spread(values[at$left], extents, 1L), right = spread(values[at$right], extents, 2L))
}

complete_blocks <- function(x, y, rule, frame, found, correlation) {
  sums <- fold_blocks("products_part", "+", x, y, rule, frame)
  extents <- dim(sums$products)
  result <- if (correlation) {
    norms <- by_sides(sqrt(sums$squares), extents)
    clamped_ratio(sums$products, norms$left, norms$right)
  } else {
    units <- by_sides(frame$units, extents)
    sums$products / (found$rows - 1) * units$left * units$right
  }
  missing <- by_sides(found$missing, extents)
  chosen(missing$left | missing$right | found$rows < 2, NA, result)
}

pairwise_part <- function(x, y, frame) {
  both <- usable_block(x, y, "everything")
  at <- side_columns(NCOL(x), ncol(both))
  sides <- function(all) lapply(at, function(columns) all[, columns, drop = FALSE])
  present <- sides(computing(cast(!is.na(both), "double")))
  values <- sides(computing(chosen(is.na(both), 0, in_frame(both, frame))))
  list(
    count = crossprod(present$left, present$right), products = crossprod(values$left, values$right),
    left = crossprod(values$left, present$right), right = crossprod(present$left, values$right),
    left_squares = crossprod(values$left^2, present$right),
    right_squares = crossprod(present$left, values$right^2)
  )
}

# As pairwise_pearson(), with the sums taken over the blocks.
pairwise_blocks <- function(x, y, frame, correlation) {
  sums <- fold_blocks("pairwise_part", "+", x, y, frame)
  left <- sums$left_squares - sums$left^2 / sums$count
  right <- sums$right_squares - sums$right^2 / sums$count
  result <- sums$products - sums$left * sums$right / sums$count
  result <- if (correlation) {
    clamped_ratio(result, sqrt(left), sqrt(right))
  } else {
    units <- by_sides(frame$units, dim(result))
    result / (sums$count - 1) * units$left * units$right
  }
  result <- chosen(sums$count < 2, NA, result)
  sound <- is.finite(left + right) &
    left >= least_variance_share * sums$left_squares &
    right >= least_variance_share * sums$right_squares
  doubtful <- labels_on_host(which(reshaped(sums$count >= 2 & !sound)))
  for (batch in split(doubtful, (seq_along(doubtful) - 1L) %/% max(dim(result)))) {
    pairs <- arrayInd(batch, dim(result))
    result[batch] <- matched_blocks(
      as_block_matrix(x)[, pairs[, 1L], drop = FALSE],
      as_block_matrix(y %or% x)[, pairs[, 2L], drop = FALSE], correlation
    )
  }
  result
}

# The covariance or correlation of each column with its like, on the rows that have both.
matched_blocks <- function(left, right, correlation) {
  present <- !is.na(left) & !is.na(right)
  sides <- lapply(list(left, right), function(side) {
    side <- ifelse(present, side, NA_real_)
    ifelse(present, sweep(side, 2L, block_means(side, TRUE)), 0)
  })
  if (!correlation) {
    return(reshaped(colSums(sides[[1L]] * sides[[2L]]) / (colSums(present) - 1)))
  }
  norms <- lapply(sides, function(side) block_norms(side, FALSE)$norms)
  units <- Map(sweep, sides, 2L, norms, "/")
  clamped_ratio(reshaped(colSums(units[[1L]] * units[[2L]])), sign(norms[[1L]]), sign(norms[[2L]]))
}

blocks_cor <- function(x, y = NULL, use = "everything",
                       method = c("pearson", "kendall", "spearman")) {
  blocks_association(x, y, use, method, TRUE)
}

blocks_cov <- function(x, y = NULL, use = "everything",
                       method = c("pearson", "kendall", "spearman")) {
  blocks_association(x, y, use, method, FALSE)
}

blocks_var <- function(x, y = NULL, na.rm = FALSE, use) {
  if (missing(use)) {
    use <- if (check_flag(na.rm, "na.rm")) "na.or.complete" else "everything"
  }
  blocks_association(x, y %or% (if (!is_block_matrix(x)) x), use, "pearson", FALSE)
}

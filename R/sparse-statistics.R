# Sums by group and covariances of a sparse matrix.

sparse_rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  reorder <- check_flag(reorder, "reorder")
  groups <- groups_for_rowsum(group, nrow(x), reorder)
  starts <- c(true_positions(groups$opens) - 1L, nrow(x))
  members <- new_sparse(new_layout(starts, groups$listed - 1L, recycle(1, nrow(x)), nrow(x)), FALSE)
  values <- stored_values(x)
  if (check_flag(na.rm, "na.rm")) {
    x <- with_entry_values(x, zero_unless(values, !is.na(values)))
  }
  sums <- as_dense(sparse_product(members, x, boolean = FALSE))
  sums <- if (is.null(groups$rows)) sums else sums[groups$rows, , drop = FALSE]
  cast_like(sums, x, list(dim = dim(sums), dimnames = list(groups$labels, colnames(x))))
}

# Each column's ranks less that of its zeros, which keeps it sparse and changes no covariance.
sparse_ranks <- function(x) {
  layout <- layout_by(x, TRUE)
  layout <- keep_entries(layout, is_nonzero(layout$values))
  slices <- sparse_line_slices(layout)
  values <- slices$values
  sorted <- slices$sort(values)
  ranks <- ranks_in_order(values, sorted$positions, slices$broadcast(sorted$before), "average")
  of_zero <- slices$reduce(values < 0, "sum", TRUE) + (slices$zeros + 1) / 2
  shifted <- ranks + (values > 0) * slices$broadcast(slices$zeros) - slices$broadcast(of_zero)
  new_sparse(with_values(layout, shifted), TRUE, x@Dimnames)
}

# Below this share of entries, a sparse product is quicker than dense ones.
sparsest_for_blocks <- 0.01

# Whether the mean can be taken from sums of products: every column is at least half zeros, so
# nothing cancels, and no product leaves the range of doubles.
suits_sparse_sums <- function(x) {
  values <- stored_values(x)
  is_sparse(x) && length(values) < sparsest_for_blocks * length(x) &&
    layout_by(x, TRUE)$longest <= nrow(x) / 2 &&
    isTRUE(all(values == 0 | abs(log2(abs(values))) < 200))
}

sparse_pearson <- function(x, y, rule, correlation) {
  rows <- nrow(x)
  sides <- lapply(c(list(x), if (!is.null(y)) list(y)), sparse_of_type, "double")
  means <- lapply(sides, function(side) reshaped(colMeans(side)))
  products <- bare_matrix(as_dense(crossprod(sides[[1L]], sides[[length(sides)]])))
  products <- products - rows * Reduce(`*`, along_sides(means, products))
  squares <- if (correlation) Map(centred_squares, sides, "columns", means)
  moments <- lapply(means, function(own) list(roots = own * 0 + 1, missing = is.na(own)))
  result <- finish_association(products, rows, squares, moments, is_pairwise(rule))
  if (correlation && is.null(y)) with_unit_diagonal(result, rule) else result
}

# Otherwise a few rows at a time are made dense, as blocks.
sparse_association <- function(x, y, rule, correlation, ranked) {
  if (NROW(x) != NROW(y %or% x)) {
    stop_cuarray(
      "shape", "incompatible dimensions: ", describe_shape(x), " and ", describe_shape(y)
    )
  }
  sides <- c(list(x = x), if (!is.null(y)) list(y = y))
  if (ranked) {
    if (rule != "everything" && any(vapply(sides, anyNA, NA))) {
      refuse_sparse("a correlation of ranks that leaves out missing values")
    }
    sides <- lapply(sides, function(x) if (is_sparse(x)) sparse_ranks(x) else rank_columns(x))
  }
  if (all(vapply(sides, suits_sparse_sums, NA))) {
    return(sparse_pearson(sides$x, sides$y, rule, correlation))
  }
  widest <- which.max(vapply(sides, NCOL, 0))
  rows <- max(min(block_budget() / 8, 2^24) %/% NCOL(sides[[widest]]), 1)
  sides[[widest]] <- gpu_blocks(sides[[widest]], rows)
  sides <- align_all_blocks(sides)
  pearson(sides$x, sides$y, rule, correlation)
}

sparse_covariance <- function(x, y, rule, correlation, method) {
  x <- sparse_or_dense(x, "x")
  y <- if (!is.null(y)) sparse_or_dense(y, "y")
  sides <- list(x, y %or% x)
  if (method == "kendall" || any(vapply(lapply(sides, stored_values), is.complex, NA))) {
    refuse_sparse(if (method == "kendall") "Kendall's correlation" else "a complex covariance")
  }
  require_dense_room(vapply(sides, NCOL, 0), "double")
  if (any(lengths(sides) == 0L)) {
    return(checked_on_host(if (correlation) "cor" else "cov", dense_block(x), dense_block(y), rule))
  }
  result <- sparse_association(x, y, rule, correlation, method == "spearman")
  single <- all(vapply(lapply(sides, stored_values), type_of, "") == "float")
  labels <- labels_or_null(lapply(sides, function(x) if (length(dim(x)) == 2L) colnames(x)))
  cast(result, floating_type(single, FALSE), list(dim = dim(result), dimnames = labels))
}

# cov(), cor(), var() and sd(), for every kind of matrix. A covariance takes two passes: one for
# each column's mean and magnitude, and one for the products of the deviations.

missing_value_rules <- c(
  "all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete"
)

# With the rule "matched", which is not one of R's, each column of x meets only the same one of y.
is_pairwise <- function(rule) rule %in% c("pairwise.complete.obs", "matched")

# One block of x, and of y unless that is NULL, as bare matrices of the values that the rule keeps.
usable_sides <- function(x, y, rule) {
  sides <- lapply(c(list(x), if (!is.null(y)) list(y)), bare_matrix)
  if (rule == "matched") {
    return(lapply(sides, where, test = is.na(sides[[1L]]) | is.na(sides[[2L]]), yes = NA))
  }
  if (rule == "everything" || is_pairwise(rule) || !any(vapply(sides, anyNA, NA))) {
    return(sides)
  }
  if (rule == "all.obs") {
    stop_cuarray("argument", "missing observations in cov/cor")
  }
  lapply(sides, take_rows, Reduce(`&`, lapply(sides, function(side) rowSums(is.na(side)) == 0)))
}

# For each side, the number of `rows`, and each column's `means`, `counts`, whether it is `missing`
# a value that the rule keeps, and `roots`. A root's square is a power of two near the column's
# largest value: dividing by it is exact, and keeps every product in range.
column_moments <- function(x, y, rule) {
  found <- fold_blocks("moments_part", "merge_slices", x, y, rule)
  Map(found[c(TRUE, FALSE)], found[c(FALSE, TRUE)], f = function(means, largest) {
    usable <- is.finite(largest$values) & largest$values > 0
    list(
      rows = means$size, means = means$values, counts = means$counts,
      missing = is.na(largest$values),
      roots = eval_async(where(usable, 2^floor(pmin(log2(largest$values), 1023) / 2), 1))
    )
  })
}

moments_part <- function(x, y, rule) {
  na.rm <- is_pairwise(rule)
  each <- lapply(usable_sides(x, y, rule), function(side) {
    c(
      slices_part(side, "mean", "columns", na.rm, TRUE),
      slices_part(abs(side), "max", "columns", na.rm, FALSE)
    )
  })
  unlist(each, recursive = FALSE)
}

scaled_deviations <- function(side, moments, rule) {
  by_column <- function(values) broadcast(eval_async(values), dim(side), 2L)
  shrink <- 1 / moments$roots
  factors <- by_column(shrink)
  deviations <- side * factors * factors - by_column(moments$means * shrink * shrink)
  if (is_pairwise(rule)) zero_unless(deviations, !is.na(side)) else deviations
}

# The sums of products, and for a correlation each side's sums of squares.
products_part <- function(x, y, rule, moments, correlation, type) {
  sides <- lapply(Map(scaled_deviations, usable_sides(x, y, rule), moments, rule), cast, type)
  left <- sides[[1L]]
  right <- sides[[length(sides)]]
  products <- if (rule == "matched") {
    colSums(left * right)
  } else if (ncol(left) == 1L && ncol(right) == 1L) {
    as_column_matrix(colSums(left * right))
  } else {
    crossprod(left, right)
  }
  squares <- if (correlation) {
    if (is.null(y)) list(diag(products)) else lapply(sides, function(side) colSums(side^2))
  }
  c(list(products), squares)
}

# A value for each column of each side, laid along the rows and along the columns of the products.
along_sides <- function(values, products) {
  values <- lapply(rep_len(values, 2L), eval_async)
  if (is.matrix(products)) Map(broadcast, values, list(dim(products)), 1:2) else values
}

# Covariances from sums of products, or correlations if given each side's sums of `squares`. Those
# are for each column, or else laid out as the products are.
finish_association <- function(products, counts, squares, moments, pairwise) {
  each_side <- function(field) lapply(moments, `[[`, field)
  # Only a pairwise correlation stays in R's long doubles. Any other divides covariances that may
  # have overflowed or vanished, and for a single side the variances are among those.
  stays_scaled <- pairwise && !is.null(squares)
  roots <- if (stays_scaled) list(1) else each_side("roots")
  root <- if (stays_scaled) 1 else Reduce(`*`, along_sides(roots, products))
  covariances <- products / (counts - 1) * root * root
  if (is.null(squares)) {
    undefined <- Reduce(`|`, along_sides(each_side("missing"), products))
    return(where(undefined | counts < 2, NA, covariances))
  }
  sds <- Map(squares, roots, f = function(sums, root) {
    scaled <- sums / (counts - 1)
    sds <- if (length(squares) == 1L) sqrt(scaled * root^2 * root^2) else sqrt(scaled) * root^2
    # A negative standard deviation marks a column that has no correlations.
    where(sds == 0 & !is.na(sds), -1, sds)
  })
  if (!is.matrix(sds[[1L]])) {
    sds <- along_sides(Map(where, each_side("missing"), -1, sds), products)
  }
  undefined <- pmin(sds[[1L]], sds[[2L]], 0, na.rm = TRUE) < 0 | counts < 2
  where(undefined, NA, pmin(pmax(covariances / (sds[[1L]] * sds[[2L]]), -1), 1))
}

# Pearson's statistic for the columns of x and y, whose products are formed in `type`.
pearson <- function(x, y, rule, correlation, type = "double") {
  moments <- column_moments(x, y, rule)
  rows <- moments[[1L]]$rows
  if (rule == "complete.obs" && rows == 0) {
    stop_cuarray("argument", "no complete element pairs")
  }
  has_gaps <- function(side) any(side$counts < rows)
  result <- if (rule == "pairwise.complete.obs" && any(vapply(moments, has_gaps, NA))) {
    pairwise_pearson(x, y, moments, correlation)
  } else {
    sums <- fold_blocks("products_part", "+", x, y, rule, moments, correlation, type)
    counts <- if (rule == "matched") moments[[1L]]$counts else rows
    sums <- lapply(sums, as_double_precision)
    finish_association(sums[[1L]], counts, if (correlation) sums[-1L], moments, is_pairwise(rule))
  }
  if (correlation && is.null(y) && rows >= 2) with_unit_diagonal(result, rule) else result
}

# Code such as r[r < 1] needs exact ones. Only the pairwise rule leaves NA on the diagonal.
with_unit_diagonal <- function(r, rule) {
  `diag<-`(r, if (rule == "pairwise.complete.obs") round(diag(r)) else 1)
}

has_columns <- function(x) is_real_operand(x) && length(x) > 0L && length(dim(x)) <= 2L

frame_as_matrix <- function(x) if (is.data.frame(x)) as.matrix(x) else x

check_use <- function(use) {
  rule <- missing_value_rules[pmatch(use, missing_value_rules)]
  if (length(rule) != 1L || is.na(rule)) {
    refuse_argument(use, "use")
  }
  rule
}

array_association <- function(x, y, rule, correlation, ranked, type) {
  if (rule == "pairwise.complete.obs" && ranked && !correlation) {
    stop_cuarray("argument", "cannot handle 'pairwise.complete.obs'")
  }
  sides <- lapply(list(x, y %or% x), as_column_matrix)
  if (nrow(sides[[1L]]) != nrow(sides[[2L]])) {
    stop_cuarray(
      "shape", "incompatible dimensions: ", describe_shape(x), " and ", describe_shape(y)
    )
  }
  # Rows are dropped here, since ranks depend on them, and both passes would otherwise do it.
  sides <- usable_sides(sides[[1L]], if (!is.null(y)) sides[[2L]], rule)
  if (ranked && rule == "pairwise.complete.obs" && any(vapply(sides, anyNA, NA))) {
    return(pairwise_spearman(sides[[1L]], sides[2L][[1L]]))
  }
  sides <- if (ranked) lapply(sides, rank_columns) else sides
  dropped <- !is_pairwise(rule) && nrow(sides[[1L]]) > 0L
  rule <- if (dropped) "everything" else rule
  result <- pearson(sides[[1L]], sides[2L][[1L]], rule, correlation, type)
  if (correlation && is_pairwise(rule)) with_constants_from_r(result, sides) else result
}

# The covariance or correlation of values or their ranks, or NULL for a case left to the host.
covariance <- function(x, y, use, correlation, method = "pearson") {
  blocked <- any_blocks(list(x, y))
  if (!blocked && (is_sparse(x) || is_sparse(y))) {
    return(sparse_covariance(x, y, check_use(use), correlation, method))
  }
  if (blocked) {
    if (method != "pearson") {
      refuse_blocks("a correlation of ranks")
    }
    sides <- align_all_blocks(list(x = x, y = y))
    require_real_blocks(x <- sides$x, y <- sides$y)
  }
  sides <- lapply(list(x, y %or% x), prototype_of)
  usable <- all(vapply(sides, is_real_operand, NA)) && all(lengths(sides) > 0L)
  if (!blocked && (!usable || method == "kendall")) {
    return(NULL)
  }
  type <- if (all(vapply(sides, type_of, "") == "float")) "float" else "double"
  result <- if (blocked) {
    pearson(x, y, check_use(use), correlation)
  } else {
    array_association(x, y, check_use(use), correlation, method == "spearman", type)
  }
  if (!any(vapply(sides, is.matrix, NA))) {
    return(result[[1L]])
  }
  labels <- labels_or_null(lapply(sides, function(side) if (is.matrix(side)) colnames(side)))
  cast(result, type, list(dim = dim(result), dimnames = labels))
}

cov_or_cor <- function(
  x,
  y = NULL,
  use = "everything",
  method = c("pearson", "kendall", "spearman")
) {
  name <- .Generic
  method <- with_error_class("argument", match.arg(method, c("pearson", "kendall", "spearman")))
  x <- frame_as_matrix(x)
  y <- frame_as_matrix(y)
  if (is.null(y) && !is.matrix(x) && !is_sparse(x)) {
    stop_cuarray("argument", "supply both 'x' and 'y' or a matrix-like 'x'")
  }
  covariance(x, y, use, name == "cor", method) %or% checked_on_host(name, x, y, use, method)
}

# The variance of all x's values, or NULL for a case left to the host.
total_variance <- function(x, na.rm) {
  require_real_blocks(x)
  if (is_real_operand(stored_values(x)) || is_blocks(x)) {
    slice_variances(x, "all", check_flag(na.rm, "na.rm"))[[1L]]
  }
}

device_var <- function(x, y = NULL, na.rm = FALSE, use) {
  x <- frame_as_matrix(x)
  y <- frame_as_matrix(y)
  is_vector <- !is.matrix(x) && !is_sparse(x)
  total <- if (missing(use) && is.null(y) && is_vector) total_variance(x, na.rm)
  if (missing(use)) {
    use <- if (check_flag(na.rm, "na.rm")) "na.or.complete" else "everything"
  }
  total %or% covariance(x, y, use, FALSE) %or% checked_on_host("var", x, y, use = use)
}

device_sd <- function(x, na.rm = FALSE) {
  variance <- total_variance(x, na.rm)
  if (is.null(variance)) checked_on_host("sd", x, na.rm) else sqrt(variance)
}

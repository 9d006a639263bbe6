missing_value_rules <- c(
  "all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete"
)

# The columns of a matrix about their means, and whether each has a missing value.
centred_columns <- function(x) {
  means <- reduce_columns(x, "mean")
  list(values = x - spread(means, dim(x), 2L), undefined = reduce_columns(is.na(x), "any") == 1)
}

# A power of two near the root of a count. Dividing deviations by it is exact, and keeps the sum of
# their products from overflowing where their mean would not.
root_scale <- function(count) 2^ceiling(log2(max(count, 1)) / 2)

shrunken_columns <- function(x) {
  columns <- centred_columns(x)
  columns$values <- columns$values * (1 / root_scale(nrow(x)))
  columns
}

# The same scaled to unit length. A column that does not vary has no correlations.
unit_columns <- function(x) {
  columns <- centred_columns(x)
  norms <- reduce_columns(columns$values, "norm")
  list(
    values = columns$values / spread(norms, dim(x), 2L),
    undefined = columns$undefined | (!is.na(norms) & norms == 0)
  )
}

pearson <- function(x, y, correlation) {
  prepare <- if (correlation) unit_columns else shrunken_columns
  left <- prepare(x)
  right <- if (is.null(y)) left else prepare(y)
  result <- if (ncol(x) == 1L && ncol(right$values) == 1L) {
    .Call(
      C_reduce_middle, reshaped(left$values) * reshaped(right$values), "sum", FALSE,
      c(1, nrow(x), 1), NULL
    )
  } else {
    reshaped(crossprod(left$values, right$values))
  }
  result <- if (correlation) {
    pmin(pmax(result, -1), 1)
  } else {
    result / (nrow(x) - 1) * root_scale(nrow(x))^2
  }
  extents <- c(ncol(x), ncol(right$values))
  undefined <- spread(left$undefined, extents, 1L, NULL) |
    spread(right$undefined, extents, 2L, NULL) |
    nrow(x) < 2L
  .Call(C_choose, undefined, NA, result, list(dim = extents))
}

# Which rows to use: TRUE for all, a mask, or NULL where each pair of columns has its own.
usable_rows <- function(x, y, use) {
  if (use == "everything" || !(anyNA(x) || anyNA(y))) {
    return(TRUE)
  }
  if (use == "all.obs") {
    stop_cuarray("argument", "missing observations in cov/cor")
  }
  if (use == "pairwise.complete.obs") {
    return(NULL)
  }
  complete <- reshaped(rowSums(is.na(x)) + (if (is.null(y)) 0 else rowSums(is.na(y))) == 0)
  if (use == "complete.obs" && !any(complete)) {
    stop_cuarray("argument", "no complete element pairs")
  }
  complete
}

has_columns <- function(x) is_real_operand(x) && length(x) > 0L && length(dim(x)) <= 2L

# A matrix with no labels. Anything else is one column.
as_variables <- function(x) {
  if (!is.null(x)) reshaped(x, list(dim = if (is.matrix(x)) dim(x) else as_dim(c(length(x), 1))))
}

variable_names <- function(x) if (is.matrix(x)) colnames(x)

check_use <- function(use) {
  rule <- missing_value_rules[pmatch(use, missing_value_rules)]
  if (length(rule) != 1L || is.na(rule)) {
    refuse_argument(use, "use")
  }
  rule
}

# The covariance or correlation of values or their ranks, or NULL for a case left to the host.
covariance <- function(x, y, use, correlation, ranked = FALSE) {
  sides <- list(x, y %or% x)
  if (!all(vapply(sides, is_real_operand, NA)) || any(lengths(sides) == 0L)) {
    return(NULL)
  }
  rule <- check_use(use)
  if (rule == "pairwise.complete.obs" && ranked && !correlation) {
    stop_cuarray("argument", "cannot handle 'pairwise.complete.obs'")
  }
  x <- as_variables(x)
  y <- as_variables(y)
  if (nrow(x) != nrow(y %or% x)) {
    shapes <- vapply(sides, describe_shape, "")
    stop_cuarray("shape", "incompatible dimensions: ", shapes[[1L]], " and ", shapes[[2L]])
  }
  result <- column_associations(x, y, rule, correlation, ranked)
  if (!any(vapply(sides, is.matrix, NA))) {
    return(result[[1L]])
  }
  single <- gpu_type(x) == "float" && gpu_type(y %or% x) == "float"
  labels <- labels_or_null(lapply(sides, variable_names))
  cast(result, if (single) "float" else "double", list(dim = dim(result), dimnames = labels))
}

column_associations <- function(x, y, rule, correlation, ranked) {
  rows <- usable_rows(x, y, rule)
  if (is.null(rows)) {
    result <- if (ranked) pairwise_spearman(x, y) else pairwise_pearson(x, y, correlation)
  } else {
    x <- scored_rows(x, rows, ranked)
    result <- pearson(x, if (!is.null(y)) scored_rows(y, rows, ranked), correlation)
  }
  if (correlation && is.null(y) && nrow(x) >= 2L) with_unit_diagonal(result, rule) else result
}

# Code such as r[r < 1] needs exact ones. Only the pairwise rule leaves NA on the diagonal.
with_unit_diagonal <- function(r, rule) {
  `diag<-`(r, if (rule == "pairwise.complete.obs") round(diag(r)) else 1)
}

scored_rows <- function(x, rows, ranked) {
  if (is_array(rows)) {
    x <- x[rows, , drop = FALSE]
  }
  if (ranked) rank_columns(x) else x
}

frame_as_matrix <- function(x) if (is.data.frame(x)) as.matrix(x) else x

association <- function(
  x,
  y = NULL,
  use = "everything",
  method = c("pearson", "kendall", "spearman")
) {
  name <- .Generic
  method <- with_class("argument", match.arg(method, c("pearson", "kendall", "spearman")))
  x <- frame_as_matrix(x)
  y <- frame_as_matrix(y)
  if (is.null(y) && !is.matrix(x)) {
    stop_cuarray("argument", "supply both 'x' and 'y' or a matrix-like 'x'")
  }
  result <- if (method != "kendall") covariance(x, y, use, name == "cor", method == "spearman")
  result %or% checked_on_host(name, x, y, use, method)
}

# Two passes, with no copy of the values that are present.
vector_variance <- function(x, na.rm) {
  x <- cast(x, "double", NULL)
  count <- if (na.rm) sum(!is.na(x)) else length(x)
  centre <- reduce_whole(x, "mean", na.rm)
  if (count < 2L || !is.finite(centre)) {
    return(if (count < 2L || (!na.rm && anyNA(x))) NA_real_ else NaN)
  }
  scale <- root_scale(count)
  reduce_whole(((x - centre) * (1 / scale))^2, "sum", na.rm) / (count - 1) * scale^2
}

array_var <- function(x, y = NULL, na.rm = FALSE, use) {
  x <- frame_as_matrix(x)
  y <- frame_as_matrix(y)
  if (missing(use)) {
    na.rm <- check_flag(na.rm, "na.rm")
    if (is.null(y) && !is.matrix(x) && is_real_operand(x)) {
      return(vector_variance(x, na.rm))
    }
    use <- if (na.rm) "na.or.complete" else "everything"
  }
  covariance(x, y, use, FALSE) %or% checked_on_host("var", x, y, use = use)
}

array_sd <- function(x, na.rm = FALSE) {
  if (is_real_operand(x)) {
    sqrt(vector_variance(x, check_flag(na.rm, "na.rm")))
  } else {
    checked_on_host("sd", x, na.rm)
  }
}

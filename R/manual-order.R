#' @name cuarray-methods
#' @section Order and groups:
#' `median`, `quantile`, `mean` with `trim` and `anyDuplicated` give plain R values. `apply` runs as
#' one operation when `FUN` is `sum`, `mean`, `prod`, `min`, `max`, `any`, `all`, `var`, `sd`,
#' `median`, `which.max`, `which.min` or a cumulative function, with no argument but `na.rm`. Names
#' live on the host, so sorting a named vector fetches the order, and `rowsum` fetches its groups'
#' labels.
#'
#' These go through the host:
#' * Sorting, ranking or matching complex values, or more than 2^31 - 1 values.
#' * `incomparables`, `sort(index.return = TRUE)` and `quantile(fuzz = )`.
#' * `unique` and `duplicated` beyond two dimensions, or with `fromLast` or `MARGIN` unnamed.
#' * `rowsum` of a plain `x`, because R dispatches on that alone.
#' * `apply` with any other function, and where its result is a list or holds covariance matrices.
NULL

#' @name cuarray-differences
#' @section Order and groups:
#' * Running sums and products agree with R to rounding, and do not vary from run to run. A product
#'   that passes 1e4932 and comes back is finite, where R's stays infinite.
#' * `rowsum()` keeps the rounding errors that R's drops.
#' * `sort(x, partial = )` sorts all of `x`. Zeros of either sign are equal, and `sort()`,
#'   `median()` and `quantile()` may give one for the other.
#' * The median and quantiles of floats are doubles, like other whole-array summaries.
NULL

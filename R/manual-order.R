#' @name cuarray-methods
#' @section Sorting and grouping:
#' `median`, `quantile`, `mean` with `trim` and `anyDuplicated` give plain R values. `apply` runs on
#' the device with any pure function, as [gpu_sapply()] explains. It is quickest with `sum`, `mean`,
#' `prod`, `min`, `max`, `any`, `all`, `var`, `sd`, `median`, `which.max`, `which.min` or a
#' cumulative function, and no argument but `na.rm`. Names are kept on the host, so sorting a named
#' vector downloads the order, and `rowsum` downloads its groups' labels. These run on the host:
#' * Sorting, ranking or matching complex values, or more than 2^31 - 1 values.
#' * `incomparables`, `sort(index.return = TRUE)` and `quantile(fuzz = )`.
#' * `unique` and `duplicated` beyond two dimensions, or with `fromLast` or `MARGIN` unnamed.
#' * `rowsum` of a plain `x`, even if `group` is on the device.
#' * `apply` where its result is a list, or with a negative `MARGIN` that leaves several.
NULL

#' @name cuarray-differences
#' @section Sorting and grouping:
#' * `cumsum()`, `cumprod()` and `rowsum()` compensate for rounding error, so they can be more
#'   accurate than R's.
#' * `sort(x, partial = )` sorts all of `x`, where R leaves the other elements in no stated order.
#' * If `x` has both 0 and -0, a median or quantile that is zero may have the other sign.
#' * The median and quantiles of floats are doubles, like other whole-array summaries.
NULL

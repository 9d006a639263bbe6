#' @section Statistics:
#' * These run on the host: Kendall's correlation; `kmeans()` unless `x` is on the device and you
#'   ask for Lloyd's algorithm (`algorithm = "Lloyd"`); a fit with no rows or no columns; and a fit
#'   in which only an optional argument, such as `offset`, is on the device.
#' * `na.omit()` and `na.exclude()` download only the numbers of the rows that they drop.
#' * `hclust()` runs on the device if its distances are there, as those from `dist()` or
#'   `as.dist()` of an array are. It takes as much memory again as they do, and gives R's own tree,
#'   ties included.
#' * `tapply()` and `ave()` do all groups at once with `sum`, `mean`, `min`, `max`, `median`, `var`
#'   or `sd`. Any other function is given each group on the device, or on the host if there are
#'   over 1,000 groups.
#' * The row and column statistics of MatrixGenerics take arrays and sparse matrices, and blocks
#'   unless they need a whole column. matrixStats' own functions are not generic, and run on the
#'   device only within [with_gpu()]. Ranks with random ties run on the host.
#' * Spearman's correlation with `use = "pairwise.complete.obs"` ranks each pair of columns anew if
#'   any value is missing, so it is much slower than the other forms.
#' * `glm.fit()` takes any family. If that calls a function not listed here, the call downloads.
#' @name cuarray-methods
NULL

#' @section Statistics:
#' * `dist()`, `kmeans()` and the model fits work in double precision, and give doubles for floats.
#' * `dist()` gives an ordinary `"dist"` object whose values stay on the device until code such as
#'   `as.matrix()` or arithmetic reads them. With no transfer, `as_gpu(d)` gives the square matrix,
#'   and `as_gpu(unclass(d))` the values alone.
#' * In `kmeans()`, a point that is equally near to two centres, to rounding, may join the other
#'   one.
#' * `prcomp()` uses the smaller of `crossprod(x)` and `tcrossprod(x)` unless `x` is
#'   ill-conditioned.
#' * Least squares use a step of iterative refinement, so on an ill-conditioned problem the
#'   coefficients are nearer to the exact solution than R's.
#' * `glm.fit()` raises an error where R warns of non-finite coefficients or of no informative
#'   observations.
#' @name cuarray-differences
NULL

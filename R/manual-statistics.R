#' @section Statistics:
#' * Kendall's correlation, `kmeans()` with an algorithm other than Lloyd's (the default among
#'   them), and fits with no rows or no columns go through the host.
#' * Spearman's correlation with `use = "pairwise.complete.obs"` ranks each pair of columns anew if
#'   any value is missing, so it is much slower than the other forms.
#' * `glm.fit()` runs the family's own R code, so it takes any family. One that calls a function
#'   not listed here downloads for that call.
#' @name cuarray-methods
NULL

#' @section Statistics:
#' * `dist()`, `kmeans()` and the model fits work in double precision, and give doubles for floats.
#' * `dist()` gives an object of class `"dist"` alone, over device memory. Code that reads it, such
#'   as `hclust()`, downloads it. `as_gpu(unclass(d))` is its values as an array, with no transfer.
#' * `kmeans()` sums a cluster in another order than R, so a point that is equally near to two
#'   centres, to rounding, may join the other.
#' * Principal axes agree up to sign. Unless the data are ill-conditioned they come from the smaller
#'   cross-product, and the last standard deviation of wide, centred data is then exactly zero.
#' * Least-squares coefficients are refined once, so on an ill-conditioned problem they differ from
#'   R's by being nearer to the exact solution.
#' * `glm.fit()` raises an error where R warns of non-finite coefficients or of no informative
#'   observations.
#' @name cuarray-differences
NULL

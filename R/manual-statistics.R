#' @section Statistics:
#' * Kendall's correlation, `kmeans()` with an algorithm other than Lloyd's (the default among
#'   them), and fits with no rows or no columns go through the host.
#' * So do `kmeans()` of plain points, and a fit whose only arrays are optional arguments, such as
#'   `offset`.
#' * `na.omit()` and `na.exclude()` fetch the numbers of the rows that they leave out.
#'   `complete.cases(x)` downloads `x`; `rowSums(is.na(x)) == 0` does not.
#' * Spearman's correlation with `use = "pairwise.complete.obs"` ranks each pair of columns anew if
#'   any value is missing, so it is much slower than the other forms.
#' * `glm.fit()` runs the family's own R code, so it takes any family. One that calls a function
#'   not listed here downloads for that call.
#' @name cuarray-methods
NULL

#' @section Statistics:
#' * `dist()`, `kmeans()` and the model fits work in double precision, and give doubles for floats.
#' * `dist()` gives an object of class `"dist"` alone, over device memory. Code that reads it, such
#'   as `hclust()`, `as.matrix()` or arithmetic, downloads it. `as_gpu(unclass(d))` is its values as
#'   an array, with no transfer.
#' * `cor()` is right for values whose squares are out of range, where R's can be NA or NaN.
#' * `kmeans()` sums a cluster in another order than R, so a point that is equally near to two
#'   centres, to rounding, may join the other.
#' * Principal axes agree up to sign. Unless the data are ill-conditioned they come from the smaller
#'   cross-product, and the last standard deviation of wide, centred data is then exactly zero.
#' * Least-squares coefficients are refined once, so on an ill-conditioned problem they differ from
#'   R's by being nearer to the exact solution.
#' * A column is aliased if its unexplained part is under `tol` of its length. R only estimates that
#'   part, so near the limit it may decide otherwise, as for a raw cubic in calendar years.
#' * `glm.fit()` raises an error where R warns of non-finite coefficients or of no informative
#'   observations.
#' @name cuarray-differences
NULL

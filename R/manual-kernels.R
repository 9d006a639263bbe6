#' @name cuarray-differences
#' @section Kernels written in R:
#' * A [gpu_kernel()] returns the highest type that any branch could give, even if no element takes
#'   that branch. Several results give a list of arrays, and empty input gives an empty array.
#' * These are errors: `NULL` where a number is needed; a subscript below 1; `from:to` beyond the
#'   range of integers, or with a fractional `from` that is not a literal; a random count too large
#'   for an integer; and reading a variable before it is assigned, unless a number of that name
#'   exists outside the function.
#' * Code nested more than about 20 deep may be refused. Chains of `else if` or of `+` do not count.
NULL

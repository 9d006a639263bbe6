#' @name cuarray-methods
#' @section Distributions and special functions:
#' The functions in [cuarray-distributions] and [cuarray-special] are recorded and fused, with a
#' device array in any numeric argument. A call with `ncp`, or with both `rate` and `scale`, goes
#' through the host. So does one written as `stats::dnorm(x)`, or made inside a package that does
#' not import cuarray's function. As in R, `besselJ` gives NaN for an order above 1e7.
NULL

#' @name cuarray-differences
#' @section Distributions and special functions:
#' Values agree with R's to a relative 1e-10. That is an absolute error where a function crosses
#' zero, and results under 1e-300 may have fewer digits or be 0. Where R is less accurate than
#' that, cuarray gives the accurate value:
#' * Densities with a shape, size or mean above about 1e5, and `pbinom` with a size above 1e9.
#' * `pbeta` and `pbinom` in tails under about 1e-250, and `qbeta` in remote tails or with extreme
#'   shapes.
#' * `qgamma` and `qchisq` with an upper tail near 1e-13, and `qt` in remote tails or with `df`
#'   under 1.
#' * In R 4.2, `qnorm` and `qlnorm` with a `log.p` under -700, and `qbinom` with `prob` near 1.
#' * `besselJ` for `x` above 1e5 and `besselK` for `x` above 705, where R gives 0, and `besselJ` of
#'   an order close to a negative integer.
#' * `choose` and `lchoose` where a negative `n` less `k` is within a relative 1e-7 of an integer.
#'
#' `qbinom` and `qpois` equal R's, and give back the count that a probability came from. They can
#' differ where `p` is within about 1e-12 of a step of the distribution function, or for a `p` near
#' 1 of several steps.
#'
#' `pgamma`, `pchisq` and `dbinom` give the limit for an infinite shape or size, where R can give
#' NaN. `pbeta` with a shape of 0 or `Inf` is 0 up to `q = 0` and 1 from `q = 1`; R's versions
#' differ there.
NULL

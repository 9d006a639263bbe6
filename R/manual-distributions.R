#' Distribution functions
#'
#' R's density, distribution and quantile functions for eleven laws. If any numeric argument is on
#' the device, the call is recorded and fused like any other element-wise function. These functions
#' mask those of the stats package, as [cuarray-methods] describes.
#'
#' Results agree with R's to a relative 1e-10, in the far tails too. [cuarray-differences] lists the
#' exceptions. Floats give floats, computed in double precision.
#'
#' @param x,q Quantiles.
#' @param p Probabilities.
#' @param mean,sd,meanlog,sdlog,location,scale,rate,min,max The laws' parameters, as in
#'   [stats::Distributions]. Like the first argument they are recycled, and may be on the host or
#'   the device.
#' @param shape,shape1,shape2,df,size,prob,lambda More such parameters.
#' @param ncp The non-centrality. A call that gives it goes through the host.
#' @param log,log.p Whether densities and probabilities are logarithms.
#' @param lower.tail Whether probabilities are of values up to the quantile, or above it.
#' @return What the stats function gives, on the device if any argument is.
#' @examples
#' x <- as_gpu(faithful$waiting)
#' sum(dnorm(x, mean = 71, sd = 13.6, log = TRUE))
#' qgamma(0.975, shape = as_gpu(1:4))
#' @name cuarray-distributions
#' @eval usage_tags("stats")
NULL

#' Beta functions, binomial coefficients and Bessel functions
#'
#' Base R's special functions of two arguments. If either is on the device, the call is recorded and
#' fused like any other element-wise function. These functions mask base R's, as
#' [cuarray-methods] describes.
#'
#' Results agree with R's to a relative 1e-10, with the exceptions in [cuarray-differences]. Floats
#' give floats, computed in double precision.
#'
#' @param a,b,n,k,x,nu Numbers on the host or the device, as for [base::beta()], [base::choose()]
#'   and [base::besselJ()]. They are recycled.
#' @param expon.scaled Whether the result is multiplied by `exp(x)`.
#' @return What the base function gives, on the device if any argument is.
#' @examples
#' choose(10, as_gpu(0:10))
#' distance <- as_gpu(c(0.5, 1, 2))
#' distance * besselK(distance, nu = 1)
#' @name cuarray-special
#' @eval usage_tags("base")
NULL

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

#' Distribution functions
#'
#' R's density, distribution and quantile functions for seventeen distributions. They
#' mask those of the stats package (see [cuarray-methods]), and run on the
#' device, lazily, if any numeric argument is there. Results agree with R's to a relative 1e-10, in
#' the far tails too, except as listed in [cuarray-differences]. Floats give floats, computed in
#' double precision.
#'
#' @param x,q Quantiles.
#' @param p Probabilities.
#' @param mean,sd,meanlog,sdlog,location,scale,rate,min,max,shape,shape1,shape2,df,df1,df2 The
#'   parameters, as in [stats::Distributions], on the host or the device. They are recycled.
#' @param size,prob,mu,lambda,m,n,k The same, for counts.
#' @param ncp The non-centrality parameter. A call that gives it runs on the host.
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
#' These mask base R's functions, and run on the device, lazily, if either argument is there. Their
#' accuracy is as for [cuarray-distributions].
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
#' A distribution function runs on the host if it is given `ncp`, or both `rate` and `scale`.
NULL

#' @name cuarray-differences
#' @section Distributions and special functions:
#' Values agree with R's to a relative 1e-10, or an absolute 1e-10 where a function crosses zero.
#' Results under 1e-300 may have fewer digits or be 0. The quantile of a count can be the next one
#' if `p` is within rounding of a jump.
#'
#' In the ranges below, R's own method loses digits. An array from [as_gpu()] gets the accurate
#' value. [with_gpu()] changes no result beyond rounding, so it has R compute the elements that
#' could differ by over 1e-8.
#' * Densities with a shape, size or mean above about 1e5, or at an `x` under 1e-300, and `pbinom`
#'   with a size above 1e9.
#' * `pbeta`, `pbinom`, `pnbinom` and `pf` in tails under about 1e-250, and `qbeta` in remote tails
#'   or with extreme shapes.
#' * `qgamma`, `qchisq` and the quantiles of counts with `p` very near 1, and `qt` in remote tails
#'   or with `df` under 1.
#' * A `qf` under about 1e-5, and `qhyper` in a far upper tail or with billions of balls.
#' * In R 4.2, `qbinom` with `prob` near 1.
#' * `qbinom`, `qnbinom` and `qhyper` with `p` exactly at a jump, as in `qbinom(0.5, 45, 0.5)`.
#' * `besselJ` of an order close to a negative integer.
#' * `choose` and `lchoose` of a fractional `n` that is close to an integer, or with a huge `k`.
NULL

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

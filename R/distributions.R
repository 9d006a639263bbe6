# The masks of R's distribution functions. R/masks.R makes them.

#' Distribution functions
#'
#' R's density, distribution and quantile functions for eleven laws. If any numeric argument is on
#' the device, the call is recorded and fused like any other element-wise function. These functions
#' mask those of the stats package, which are not generic, and pass plain data on to them.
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
#' @include masks.R
#' @name cuarray-distributions
NULL

#' @rdname cuarray-distributions
#' @export
dnorm <- mask_of("stats", "dnorm")

#' @rdname cuarray-distributions
#' @export
pnorm <- mask_of("stats", "pnorm")

#' @rdname cuarray-distributions
#' @export
qnorm <- mask_of("stats", "qnorm")

#' @rdname cuarray-distributions
#' @export
dlnorm <- mask_of("stats", "dlnorm")

#' @rdname cuarray-distributions
#' @export
plnorm <- mask_of("stats", "plnorm")

#' @rdname cuarray-distributions
#' @export
qlnorm <- mask_of("stats", "qlnorm")

#' @rdname cuarray-distributions
#' @export
dlogis <- mask_of("stats", "dlogis")

#' @rdname cuarray-distributions
#' @export
plogis <- mask_of("stats", "plogis")

#' @rdname cuarray-distributions
#' @export
qlogis <- mask_of("stats", "qlogis")

#' @rdname cuarray-distributions
#' @export
dexp <- mask_of("stats", "dexp")

#' @rdname cuarray-distributions
#' @export
pexp <- mask_of("stats", "pexp")

#' @rdname cuarray-distributions
#' @export
qexp <- mask_of("stats", "qexp")

#' @rdname cuarray-distributions
#' @export
dunif <- mask_of("stats", "dunif")

#' @rdname cuarray-distributions
#' @export
punif <- mask_of("stats", "punif")

#' @rdname cuarray-distributions
#' @export
qunif <- mask_of("stats", "qunif")

#' @rdname cuarray-distributions
#' @export
dgamma <- mask_of("stats", "dgamma")

#' @rdname cuarray-distributions
#' @export
pgamma <- mask_of("stats", "pgamma")

#' @rdname cuarray-distributions
#' @export
qgamma <- mask_of("stats", "qgamma")

#' @rdname cuarray-distributions
#' @export
dchisq <- mask_of("stats", "dchisq")

#' @rdname cuarray-distributions
#' @export
pchisq <- mask_of("stats", "pchisq")

#' @rdname cuarray-distributions
#' @export
qchisq <- mask_of("stats", "qchisq")

#' @rdname cuarray-distributions
#' @export
dbeta <- mask_of("stats", "dbeta")

#' @rdname cuarray-distributions
#' @export
pbeta <- mask_of("stats", "pbeta")

#' @rdname cuarray-distributions
#' @export
qbeta <- mask_of("stats", "qbeta")

#' @rdname cuarray-distributions
#' @export
dt <- mask_of("stats", "dt")

#' @rdname cuarray-distributions
#' @export
pt <- mask_of("stats", "pt")

#' @rdname cuarray-distributions
#' @export
qt <- mask_of("stats", "qt")

#' @rdname cuarray-distributions
#' @export
dbinom <- mask_of("stats", "dbinom")

#' @rdname cuarray-distributions
#' @export
pbinom <- mask_of("stats", "pbinom")

#' @rdname cuarray-distributions
#' @export
qbinom <- mask_of("stats", "qbinom")

#' @rdname cuarray-distributions
#' @export
dpois <- mask_of("stats", "dpois")

#' @rdname cuarray-distributions
#' @export
ppois <- mask_of("stats", "ppois")

#' @rdname cuarray-distributions
#' @export
qpois <- mask_of("stats", "qpois")

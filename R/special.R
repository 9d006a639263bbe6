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

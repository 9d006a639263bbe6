#' @name cuarray-differences
#' @section Fourier transforms:
#' If the input of `fft()`, `mvfft()` or `convolve()` has NA, NaN or an infinity, the results that
#' depend on it are not finite, as in R. Outside [with_gpu()], which of the three each one is can
#' differ.
NULL

#' @name cuarray-methods
#' @section Fourier transforms:
#' `fft`, `mvfft` and `convolve` take O(n log n) time for every length, primes too.
NULL

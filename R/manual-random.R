#' @name cuarray-differences
#' @section Random numbers and Fourier transforms:
#' * [gpu_rnorm()], its kin and [gpu_sample()] have base R's distributions, but not its numbers for
#'   a given seed.
#' * Where `fft()`, `mvfft()` or `convolve()` meets NA, NaN or an infinity, the results that it
#'   reaches are not finite, as in R. Which of the three each part is can differ.
NULL

#' @name cuarray-methods
#' @section Fourier transforms:
#' `fft`, `mvfft` and `convolve` take O(n log n) time for every length, primes too. `convolve` with
#' an operand of another class, such as a time series, goes through the host.
NULL

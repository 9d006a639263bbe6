# On a GPU a kernel is compiled, or else a general one does its work. The bits must not tell which.

# The bytes of a result. A NaN's sign is no part of it, since nothing in R can read that.
bits_of <- function(x) {
  x <- unlist(as_host(x), use.names = FALSE)
  x <- if (is.complex(x)) c(Re(x), Im(x)) else as.double(x)
  list(is.na(x), is.nan(x), writeBin(replace(x, is.na(x), 0), raw()))
}

expect_same_bits <- function(code, label = deparse1(code), scope = parent.frame()) {
  code <- substitute(code)
  policy <- cuarray:::choice_setting("CUARRAY_COMPILE", c("always", "never"))
  withr::defer(.Call(cuarray:::C_set_compiling, policy))
  bits <- function(when) {
    .Call(cuarray:::C_set_compiling, when)
    withr::with_seed(1, bits_of(eval(code, scope)))
  }
  testthat::expect_true(identical(bits("never"), bits("always")), label = label)
}

awkward <- c(0, -0, 1, -1, 2, 0.3, -7.5, 171.3, 1e-310, 1e300, -1e300, Inf, -Inf, NA, NaN)

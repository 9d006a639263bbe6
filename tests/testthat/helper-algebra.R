random_matrix <- function(rows, columns = rows, ...) random_array(c(rows, columns), ...)

positive_definite <- function(order, ...) {
  x <- random_matrix(order + 3L, order, ...)
  crossprod(Conj(x), x) + diag(order)
}

# Factorisations agree with base R's to rounding, relative to the largest elements.
expect_algebra <- function(code, data, ..., tolerance = 1e-10) {
  expect_like_base(
    code, data, ..., tolerance = tolerance, absolute = TRUE, nan_is_na = TRUE,
    scope = parent.frame()
  )
}

# `code` gives single-precision arrays that are near base R's for the same values.
expect_single <- function(code, data, tolerance = 2e-4) {
  singles <- lapply(data, function(x) as_gpu(x, if (is.complex(x)) "cfloat" else "float"))
  for (each in code) {
    result <- eval(each, singles, parent.frame())
    if (is_gpu(result)) {
      testthat::expect_true(gpu_type(result) %in% c("float", "cfloat"), label = deparse1(each))
    }
    expected <- eval(each, as_host(singles), parent.frame())
    testthat::expect_null(
      difference(as_host(result), expected, tolerance, TRUE), label = deparse1(each)
    )
  }
}

# Matrices with one value that is not finite, on, above or below the diagonal.
spoilt <- function(x) {
  cases <- expand.grid(at = c(1L, 2L, nrow(x) + 1L, length(x)), value = c(NA, NaN, Inf))
  Map(replace, list(x), cases$at, cases$value)
}

# A GPU weights rows as it reads them only in its own kernel for Hopper cards.
skip_unless_rows_are_weighted <- function() {
  info <- gpu_info()
  has_kernel <- info$devices$capability[[info$device]] == "9.0" && !info$emulation
  testthat::skip_if(info$backend == "cuda" && !has_kernel, "this card stores the weighted rows")
}

# Emulation has a workspace of its own, which would hide what a product's operands take.
expect_product_takes_under <- function(bytes, bound, ...) {
  if (!gpu_info()$emulation) testthat::expect_lt(bytes, bound, ...)
}

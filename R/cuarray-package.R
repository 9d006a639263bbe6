#' Run ordinary R code on the GPU
#'
#' Wrap the data in [as_gpu()], run the R code that you already have, and fetch the result with
#' [as_host()]. [cuarray-methods] lists what runs on the device. Everything else works through the
#' host, which [gpu_profile()] shows. [cuarray-differences] lists where results differ from R's.
#'
#' @section Options:
#' `cuarray.fallback` says what an implicit download does: `"allow"` (the default), `"warn"`, or
#' `"error"`. A download is implicit unless it comes from [as_host()], [gathergpu()], an `as.*`
#' conversion in your own code, printing, saving, or reading up to four elements. A conversion
#' inside another package, as at the start of `limma::lmFit()`, is implicit.
#'
#' `cuarray.progress` says whether long work on [gpu_blocks()] gives a message every two seconds, or
#' else the seconds between messages. The default is `interactive()`.
#'
#' @section Environment variables:
#' These are read once, when the first array is made.
#' \describe{
#' \item{`CUARRAY_BACKEND`}{`auto` (the default), `cuda` (an error if there is no GPU) or `cpu`.}
#' \item{`CUARRAY_THREADS`}{Threads for the CPU back end and for transfers. The default is
#' OpenMP's.}
#' \item{`CUARRAY_MEMORY_LIMIT`}{The most bytes that arrays may hold, on either back end.}
#' \item{`CUARRAY_CACHE_DIR`}{Where compiled kernels are kept, up to about 256 MiB. The default is
#' `tools::R_user_dir("cuarray", "cache")`.}
#' }
#' Under `R CMD check` there are at most two threads, and the default cache is temporary.
#'
#' @section Conditions:
#' Every error inherits `cuarray_error`, and one of `cuarray_argument_error`,
#' `cuarray_shape_error`, `cuarray_memory_error`, `cuarray_numerical_error`,
#' `cuarray_compile_error`, `cuarray_device_error`, `cuarray_fallback_error` and
#' `cuarray_internal_error`. Existing arrays stay usable afterwards. The warning of
#' `cuarray.fallback = "warn"` has the class `cuarray_fallback_warning`.
#'
#' There are two exceptions. A fault in your own C code loses all arrays on a GPU: each later use is
#' an error that says so, until R is restarted. And if another package's worker thread is the first
#' to read an array, a failed download ends R, because that thread can be given no error.
#'
#' @section Interrupts:
#' An interrupt, or a limit from [setTimeLimit()], ends solvers, passes over blocks, the loops of
#' kernels written in R, and the CPU back end's reductions and distances. Any other single step,
#' such as one factorisation or a kernel in C, runs to its end first, as in base R.
#'
#' @examples
#' x <- as_gpu(as.matrix(mtcars))
#' as_host(cor(x)["mpg", ])
#' tryCatch(x %*% x, cuarray_shape_error = conditionMessage)
#' @import methods
#' @importFrom Rcpp sourceCpp
#' @useDynLib cuarray, .registration = TRUE, .fixes = "C_"
"_PACKAGE"

# What the package remembers between calls.
state <- list2env(list(rows_with = list()), parent = emptyenv())

# `R` and `nobs` are in defaults of base R's qr.X() and glm.fit(), which their methods repeat.
utils::globalVariables(c(".Generic", "R", "n", "nobs", "p"))

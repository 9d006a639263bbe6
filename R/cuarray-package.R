#' Run ordinary R code on the GPU
#'
#' [with_gpu()] runs a script, or another package's function, with its heavy work on the GPU.
#'
#' For array code of your own, move the data to the GPU with [as_gpu()], work on it as usual, and
#' fetch the result with [as_host()]. [cuarray-methods] lists the functions that run on the GPU; any
#' other copies the data back and runs in R as usual. [cuarray-differences] lists where results
#' differ from R's.
#'
#' Attaching cuarray masks many base and stats functions, such as `colSums()` and `cor()`. For
#' ordinary R data they still run the original function, with the same result.
#'
#' @section Terms:
#' * The *device* is the GPU, and the *host* is the computer that runs R. An *upload* copies data to
#'   the device, and a *download* copies it back. *Plain* data is ordinary R data, on the host.
#' * The *back end* does the device's work: CUDA on a GPU, or CPU threads if there is no GPU.
#' * A *kernel* is a compiled routine that the device runs on many elements at once.
#' * A *float* is a single-precision number. Numbers are doubles unless you ask for floats.
#' * A *lazy* operation is not computed until its value is needed. A chain of them is then *fused*
#'   into one kernel, which stores no intermediate results.
#'
#' @section Options:
#' `cuarray.fallback` says what happens when a function with no device method has to download its
#' data: `"allow"` (the default), `"warn"` or `"error"`. It ignores printing, saving, reading up to
#' four elements, [as_host()], [gathergpu()], and `as.*` conversions in your own code. It does apply
#' to a conversion inside another package, as at the start of `limma::lmFit()`.
#'
#' `cuarray.min_size` is the fewest elements that [with_gpu()] moves to the device: 100,000.
#'
#' `cuarray.progress` controls progress messages from long work on [gpu_blocks()]: `TRUE` (every two
#' seconds), `FALSE`, or the seconds between them. The default is `interactive()`.
#'
#' @section Environment variables:
#' These are read once, when the first array is made.
#' \describe{
#' \item{`CUARRAY_BACKEND`}{`auto` (the default), `cuda` (an error if there is no GPU) or `cpu`.}
#' \item{`CUARRAY_THREADS`}{Threads for the CPU back end and transfers. The default is OpenMP's.}
#' \item{`CUARRAY_MEMORY_LIMIT`}{The most bytes that arrays may hold, on either back end.}
#' \item{`CUARRAY_CACHE_DIR`}{Where compiled kernels are kept, up to about 256 MiB. The default is
#' `tools::R_user_dir("cuarray", "cache")`.}
#' \item{`CUARRAY_COMPILE`}{When a GPU's kernels are compiled. With `auto`, the default, a slower
#' general kernel runs at once, while one that is large or often used is compiled in the background.
#' `always` waits for each compilation, which suits timing, and `never` keeps to the general kernels
#' wherever there are any. The results are the same.}
#' \item{`CUARRAY_EMULATE`}{When products of doubles are emulated on the integer tensor cores, which
#' is at least as accurate. With `auto`, the default, that is for large products on a card whose own
#' doubles are slow, such as a GeForce or RTX. `always` and `never` force it. It needs compute
#' capability 8.0, CUDA 13.0 update 2, and 0.2 to 2 GB of the memory limit while a product runs.}
#' }
#' Under `R CMD check` there are at most two threads, and the default cache is temporary.
#'
#' @section Conditions:
#' Every error inherits `cuarray_error`, and one of `cuarray_argument_error`,
#' `cuarray_shape_error`, `cuarray_memory_error`, `cuarray_numerical_error`,
#' `cuarray_compile_error`, `cuarray_device_error`, `cuarray_fallback_error`,
#' `cuarray_gradient_error` and `cuarray_internal_error`. Existing arrays stay usable afterwards.
#' The warning of `cuarray.fallback = "warn"` has the class `cuarray_fallback_warning`.
#'
#' Two failures are worse. If your own C code crashes on a GPU, all arrays are lost, and using one
#' is an error until R is restarted. And R ends if a download fails in another package's worker
#' thread, because R cannot raise an error there.
#'
#' @section Interrupts:
#' An interrupt or [setTimeLimit()] stops solvers, passes over blocks, replays, loops in kernels
#' written in R, reductions, distances, neighbours and clustering. Any other step, such as a
#' factorisation or a kernel in C, finishes first, as in base R.
#'
#' On a card that drives a screen, a watchdog may end a kernel that runs for some seconds, and all
#' arrays are then lost. cuarray cuts its own long work into short launches, but it cannot cut a
#' factorisation, or tell how long your own kernel will take.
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

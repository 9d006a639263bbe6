#' What runs on the device
#'
#' The functions listed here take arrays on the device, with base R's arguments, and download
#' nothing. Plain operands beside them are uploaded. All other R code works too, through the host.
#' A dagger marks a mask.
#'
#' @eval device_function_lists()
#'
#' @section Masks:
#' R does not dispatch the marked functions, so attaching cuarray masks them. It also masks
#' `all.equal`, `I`, `is.vector`, `poly` and `polym`, which would misread an array, and `readRDS`,
#' `load` and `unserialize`, which bring older saved arrays up to date. A call with no device data
#' runs the function that it would have reached without cuarray, be that R's or another package's.
#'
#' Matrix, spam, SparseM, bit64 and Bioconductor's generics may be attached later: cuarray gives
#' them methods, so device data stays on the device. Where any other package hides a mask, write
#' `cuarray::dist(x)`. A package gets the masks by importing them.
#'
#' @section When they are computed:
#' Element-wise functions, distribution functions, random draws, indexing and changes of shape are
#' only recorded. They are fused into one kernel with the reduction that needs them. Some
#' compute at once where they must: a device subscript is checked and a mask is counted, a write to
#' scattered positions is made, and a small part of a large array is copied out.
#'
#' `ifelse` evaluates a branch only if some element takes it, which needs a pass over the test. It
#' spares that pass if both branches have one type, and are made of variables and of functions that
#' are only recorded.
#'
#' A function that reduces a whole array to a number gives a plain R value, and so does `x[i]` of
#' one element, unless `drop = FALSE`. Other numeric results stay on the device, also as parts of a
#' list.
#'
#' @section Through the host:
#' * Every function not named above.
#' * `matrix` and `array` if the data do not fill the shape a whole number of times.
#' * Any call with an operand of another class or type, such as a date, a data frame or text.
#' * `c`, `ifelse`, `[<-` and the `Summary` functions when their first argument is plain, because R
#'   dispatches on that alone. Write `max(x, 0)`, not `max(0, x)`.
#' * Calls from other packages to masked functions such as `colSums`, unless that package imports
#'   cuarray's. So `lm()` and `glm()` fit on the host: see [gpu_lm()]. `%*%` needs no mask from
#'   R 4.3, nor `crossprod` and `tcrossprod` from R 4.4.
#'
#' @seealso [cuarray-differences], and [gpu_profile()] to see what a call did.
#' @name cuarray-methods
#' @order 1
#' @evalRd method_aliases()
#' @examples
#' x <- as_gpu(as.matrix(mtcars))
#' x[x[, "cyl"] == 6, c("mpg", "wt")]
#' colMeans(scale(x)^2)
NULL

#' Where cuarray differs from base R
#'
#' Results have base R's values, types and attributes, with these exceptions. Where R's versions
#' differ, cuarray follows the one that is running.
#'
#' @section Values:
#' * `+`, `-`, `*`, `/` and `sqrt` on doubles match R bit for bit. Sums, products of matrices, maths
#'   functions and complex arithmetic agree to rounding. A sum does not vary from run to run, but
#'   its last digit can differ between back ends and cards.
#' * A GPU adds up a product of dense float matrices in single precision, so at 2e7 terms it can be
#'   off by 2e-4 of its size. Sums and means of floats are added in double precision.
#' * Where NA and NaN meet in one operation, the result is one or the other, as in R on different
#'   platforms. Complex functions of infinite arguments can differ in which parts are NaN.
#' * `%%` can differ where R warns of a complete loss of accuracy.
#' * Means are exact to the last place, and norms do not overflow. So `scale()` gives NaN for every
#'   constant column and true scores near 1e200, where R's rounding gives arbitrary numbers.
#'
#' @section Warnings:
#' There are none that depend on values. The NaN of `log(-1)`, the NA of an integer overflow and the
#' NA of a constant column's correlation are there all the same. The exceptions are [inversegpu()]
#' of a singular matrix, and `as.double()` of 64-bit integers that it rounds.
#'
#' @section The class:
#' * An array has a class attribute, so `identical()` and `is(x, "vector")` tell it from plain data.
#'   Inside a package, where masks do not reach, so do `is.vector(x)` and `all.equal(plain, x)`.
#'   Give [as_host()] of a vector to a function that asks: `rle`, `embed`, `toeplitz` and `stack`
#'   otherwise give an error, and limma's `lmFit` takes it for a column instead of a row.
#' * That attribute lists the implicit classes, so that methods find the array. `inherits()` reads
#'   the same list: `inherits(x, "numeric")` is `TRUE` of an integer array or a matrix too, and
#'   `class(x)[1]` is cuarray's own. See [gpuArray].
#' * `attr(x, "dim") <-`, `storage.mode<-`, and `drop()` inside a package change an array without
#'   telling its class. The next operation on it puts that right.
#' * R cannot combine a `gpuBuffer` in `c()` or `sum()` unless it is the first argument, nor format
#'   one in `sprintf()`; see [gpu_buffer()].
#' * `as.vector()`, `as.numeric()`, `as.matrix()` and the other conversions give plain host data. To
#'   change the type on the device use `as_gpu(x, type)`, and to drop the shape use `c(x)`.
#' * Base functions that copy attributes can give host data with the class. That is a valid array,
#'   and so is one read by `readRDS()`. It is uploaded at each use, until `as_gpu()` makes it
#'   resident.
#'
#' @section Saving:
#' Where cuarray is not installed, a saved array opens but keeps its class, which `unclass(x)`
#' removes. Save `as_host(x)` for such readers.
#'
#' @section Limits:
#' An array that is only recorded may be larger than the device's memory, up to 1 TiB. Running out
#' of memory is then reported by the call that computes it. CUDA cannot be used in a process forked
#' after it started, as under `parallel::mclapply()`; that gives an error. For larger data and for
#' parallel code, see [cuarray-blocks].
#'
#' @name cuarray-differences
#' @order 1
#' @examples
#' x <- as_gpu(c(4, -1, -1))
#' sqrt(x)
#' identical(x, c(4, -1, -1))
#' rle(as_host(x))
NULL

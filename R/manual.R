#' What runs on the device
#'
#' The functions listed here run on the device when given an array from [as_gpu()], and take their
#' usual arguments. Any plain operands are uploaded. All other R code works too, but downloads the
#' data and runs on the host. A dagger marks a function that cuarray masks.
#'
#' @eval device_function_lists()
#'
#' @section Masked functions:
#' Most of the marked functions are not generic, so attaching cuarray masks them with versions that
#' recognise device data. A call with no device data runs the function that it would have reached
#' without cuarray, be that R's or another package's, and gives the same result. Also masked are
#' `all.equal`, `I`, `is.vector`, `poly` and `polym`, which would misread an array, and `readRDS`,
#' `load` and `unserialize`, which update arrays saved by cuarray 0.1.0.
#'
#' You may attach Matrix, spam, SparseM, bit64 and Bioconductor's generics after cuarray, which
#' gives them methods. If any other package masks one of these functions in turn, name cuarray's, as
#' in `cuarray::dist(x)`. In a package of your own, import them from cuarray.
#'
#' @section Lazy evaluation:
#' Element-wise functions, distribution functions, random draws, indexing and reshaping are lazy:
#' nothing is computed until a value is needed. The whole chain then runs as one kernel, together
#' with a reduction such as `sum()` or `colMeans()` that ends it. It is not fused into a matrix
#' product, whose operands are computed first; `vignette("speed")` gives the one exception.
#'
#' A few steps run at once: checking a subscript that is on the device, counting the `TRUE`s in a
#' logical one, assigning to scattered positions, and copying a small part of a large array. As in
#' R, `ifelse` evaluates a branch only if some element takes it. Finding that out costs a pass over
#' the test, unless both branches have one type and use only variables and lazy functions.
#'
#' Summaries of a whole array, such as `sum(x)`, are plain R values, and so is `x[i]` of one element
#' unless `drop = FALSE`. Other numeric results stay on the device, even inside a list.
#'
#' @section What runs on the host:
#' These download an array. Within [with_gpu()], a call is recognised in any package, and with its
#' operands in any order.
#' * Every function not named above, and calls such as `stats::cor(x)` that bypass a mask.
#' * Calls to masked functions from a package that does not import cuarray's. So `lm()` and `glm()`
#'   fit on the host: see [gpu_lm()]. `%*%` is generic from R 4.3, and `crossprod` and `tcrossprod`
#'   from R 4.4, so there they run on the device in any package.
#' * `c`, `ifelse`, `[<-`, `sum`, `max` and the rest of the `Summary` group when the first argument
#'   is plain, because R chooses the method from that alone. Write `max(x, 0)`, not `max(0, x)`.
#' * Any call with an operand of another class or type, such as a date, a data frame or text.
#' * Cases that R's own rounding decides: `qr` and the fits if a column is on the edge of being
#'   aliased, and the pairwise `cor` of a long constant column such as 0.1.
#' * `matrix` and `array` if the size of the result is not a multiple of the data's length.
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
#' Results on the device have base R's values, types and attributes, with the exceptions on this
#' page. Most users will notice only the first five; the rest is detail, by topic. Where R's
#' versions differ, cuarray follows the one that is running.
#'
#' @section The last digits can differ:
#'
#' ```
#' found <- as_host(cor(as_gpu(USArrests)))
#' identical(found, cor(USArrests))  # usually FALSE
#' all.equal(found, cor(USArrests))  # TRUE
#' ```
#'
#' The device adds numbers in another order than R, and has its own maths library. Results do not
#' vary from run to run, but their last digits can differ between cards and back ends.
#'
#' @section There is no warning about NaN or NA:
#'
#' ```
#' sqrt(as_gpu(c(4, -1)))  # 2 NaN, without "NaNs produced"
#' ```
#'
#' Values are computed later, and looking for such cases would make R wait for the device. Integer
#' overflow and a constant column's correlation likewise give NA in silence: check with `anyNA()`.
#' Fits and solvers do still warn, for example if they do not converge.
#'
#' @section Some functions refuse an array:
#'
#' ```
#' x <- as_gpu(c(4, 1, 1))
#' rle(x)           # error: 'x' must be a vector of an atomic type
#' rle(as_host(x))  # works
#' ```
#'
#' An array has a class attribute, so inside other packages `is.vector(x)` is `FALSE`. That also
#' stops `embed`, `toeplitz` and `stack`, and makes limma's `lmFit` read a vector as a column
#' instead of a row. Call such functions in [with_gpu()], or give them [as_host()] of the array. For
#' the same reason `identical(x, c(4, 1, 1))` is `FALSE`.
#'
#' @section Eigenvectors and principal components can change sign:
#'
#' ```
#' prcomp(as_gpu(USArrests))$rotation  # a column may be the negative of base R's
#' ```
#'
#' The sign of an eigenvector or singular vector is arbitrary, and the algorithms are not R's.
#'
#' @section A seed gives other random numbers:
#'
#' ```
#' set.seed(1); gpu_rnorm(3)  # repeatable, but not the values of rnorm(3)
#' ```
#'
#' R's generator makes one number after another, so [gpu_rnorm()], the other [gpu_random] functions,
#' [gpu_sample()] and draws inside a [gpu_kernel()] use a parallel one. `rnorm()` itself is
#' unchanged.
#'
#' @section Classes and conversions:
#' * `as.vector()`, `as.numeric()`, `as.matrix()` and the other conversions download. To stay on the
#'   device, change the type with `as_gpu(x, type)`, and drop the dimensions with `c(x)`.
#' * `is(x, "vector")` and, inside a package, `all.equal(plain, x)` tell an array from plain data.
#'   `inherits(x, "numeric")` is `TRUE` even for integers and matrices, and `class(x)[1]` is
#'   cuarray's own: see [gpuArray].
#' * After `attr(x, "dim") <-`, `storage.mode<-`, or `drop()` inside a package, `class(x)` describes
#'   the old shape or type until the next operation on `x`.
#' * An array from `readRDS()`, or from a base function that copies attributes, can have its values
#'   on the host. It works, but is uploaded at each use until you call `as_gpu()` on it.
#' * Without cuarray, a saved array opens but keeps its class. Use `unclass(x)`, or save
#'   `as_host(x)`.
#' * A lazy array may exceed the device's memory, up to 1 TiB. An out-of-memory error then comes
#'   from the call that needs it stored. For larger data and parallel code, see [cuarray-blocks].
#'
#' @section Arithmetic:
#' * `+`, `-`, `*`, `/` and `sqrt` on doubles match R bit for bit, and so do `%%` and `%/%` on x86.
#'   Sums, matrix products, maths functions and complex arithmetic agree to rounding. On doubles,
#'   `^`, `log2` and `log10` are exact where the result can be, as in `9^0.5` and `log10(1000)`.
#' * For single-precision (`"float"`) data, sums and means are accumulated in double precision.
#'   Matrix products are rounded as floats, to about 1e-6 of the terms' total size.
#' * An operation on both NA and NaN may give either, as in R on different platforms.
#' * The infinite part of a complex NaN can have the other sign.
#'
#' @name cuarray-differences
#' @order 1
NULL

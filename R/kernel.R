#' Kernels of your own, in R or in C
#'
#' Use `gpu_kernel()` when each element needs its own loop or branch. Give it an R function `f` of
#' single numbers, and you get a *kernel*: a function that gives `mapply(f, ...)`, computed in
#' parallel on the device, in the shape of its arguments. You can also write the computation in C.
#'
#' A kernel is compiled at its first call for each set of argument types, and cached on disk; the
#' CPU back end needs R's C++ compiler for that. It runs when called, fused with any lazy arguments.
#' It can be saved, or sent to parallel workers. An interrupt stops loops in R code, but not in C.
#'
#' @section What an R function can use:
#' * Logical, integer, double and complex numbers, with R's rules for NA and overflow. A variable
#'   may change its type. Floats are computed as doubles, and give floats.
#' * `if`, `switch`, `for`, `while`, `repeat`, `break`, `next`, `return`, `stop` and `stopifnot`. A
#'   `for` runs over `from:to`, `seq()`, `seq_len()`, `seq_along()`, `c()`, a captured vector (one
#'   defined outside the function), or `rev()` of those. `%in%` takes the same on its right.
#' * The operators; `abs`, `sqrt`, `exp`, `round`, `gamma` and the other functions of one number in
#'   the groups [Math] and [Complex]; `pmin`, `pmax`, `ifelse`, `atan2`, `xor`, `isTRUE`, `isFALSE`,
#'   `factorial`, `complex`; `bitwAnd`, `is.na`, `as.integer` and the like; and the functions in
#'   [cuarray-distributions] and [cuarray-special].
#' * `min`, `max`, `sum`, `prod`, `mean`, `any` and `all`, of numbers, `c()` or captured vectors.
#' * Single draws: `runif(1)`, `rnorm(1)`, `rlnorm`, `rexp`, `rgamma`, `rbeta`, `rchisq`, `rt`,
#'   `rpois`, `rbinom` and `rnbinom`. Each element has its own stream from [gpu_random]'s generator,
#'   set by `set.seed()`.
#' * Default arguments, `missing()`, `NULL` and `is.null()`. A literal or captured string can choose
#'   a branch, by `switch` or `==`.
#' * Your own functions and kernels that keep to this list. Recursion is not allowed.
#' * Captured variables, and parts of captured lists. They are read at each call, and only a change
#'   of type recompiles. Arrays and data frames take `x[i]`, `x[[i]]`, `x[i, j]`, `length`, `dim`,
#'   `nrow` and `ncol`. Put a large array on the device, or each call uploads it.
#' * `list()` for several results, which gives a list of arrays.
#'
#' Anything else is a `cuarray_compile_error` that quotes the code. What would be an error in R,
#' such as `if (NA)` or `x[[i]]` out of bounds, is a `cuarray_argument_error` that names the first
#' element to have it. As in R, `x[i]` is `NA` past the end. [cuarray-differences] lists where a
#' kernel differs from `mapply()`.
#'
#' @section C statements:
#' **C code runs with your full rights**, and nothing checks its memory accesses. A crash there ends
#' R on the CPU back end, and loses all arrays on a GPU. Compile only code that you trust.
#'
#' The statements see each input and output as a variable, `idx` as the element's position from 0,
#' and `N` as the number of elements. Outputs start as 0. Arguments are converted to their types:
#'
#' | Type | In C |
#' | --- | --- |
#' | `"double"`, `"float"` | `double`, `float` |
#' | `"integer"` or `"int"`, `"logical"` | `int` |
#' | `"complex"`, `"cfloat"` | `Complex`, `CFloat`, with `re`, `im` and arithmetic |
#' | `"T"` | `T`, the common type of all the arguments declared `"T"` |
#' | `"double[]"` and so on | A pointer to all of the input `x`, whose length is `x_length` |
#'
#' The code is C++17 with C's maths functions, `min`, `max`, `M_PI` and `INFINITY`. Its arithmetic
#' knows nothing of NA, for which there are `is_missing(x)`, `NA_REAL` and `NA_INTEGER`. An integer
#' division by zero gives an arbitrary number, or an error where the processor traps it. A compile
#' error quotes your own line.
#'
#' @param f An R function of single numbers, or C statements as one string or as lines.
#' @param inputs,outputs For C, the variables' names and types, as in `c(x = "double")`.
#' @param preamble C code that comes first, such as functions and macros.
#' @param fast Whether a GPU may use fused multiply-add, which rounds `a * b + c` once. That is
#'   quicker and no less accurate, but the last digit can differ from R's. For C code it also
#'   applies to lazy arguments.
#' @return A function of class `gpuKernel`, with the arguments of `f` or of `inputs`. They may be on
#'   the host or the device, and are recycled. It gives a [gpuArray], or a list of them for several
#'   results.
#' @seealso [gpu_reduction()], [gpu_module()], [cuda_define()], and `vignette("kernels")`.
#' @examples
#' # The number of Collatz steps from n down to 1.
#' collatz <- gpu_kernel(function(n) {
#'   steps <- 0L
#'   while (n != 1) {
#'     n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
#'     steps <- steps + 1L
#'   }
#'   steps
#' })
#' which.max(collatz(gpu_seq(1, 1e4)))
#'
#' polar <- gpu_kernel(
#'   "r = hypot(x, y); angle = atan2(y, x);",
#'   inputs = c(x = "T", y = "T"), outputs = c(r = "T", angle = "T")
#' )
#' polar(as_gpu(c(3, 0)), 4)
#' @export
gpu_kernel <- function(f, inputs = NULL, outputs = NULL, preamble = NULL, fast = FALSE) {
  fast <- check_flag(fast, "fast")
  if (is.character(f)) {
    return(c_kernel(f, inputs, outputs, preamble, fast))
  }
  if (!is.function(f)) {
    stop_cuarray("argument", "'f' must be a function or C statements, not ", describe_value(f))
  }
  if (!is.null(inputs) || !is.null(outputs) || !is.null(preamble)) {
    stop_cuarray("argument", "'inputs', 'outputs' and 'preamble' are only for C statements")
  }
  if (inherits(f, "gpuKernel") && is.function(environment(f)$.kernel$f)) {
    f <- environment(f)$.kernel$f
  }
  if (is_base_r_function(f) || inherits(f, "gpuKernel")) {
    stop_cuarray("compile", "'f' must be a function of your own, such as `function(x) exp(x)`")
  }
  if (any(c("...", ".kernel") %in% names(formals(f)))) {
    stop_cuarray("compile", "a kernel cannot have the argument `...` or `.kernel`")
  }
  kernel_function("R", formals(f), f = f, fast = fast)
}

run_r_kernel <- function(kernel, given) {
  signature <- .Call(C_kernel_signature, given)
  counts <- is.null(signature) && any(vapply(given, is_wide_buffer, NA))
  if (is.null(signature)) {
    given <- kernel_operands(given)
    signature <- .Call(C_kernel_signature, given)
  }
  translation <- kernel$prepared[[signature]]
  captures <- if (!is.null(translation)) current_captures(translation)
  if (is.null(captures)) {
    translation <- translate_function(kernel$f, given, kernel$fast)
    captures <- fetched_captures(translation)
    translation$key <- captures$key
    kernel$prepared[[signature]] <- translation
  }
  shape <- recycled_shape(given)
  results <- map_program(
    translation$program, c(given, captures$numbers), captures$arrays, shape$count, shape$attributes,
    if (translation$draws) random_key() else numeric()
  )
  for (result in if (counts) Filter(is.numeric, results)) {
    if (any(abs(result) >= 2^53, na.rm = TRUE)) refuse_rounding("the kernel")
  }
  if (translation$is_list) `names<-`(results, translation$labels) else results[[1L]]
}

#' Compile and launch CUDA C++ kernels
#'
#' `gpu_module()` compiles CUDA C++ source, and gives an R function for each of its `__global__`
#' kernels. It needs a GPU. The source cannot include other files. A module's kernels share its
#' `__device__` variables, and it can be saved, or sent to parallel workers.
#'
#' **The source runs with your full rights.** The arguments' number and types are checked, but not
#' the kernel's memory accesses. An invalid access loses all arrays on the device.
#'
#' @param source The source, as one string or as lines.
#' @param kernels The kernels' names in C++. By default they are those that the source declares
#'   `__global__`, other than templates. A template or a kernel in a namespace needs its full name,
#'   as in `c(twice = "scale<double, 2>")`, where `twice` is its name in R.
#' @inheritParams gpu_kernel
#' @return A list of functions, each with the arguments `(..., grid, block, shared = 0)`. `grid` and
#'   `block` are up to three sizes, and `shared` is bytes of dynamic shared memory. `...` are the
#'   kernel's arguments, in order:
#'   * A `double`, `float`, `bool` or integer takes one number, which an integer must hold exactly.
#'   * A pointer takes a buffer or an array with elements of its type. `double2` and `float2` are
#'     complex, and `unsigned char` is a [gpu_buffer()] of type `"uint8"`.
#'
#'   A buffer is changed in place. Any other array is copied first, unless the pointer is to
#'   `const`. The function waits for the kernel, and invisibly gives a list of those buffers and
#'   copies, in order.
#' @examples
#' if (gpu_info()$backend == "cuda") {
#'   module <- gpu_module("
#'     __global__ void axpy(int n, double a, const double* x, double* y) {
#'       int i = blockIdx.x * blockDim.x + threadIdx.x;
#'       if (i < n) y[i] += a * x[i];
#'     }")
#'   y <- creategpu(1:1000)
#'   module$axpy(1000, 2, rep(0.5, 1000), y, grid = 4, block = 256)
#'   head(gathergpu(y))
#' }
#' @export
gpu_module <- function(source, kernels = NULL, fast = FALSE) {
  source <- check_code(source, "source")
  kernels <- check_kernel_names(kernels %or% declared_kernels(source))
  new_module(source, kernels, check_flag(fast, "fast"), module_capability())
}

module_capability <- function() {
  info <- .Call(C_describe_backend)
  if (info$backend != "cuda") {
    stop_cuarray(
      "device", "gpu_module() needs the CUDA back end, and this is the CPU's: ", state$reason
    )
  }
  as.integer(sub(".", "", info$devices$capability[[1L]], fixed = TRUE))
}

declared_kernels <- function(source) {
  code <- gsub(
    "(?s)/\\*.*?\\*/|//[^\n]*|__launch_bounds__\\s*\\([^)]*\\)", " ", source, perl = TRUE
  )
  pattern <- "(template\\s*<[^;{}]*?)?__global__[\\w\\s]*?(\\w+)\\s*\\("
  found <- regmatches(code, gregexpr(pattern, code, perl = TRUE))[[1L]]
  unique(sub(pattern, "\\2", found[!startsWith(found, "template")], perl = TRUE))
}

check_kernel_names <- function(kernels) {
  if (
    !is.character(kernels) ||
      length(kernels) == 0L ||
      !all(grepl("^[[:alnum:]_:<>,* -]+$", kernels))
  ) {
    stop_cuarray(
      "argument", "'kernels' must name at least one __global__ function of the source, not ",
      describe_value(kernels)
    )
  }
  labels <- names(kernels) %or% kernels
  `names<-`(kernels, ifelse(nzchar(labels), labels, kernels))
}

new_module <- function(source, kernels, fast, capability) {
  sections <- list(source = source)
  text <- paste(section_lines(sections, "source"), collapse = "\n")
  types <- with_c_errors(sections, .Call(C_module_types, text, kernels, fast, capability))
  formals <- c(required_formals(c("...", "grid", "block")), shared = 0)
  functions <- lapply(seq_along(kernels), function(k) {
    kernel_function(
      "module",
      formals,
      source = text,
      kernels = kernels,
      number = k,
      fast = fast,
      type_in_c = trimws(types[[k]]),
      parameters = module_parameters(types[[k]], kernels[[k]])
    )
  })
  structure(functions, names = names(kernels), class = "gpuModule")
}

# The least value of each type of integer, and the first that is too large. Doubles are not exact
# past 2^53.
integer_ranges <- list(
  bool = c(0, 2), char = c(0, 2^7), `signed char` = c(-2^7, 2^7), `unsigned char` = c(0, 2^8),
  short = c(-2^15, 2^15), `unsigned short` = c(0, 2^16), int = c(-2^31, 2^31),
  `unsigned int` = c(0, 2^32), long = c(-2^63, 2^63), `long long` = c(-2^63, 2^63),
  `unsigned long` = c(0, 2^63), `unsigned long long` = c(0, 2^63)
)

# The types of array and of buffer that each kind of pointer takes.
pointed_types <- list(
  double = "double", float = "float", double2 = "complex", float2 = "cfloat",
  int = c("integer", "logical", "int32"), `unsigned int` = "uint32", char = c("int8", "uint8"),
  `signed char` = "int8", `unsigned char` = "uint8", short = "int16", `unsigned short` = "uint16",
  long = "int64", `long long` = "int64", `unsigned long` = "uint64", `unsigned long long` = "uint64"
)

# From "void (int, double const*)" to its parameters' types.
module_parameters <- function(type, kernel) {
  parameters <- strsplit(sub("^void \\((.*)\\) *$", "\\1", type), ", ", fixed = TRUE)[[1L]]
  pointers <- outer(names(pointed_types), c("*", " const*"), paste0)
  unknown <- setdiff(parameters, c("double", "float", names(integer_ranges), pointers))
  if (length(unknown) > 0L) {
    stop_cuarray("compile", "R cannot pass a `", unknown[[1L]], "` to the kernel '", kernel, "'")
  }
  parameters
}

check_module_argument <- function(x, parameter, number) {
  refuse <- function(wanted, found = describe_value(x)) {
    stop_cuarray(
      "argument", "argument ", number, " is a `", parameter, "`, so it must be ", wanted, ", not ",
      found
    )
  }
  if (endsWith(parameter, "*")) {
    wanted <- pointed_types[[sub("( const)?[*]$", "", parameter)]]
    if (!is_buffer(x) && !is_operand(x)) {
      refuse("a buffer or an array")
    }
    type <- if (is_buffer(x)) buffer_type(x) else type_of(x)
    if (!type %in% wanted) {
      refuse(paste0("of type \"", wanted[[1L]], "\""), dQuote(type, FALSE))
    }
    return(x)
  }
  if (!is_single_number(x) || is.complex(borrow_buffer(x))) {
    refuse("one real number")
  }
  value <- as.double(x)
  range <- integer_ranges[[parameter]]
  if (!is.null(range) && !isTRUE(value %% 1 == 0 && value >= range[[1L]] && value < range[[2L]])) {
    refuse("a whole number in its range", describe_value(value))
  }
  value
}

check_launch_extents <- function(extents, name) {
  extents <- check_sizes(extents, name)
  if (!length(extents) %in% 1:3 || any(extents < 1 | extents > .Machine$integer.max)) {
    stop_cuarray(
      "argument", "'", name, "' must be one to three positive extents, not ",
      describe_value(extents)
    )
  }
  c(extents, 1, 1)[1:3]
}

run_module_kernel <- function(kernel, given) {
  parameters <- kernel$parameters
  if (length(given$arguments) != length(parameters) || !is.null(names(given$arguments))) {
    stop_cuarray(
      "argument", "the kernel is a `", kernel$type_in_c, "`, so it takes ", length(parameters),
      " arguments, by position"
    )
  }
  arguments <- Map(check_module_argument, given$arguments, parameters, seq_along(parameters))
  sizes <- c(
    check_launch_extents(given$grid, "grid"), check_launch_extents(given$block, "block"),
    min(check_sizes(given$shared %or% 0, "shared", 1L), .Machine$integer.max)
  )
  if (is.null(kernel$prepared$capability)) {
    kernel$prepared$capability <- module_capability()
  }
  pointers <- endsWith(parameters, "*")
  written <- pointers & !endsWith(parameters, " const*")
  values <- replace(arguments, written, lapply(arguments[written], writable_argument))
  .Call(
    C_launch_module, kernel$source, kernel$kernels, kernel$fast, kernel$number, sizes, values,
    replace(parameters, pointers, "pointer")
  )
  invisible(Map(written_argument, arguments[written], values[written]))
}

# nolint start: object_name_linter.
#' @export
`$.gpuModule` <- function(x, name) {
  x[[name]] %or%
    stop_cuarray("argument", "the module has no kernel '", name, "', only ", toString(names(x)))
}
# nolint end

#' @export
print.gpuModule <- function(x, ...) {
  types <- vapply(unclass(x), function(f) environment(f)$.kernel$type_in_c, "")
  writeLines(c("<gpuModule>", paste0("  ", names(x), sub("^void ", "", types))))
  invisible(x)
}

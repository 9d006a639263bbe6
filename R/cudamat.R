#' Define kernels as in CudaMat
#'
#' These functions are for porting code from CudaMat for MATLAB; for new code, use [gpu_kernel()] or
#' [gpu_reduction()]. `cuda_define()` registers a *body* of C statements under a name.
#' `cuda_compile_all()` compiles the definitions that have changed, and makes an R function of each.
#' `cuda_clear()` forgets the definitions.
#'
#' The body runs once for each position `idx`, from 0 to `N - 1`. It may contain commas, and use all
#' that [gpu_kernel()] lists for C. **It runs with your full rights**, and nothing checks its memory
#' accesses. Elements have the C type `T`: `float` if the arguments are floats, and otherwise
#' `double`. A complex element's parts are `a[2 * idx]` and `a[2 * idx + 1]`. Offsets start at 0,
#' and a new output array `c` starts as zeros.
#'
#' @section Kinds:
#' `FktType` is one of these names, each shown with the arguments of the R function that it makes.
#' * `CUDA_UnaryFkt(a)`: the body reads `a`, and writes the real result `c`.
#' * `CUDA_BinaryFkt(a, b)`: it reads `a[idxA]` and `b[idxB]`, and writes `c`, which is complex if
#'   an input is.
#' * `CUDA_NArgsFkt(a1, a2, ...)`: it may read and change input `k` (from 0) as `f.s[k][idxArg[k]]`,
#'   and writes `c` likewise. The result is `list(a, c)`, where `a` is the first input as changed.
#' * `CUDA_UnaryFktConst(a, b)`: it reads `a` and the real number `b`, and writes `c`, which is
#'   complex if `a` is.
#' * `CUDA_UnaryFktConstC(a, b)`: it reads `a` and the parts `br` and `bi` of a number, and writes a
#'   complex `c`.
#' * `CUDA_3DAsgFkt(c, b, size, offset = 0)`: it reads `br` and `bi`, and changes `c[idd]`.
#' * `CUDA_3DFkt(a, size, offset = 0, c = NULL, to = 0)`: it reads `a[ids]` and changes `c[idd]`. By
#'   default `c` is a new array with dimensions `size`.
#' * `CUDA_MaskIdx(a, mask, c = NULL)`: it runs where `mask` is `TRUE`, and may change `a[idx]` and
#'   `c[mask_idx]`. `c` has an element for each such place. The result is `list(a, c)`.
#' * `CUDA_PartRedMask(a, mask = NULL, margin = NULL)` reduces to real values, `CUDA_PartRedMaskCpx`
#'   to complex values, and `CUDA_PartRedMaskIdx` to positions, which start at 1.
#'
#' The inputs of `CUDA_BinaryFkt` and `CUDA_NArgsFkt` are broadcast along dimensions of size 1, and
#' a vector counts as a column. `idxA`, `idxB` and `idxArg[k]` are each input's own position. A body
#' changes a [gpu_buffer()] in place; for any other argument the result holds a changed copy.
#'
#' The 3-D kinds run over a subarray with dimensions `size`, in which the coordinates are `x`, `y`
#' and `z`. It starts at `offset`, and in the destination of `CUDA_3DFkt` at `to`. `ids` and `idd`
#' are the positions in source and destination.
#'
#' The body of a reduction is the name of a C function of two values, such as `"fmax"`, or an
#' operator, or an expression in `a` and `b`. For `CUDA_PartRedMaskIdx` it tells whether `a` beats
#' `b`, so `">"` finds the first maximum, ignoring `NA`. `mask` and `margin` are as in
#' [gpu_reduction()], and where no element is left the result is `NA`.
#'
#' @param FktName The function's name. Defining a name again gives a warning.
#' @param FktType One of the kinds below.
#' @param Comment A description, which printing the function shows.
#' @param CoreCommandsReal The C statements for real arguments.
#' @param CoreCommandsCpxReal Those for a complex first argument, and a real second one if there are
#'   two arrays.
#' @param CoreCommandsRealCpx,CoreCommandsCpxCpx Those for a real or a complex first array and a
#'   complex second one. In `CUDA_NArgsFkt` any later input counts as the second.
#' @param NArgs The number of arguments of a `CUDA_NArgsFkt`.
#' @param envir Where the functions are defined.
#' @return `cuda_define()` invisibly gives the function, which can be called at once.
#'   `cuda_compile_all()` invisibly gives the names of those that it compiled, which it does for
#'   doubles; floats are compiled at their first call. `cuda_clear()` gives `NULL`, and leaves the
#'   functions that were defined.
#' @examples
#' cuda_define(
#'   "hypotenuse", "CUDA_BinaryFkt", "The length of (a, b)", "c[idx] = hypot(a[idxA], b[idxB]);"
#' )
#' cuda_compile_all()
#' hypotenuse(as_gpu(c(3, 5)), rbind(c(4, 12)))
#' cuda_clear()
#' @export
# nolint start: object_name_linter.
cuda_define <- function(
  FktName,
  FktType,
  Comment,
  CoreCommandsReal,
  CoreCommandsCpxReal = NULL,
  CoreCommandsRealCpx = NULL,
  CoreCommandsCpxCpx = NULL,
  NArgs = 1
) {
  bodies <- list(CoreCommandsReal, CoreCommandsCpxReal, CoreCommandsRealCpx, CoreCommandsCpxCpx)
  define_cudamat(FktName, FktType, Comment, bodies, check_sizes(NArgs, "NArgs", 1L))
}
# nolint end

cudamat_bodies <- paste0("CoreCommands", c("Real", "CpxReal", "RealCpx", "CpxCpx"))

is_one_string <- function(x) is.character(x) && length(x) == 1L && !is.na(x) && nzchar(x)

define_cudamat <- function(name, type, comment, bodies, count) {
  if (!is_one_string(name)) {
    stop_cuarray("argument", "'FktName' must be a name, not ", describe_value(name))
  }
  if (!is_one_string(type) || !type %in% names(cudamat_kinds)) {
    stop_cuarray(
      "argument", "'FktType' must be one of ", toString(names(cudamat_kinds)), ", not ",
      describe_value(type)
    )
  }
  if (count < 1 || count > 64) {
    stop_cuarray("argument", "'NArgs' must be from 1 to 64, not ", describe_value(count))
  }
  sections <- unlist(`names<-`(Map(check_code, bodies, cudamat_bodies, TRUE), cudamat_bodies))
  # MATLAB code passes '' for a body that it leaves out.
  sections <- sections[nzchar(sections)]
  if (length(sections) == 0L) {
    stop_cuarray("argument", "'CoreCommandsReal' must be C code, unless another body is")
  }
  formals <- if (type == "CUDA_NArgsFkt") {
    required_formals(paste0("a", seq_len(count)))
  } else {
    formals(cudamat_kinds[[type]])[-1L]
  }
  f <- kernel_function(
    "CudaMat",
    formals,
    name = name,
    type = type,
    comment = as.character(comment),
    sections = sections,
    parameters = names(formals)
  )
  if (!is.null(state$definitions[[name]])) {
    warning("the function '", name, "' was already defined, and is now defined anew", call. = FALSE)
  }
  state$definitions[name] <- list(f)
  invisible(f)
}

#' @rdname cuda_define
#' @export
cuda_compile_all <- function(envir = parent.frame()) {
  if (!is.environment(envir)) {
    stop_cuarray("argument", "'envir' must be an environment, not ", describe_value(envir))
  }
  compiled <- character()
  for (name in names(state$definitions)) {
    kernel <- environment(state$definitions[[name]])$.kernel
    definition <- mget(c("type", "sections", "parameters"), kernel)
    if (!identical(state$compiled[[name]], definition)) {
      withCallingHandlers(compile_cudamat(kernel), cuarray_compile_error = function(error) {
        stop_cuarray("compile", "in '", name, "', ", conditionMessage(error))
      })
      state$compiled[name] <- list(definition)
      compiled <- c(compiled, name)
    }
    assign(name, state$definitions[[name]], envir)
  }
  invisible(compiled)
}

#' @rdname cuda_define
#' @export
cuda_clear <- function() {
  state$definitions <- state$compiled <- NULL
  invisible()
}

run_cudamat <- function(kernel, given, dry = FALSE) {
  kind <- cudamat_kinds[[kernel$type]]
  optional <- names(Filter(Negate(is.name), formals(kind)))
  require_given(given, setdiff(kernel$parameters, optional))
  call_with(kind, c(list(.run = list(kernel = kernel, dry = dry)), given))
}

# Compiles each body, by a dry call on arguments that choose it.
compile_cudamat <- function(kernel) {
  pairs <- kernel$type %in% c("CUDA_BinaryFkt", "CUDA_NArgsFkt") && length(kernel$parameters) > 1L
  choices <- intersect(match(names(kernel$sections), cudamat_bodies), if (pairs) 1:4 else 1:2)
  for (choice in if (startsWith(kernel$type, "CUDA_PartRed")) 1L else choices) {
    arrays <- lapply(c(choice %in% c(2L, 4L), choice > 2L), function(complex) {
      vector(if (complex) "complex" else "double", 2L)
    })
    given <- if (kernel$type == "CUDA_NArgsFkt") {
      `names<-`(arrays[base::pmin(seq_along(kernel$parameters), 2L)], kernel$parameters)
    } else {
      all <- list(a = arrays[[1L]], b = if (pairs) arrays[[2L]] else 0, size = 2)
      switch(
        kernel$type,
        CUDA_3DAsgFkt = c(list(c = all$a), all[-1L]),
        CUDA_MaskIdx = list(a = all$a, mask = c(TRUE, TRUE)),
        all[names(all) %in% kernel$parameters]
      )
    }
    run_cudamat(kernel, given, dry = TRUE)
  }
}

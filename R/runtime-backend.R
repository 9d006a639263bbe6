#' The back end and its counters
#'
#' `gpu_info()` says whether cuarray is using a GPU or the CPU, and why; it starts the back end if
#' nothing has yet. `gpu_stats()` gives running totals of transfers, kernels and memory, on either
#' back end. `gpu_trim()` collects garbage and returns unused device memory to the system.
#'
#' On a GPU the memory limit follows what other programs leave free, less a margin. When R is back
#' at its prompt after heavy work or `rm()`, cuarray itself returns the memory of dead arrays.
#'
#' @param cluster A cluster of the parallel package, to describe its workers and not this process.
#'   They take their GPUs as for [gpu_distribute()].
#' @return `gpu_info(cluster)` gives a data frame with a row for each worker: `worker`, `host`,
#'   `pid`, `backend`, `device`, its `name`, `threads`, `memory_limit` and `bytes_live`.
#'
#'   `gpu_info()` gives a list: `backend` (`"cuda"` or `"cpu"`), `reason`, `cuda_built`, any
#'   `advice` on building for this machine's GPU, whether doubles use `emulation`,
#'   `devices` (a data frame of `name`, `capability` and `memory` in bytes), `device` (the row in
#'   use; see [gpu_set_device()]), `threads`, `memory_limit` in bytes, and `cache_dir`.
#'
#'   `gpu_stats()` gives a list of numbers:
#'   \describe{
#'   \item{`uploads`, `downloads`, `bytes_uploaded`, `bytes_downloaded`}{Transfers of array data,
#'   not counting single numbers, or indices downloaded only to select names.}
#'   \item{`launches`}{Kernels and matrix products.}
#'   \item{`compiles`}{Kernels that were sent to a compiler.}
#'   \item{`collections`}{Times that cuarray ran R's garbage collector.}
#'   \item{`bytes_live`, `bytes_peak`, `bytes_allocated`}{Device memory held by arrays now
#'   (including garbage not yet collected), at the peak, and summed over all allocations.}
#'   \item{`bytes_host`}{Host memory that `gc()` does not report: copies made for functions with no
#'   device method, and results of [as_host()] from 64 MiB up.}
#'   }
#'
#'   `gpu_trim()` gives `NULL`, invisibly.
#' @seealso [cuarray-package] for the settings.
#' @examples
#' gpu_info()
#'
#' x <- as_gpu(rnorm(1000))
#' before <- gpu_stats()$launches
#' sum(exp(-x^2 / 2))
#' gpu_stats()$launches - before # the whole expression was one kernel
#'
#' gpu_trim()
#' @export
gpu_info <- function(cluster = NULL) {
  if (!is.null(cluster)) {
    return(start_workers(cluster)$table)
  }
  info <- .Call(C_describe_backend)
  info$devices <- as.data.frame(info$devices)
  more <- list(
    reason = state$reason, advice = installation_advice(), cuda_built = .Call(C_cuda_built),
    cache_dir = state$cache_dir
  )
  structure(c(info, more), class = "gpu_info")
}

#' @rdname gpu_info
#' @export
gpu_stats <- function() as.list(.Call(C_counters))

#' @rdname gpu_info
#' @export
gpu_trim <- function() {
  state$map_records <- state$verdicts <- NULL
  invisible(.Call(C_trim))
}

memory_limit <- function() .Call(C_memory_limit)

# R calls this after each top-level statement. A device that is lost has said so already.
release_idle_memory <- function(code, ...) {
  has_removed <- any(c("rm", "remove") %in% all.names(code))
  try(.Call(C_end_statement, interactive(), has_removed), silent = TRUE)
  TRUE
}

# What to do where a driver is installed, and another build could use it.
installation_advice <- function() {
  is_build_at_fault <- grepl("this build|without the CUDA|insufficient", state$reason)
  if (is_build_at_fault && nzchar(Sys.which("nvidia-smi"))) {
    c(
      "There is an NVIDIA driver here. To build cuarray for it, run this in its source directory:",
      '  install.packages(".", repos = NULL, type = "source", configure.args = "--fetch-cuda")'
    )
  }
}

#' @export
print.gpu_info <- function(x, ...) {
  gibibytes <- function(bytes) sprintf("%.1f GiB", bytes / 2^30)
  capability <- ifelse(
    nzchar(x$devices$capability), paste0(", compute capability ", x$devices$capability), ""
  )
  in_use <- ifelse(nrow(x$devices) > 1L & seq_along(capability) == x$device, " (in use)", "")
  writeLines(c(
    paste0("cuarray back end: ", x$backend, " (", x$reason, ")"),
    paste0("device: ", x$devices$name, capability, ", ", gibibytes(x$devices$memory), in_use),
    paste0("memory limit: ", gibibytes(x$memory_limit)), paste0("host threads: ", x$threads),
    if (x$emulation) "products of doubles: emulated on the tensor cores", x$advice
  ))
  invisible(x)
}

# A positive number from the environment, or 0 if the variable is not set.
number_setting <- function(name, most) {
  text <- Sys.getenv(name)
  if (!nzchar(text)) {
    return(0)
  }
  value <- suppressWarnings(as.numeric(text))
  if (is.na(value) || value < 1) {
    stop_cuarray("argument", name, " must be a positive number, not \"", text, "\"")
  }
  floor(min(value, most))
}

text_setting <- function(name, default) if (nzchar(Sys.getenv(name))) Sys.getenv(name) else default

choice_setting <- function(name, choices) {
  text <- text_setting(name, "auto")
  if (!text %in% c("auto", choices)) {
    stop_cuarray(
      "argument", name, " must be auto, ", paste(choices, collapse = " or "), ", not \"", text, "\""
    )
  }
  text
}

# OpenMP hangs in a child whose parent had used it. The engine sees only the forks that come after
# it was loaded. 0 leaves the number to it.
host_threads <- function() {
  forked <- isNamespaceLoaded("parallel") && utils::getFromNamespace("isChild", "parallel")()
  wanted <- number_setting("CUARRAY_THREADS", if (is_under_check()) 2 else 1024)
  if (wanted > 0) wanted else if (forked) 1 else if (is_under_check()) 2 else 0
}

# R CMD check allows a package two threads, and no files outside the temporary directory.
is_under_check <- function() nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))

# Called by the engine when it is first used. `device` counts from 0, and `sharing` processes
# divide the host's cores.
start_backend <- function(device = 0L, sharing = 1L) {
  wanted <- choice_setting("CUARRAY_BACKEND", c("cuda", "cpu"))
  state$cache_dir <- path.expand(text_setting(
    "CUARRAY_CACHE_DIR",
    if (is_under_check()) file.path(tempdir(), "kernels") else tools::R_user_dir("cuarray", "cache")
  ))
  built <- file.path(dirname(C_start$dll[["path"]]), c("cuarray-compiler", "prebuilt"))
  .Call(
    C_configure, host_threads(), sharing, number_setting("CUARRAY_MEMORY_LIMIT", 2^62),
    c(system.file("kernels", package = "cuarray"), state$cache_dir, built),
    is.na(Im(as.complex(NA_integer_)))
  )
  .Call(C_set_compiling, choice_setting("CUARRAY_COMPILE", c("always", "never")))
  .Call(C_set_emulation, choice_setting("CUARRAY_EMULATE", c("always", "never")))
  choose_backend(wanted, device)
  addTaskCallback(release_idle_memory, name = "cuarray memory")
}

choose_backend <- function(wanted, device) {
  if (wanted != "auto") {
    state$reason <- paste("CUARRAY_BACKEND is", wanted)
    return(.Call(C_start, wanted, if (wanted == "cuda") device else 0L))
  }
  state$reason <- "a GPU was found"
  tryCatch(.Call(C_start, "cuda", device), cuarray_error = function(error) {
    state$reason <- conditionMessage(error)
    .Call(C_start, "cpu", 0L)
    message("cuarray is using its CPU back end: ", state$reason)
  })
}

# Called by the engine when arrays hold more memory than R can know.
collect_garbage <- function(full) gc(verbose = FALSE, full = full)

# Called by the engine during long work. What it meets is raised once that work has stopped.
catch_interrupt <- function() {
  state$interrupt <- tryCatch(.Call(C_check_interrupt), interrupt = identity, error = identity)
  !is.null(state$interrupt)
}

raise_time_limit <- function() {
  if (inherits(state$interrupt, "error")) {
    stop(conditionMessage(state$interrupt), call. = FALSE)
  }
}

# Times cuarray and base R, and checks one against the other.
# Usage: Rscript bench/time-r.R OUT.tsv [PREFIX...]
library(cuarray)

arguments <- commandArgs(trailingOnly = TRUE)
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "timing.R"))
source(file.path(here, "workloads.R"))
source(file.path(here, "workloads-loops.R"))
source(file.path(here, "workloads-functions.R"))
source(file.path(here, "workloads-statistics.R"))
source(file.path(here, "workloads-batches.R"))
source(file.path(here, "workloads-buffers.R"))
source(file.path(here, "workloads-kernels.R"))
source(file.path(here, "workloads-blocks.R"))
source(file.path(here, "workloads-sparse.R"))

# A function of no arguments that calls f on the named values, with nothing else to time.
call_on <- function(f, values) {
  as.function(list(as.call(c(f, lapply(names(values), as.name)))), envir = list2env(values))
}

# The largest difference, relative to the largest expected value.
relative_error <- function(actual, expected) {
  stopifnot(identical(attributes(actual), attributes(expected)))
  max(abs(unlist(actual) - unlist(expected))) / max(abs(unlist(expected)))
}

measure <- function(name, workload, inputs) {
  plain <- inputs[names(formals(workload$run))]
  upload <- function(x) {
    moved <- if (is.list(x)) gpu_batch(x) else as_gpu(x)
    if (inherits(x, "dist")) gpu_eval(as.dist(moved)) else moved
  }
  moves <- !isTRUE(workload$on_host) & !names(plain) %in% workload$on_host
  data <- replace(plain, moves, lapply(plain[moves], upload))
  run <- call_on(workload$run, data)
  first <- timed(run)
  if (isTRUE(workload$planned)) {
    replicate(3, warm_up(run))
  }
  ms <- median_ms(run)
  base <- if (!is.null(workload$reference)) {
    list(result = call_on(workload$reference, plain)(), ms = NA)
  } else if (isFALSE(workload$plain)) {
    list(ms = NA)
  } else {
    forms <- c(if (is.null(workload$plain)) workload$run else workload$plain)
    each <- lapply(forms, function(form) timed(call_on(form, plain)))
    list(result = each[[1L]]$result, ms = min(vapply(each, `[[`, 0, "ms")))
  }
  error <- if (is.null(workload$error)) {
    actual <- if (is.null(workload$part)) first$result else workload$part(first$result)
    relative_error(as_host(actual), base$result)
  } else {
    call_on(workload$error, c(list(result = first$result), data))()
  }
  steps <- if (is.null(workload$steps)) 1 else workload$steps
  row <- data.frame(
    workload = name, first_ms = first$ms, cuarray = ms / steps, base_r = base$ms / steps,
    error = if (is.nan(error)) Inf else error
  )
  message(sprintf("%-22s %10.4g ms, error %.1g", name, row$cuarray, row$error))
  row
}

wanted <- function(name) length(arguments) == 1L || any(startsWith(name, arguments[-1L]))

set.seed(1)
print(gpu_info())
rows <- list()
groups <- c(
  array_groups, loop_groups, function_groups, statistics_groups, batch_groups, sparse_groups,
  buffer_groups, kernel_groups, blocks_groups
)
for (group in groups) {
  names <- Filter(wanted, names(group$workloads))
  inputs <- if (length(names) > 0L) group$inputs()
  for (name in names) {
    rows[[name]] <- measure(name, group$workloads[[name]], inputs)
    gpu_trim()
  }
}
write.table(do.call(rbind, rows), arguments[[1L]], sep = "\t", quote = FALSE, row.names = FALSE)

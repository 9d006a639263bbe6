# Times other packages' functions under with_gpu() and in base R, and checks one against the other.
# A job whose package is not installed is left out.
# Usage: Rscript bench/packages.R [--plain] [PREFIX...]
#
# --plain times base R alone, which is how to time it with NVBLAS preloaded. The script runs itself
# with --cold FILE, for a job's first call in a new process with an empty cache.
library(cuarray)

arguments <- commandArgs(trailingOnly = TRUE)
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "timing.R"))
source(file.path(here, "workloads-packages.R"))
prefixes <- c(setdiff(arguments, "--plain"), if (all(arguments == "--plain")) "")

timed_job <- function(code, data) {
  gc()
  set.seed(2)
  start <- Sys.time()
  value <- eval(code, data, globalenv())
  list(value = value, seconds = as.double(Sys.time() - start, units = "secs"))
}

if (identical(arguments[1L], "--cold")) {
  job <- readRDS(arguments[[2L]])
  loadNamespace(job$package)
  cat(timed_job(job$code, job$data)$seconds)
  quit()
}

cold_seconds <- function(job) {
  paths <- tempfile(c("job", "cache"))
  on.exit(unlink(paths, recursive = TRUE))
  file <- file(paths[[1L]], "wb")
  serialize(job, file, xdr = FALSE)
  close(file)
  command <- shQuote(c(file.path(here, "packages.R"), "--cold", paths[[1L]]))
  as.double(system2(
    file.path(R.home("bin"), "Rscript"), command, stdout = TRUE,
    env = paste0("CUARRAY_CACHE_DIR=", shQuote(paths[[2L]]))
  ))
}

measure <- function(job, package) {
  set.seed(1)
  data <- eval(job[[1L]])
  base <- timed_job(job[[2L]], data)
  if ("--plain" %in% arguments) {
    return(c(base = base$seconds))
  }
  code <- call("with_gpu", job[[2L]])
  cold <- cold_seconds(list(package = package, code = code, data = data))
  first <- timed_job(code, data)
  stopifnot(identical(attributes(first$value), attributes(base$value)))
  warm_up(function() eval(code, data, globalenv()))
  seconds <- median(replicate(3L, timed_job(code, data)$seconds))
  c(
    base = base$seconds, with_gpu = seconds, ratio = base$seconds / seconds, cold = cold,
    error = max(abs(first$value - base$value)) / max(abs(base$value))
  )
}

rows <- NULL
for (name in names(package_jobs)) {
  package <- sub("_.*", "", name)
  if (any(startsWith(name, prefixes)) && requireNamespace(package, quietly = TRUE)) {
    row <- measure(package_jobs[[name]], package)
    writeLines(paste("|", name, "|", paste(signif(row, 3L), collapse = " | "), "|"))
    rows <- cbind(rows, row)
  }
}
writeLines(
  paste("Geometric means:", toString(paste(rownames(rows), signif(exp(rowMeans(log(rows))), 3L))))
)
stopifnot("a result differs from base R's" = all(rows[rownames(rows) == "error", ] < 1e-6))

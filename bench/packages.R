# Times other packages' functions under with_gpu() and in base R, and checks one against the other.
# A job whose package is not installed is left out.
# Usage: Rscript bench/packages.R [--plain] [PREFIX...]
#
# --plain times base R alone, which is how to time it with NVBLAS preloaded.
library(cuarray)

arguments <- commandArgs(trailingOnly = TRUE)
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "workloads-packages.R"))
prefixes <- c(setdiff(arguments, "--plain"), if (all(arguments == "--plain")) "")

timed <- function(code, data) {
  gc()
  set.seed(2)
  start <- Sys.time()
  value <- eval(code, data, globalenv())
  list(value = value, seconds = as.double(Sys.time() - start, units = "secs"))
}

measure <- function(job) {
  set.seed(1)
  data <- eval(job[[1L]])
  base <- timed(job[[2L]], data)
  if ("--plain" %in% arguments) {
    return(c(base = base$seconds))
  }
  code <- call("with_gpu", job[[2L]])
  first <- timed(code, data)
  stopifnot(identical(attributes(first$value), attributes(base$value)))
  seconds <- median(replicate(3L, timed(code, data)$seconds))
  c(
    base = base$seconds, with_gpu = seconds, ratio = base$seconds / seconds, first = first$seconds,
    error = max(abs(first$value - base$value)) / max(abs(base$value))
  )
}

rows <- NULL
for (name in names(package_jobs)) {
  if (any(startsWith(name, prefixes)) && requireNamespace(sub("_.*", "", name), quietly = TRUE)) {
    row <- measure(package_jobs[[name]])
    writeLines(paste("|", name, "|", paste(signif(row, 3L), collapse = " | "), "|"))
    rows <- cbind(rows, row)
  }
}
writeLines(
  paste("Geometric means:", toString(paste(rownames(rows), signif(exp(rowMeans(log(rows))), 3L))))
)
stopifnot("a result differs from base R's" = all(rows[rownames(rows) == "error", ] < 1e-6))

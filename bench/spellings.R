# Times the benchmark's programs in other ordinary spellings, and checks each against the first.
# Usage: Rscript bench/spellings.R [PREFIX...]
#
# CUARRAY_BENCH_SHARE scales the number of elements.
library(cuarray)

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "timing.R"))
source(file.path(here, "workloads-spellings.R"))
prefixes <- commandArgs(trailingOnly = TRUE)

measure <- function(name, program) {
  set.seed(1)
  data <- list2env(gpu_eval(eval(program[[1L]])))
  expected <- NULL
  ms <- vapply(program[-1L], FUN.VALUE = 0, function(code) {
    run <- as.function(list(code), data)
    result <- c(as_gpu(timed(run)$result))
    expected <<- if (is.null(expected)) result else expected
    stopifnot(max(abs(result - expected)) <= 1e-9 * max(abs(expected)))
    median_ms(run)
  })
  writeLines(sprintf("| %s | %s | %.3g | %.2f |", name, names(ms), ms, ms / min(ms)))
}

for (name in names(programs)) {
  if (length(prefixes) == 0L || any(startsWith(name, prefixes))) {
    measure(name, programs[[name]])
    gpu_trim()
  }
}

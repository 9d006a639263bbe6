# Runs the test files against the installed package, several at a time, and prints the counts.
# Usage: Rscript tools/run-tests.R [PATTERN]
#
# CUARRAY_TEST_JOBS sets how many processes run. They share one kernel cache.
pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1L]]
files <- list.files("tests/testthat", "^test-", full.names = TRUE)
files <- grep(pattern, files, value = TRUE, perl = TRUE)
jobs <- as.integer(Sys.getenv("CUARRAY_TEST_JOBS", parallel::detectCores()))
Sys.setenv(
  NOT_CRAN = "true", CUARRAY_CACHE_DIR = Sys.getenv("CUARRAY_CACHE_DIR", tempfile("kernels"))
)

# Each child would load these again. Not cuarray, which uses one thread in a fork of its loader.
invisible(lapply(c("Rcpp", "testthat", "waldo", "withr"), loadNamespace))

# Runs in a forked child. The parent never starts a back end, so each child starts its own.
run_file <- function(file) {
  library(cuarray)
  started <- Sys.time()
  tests <- testthat::test_file(
    file, reporter = "silent", package = "cuarray", load_package = "installed"
  )
  results <- unlist(lapply(tests, `[[`, "results"), recursive = FALSE)
  kinds <- sub("expectation_", "", vapply(results, function(result) class(result)[[1L]], ""))
  notes <- vapply(
    results[kinds != "success"],
    function(result) {
      paste0("  ", class(result)[[1L]], " in \"", result$test, "\": ", conditionMessage(result))
    },
    ""
  )
  seconds <- as.double(Sys.time() - started, units = "secs")
  writeLines(c(
    sprintf(
      "%-32s %5d checks %5.0f s on %s", basename(file), length(kinds), seconds, gpu_info()$backend
    ),
    strtrim(head(notes, 8L), 1000L)
  ))
  kinds
}

# The largest arrays need the card to themselves.
alone <- basename(files) == "test-engine-large.R"
outcomes <- c(
  parallel::mclapply(files[!alone], run_file, mc.cores = max(jobs, 2L), mc.preschedule = FALSE),
  lapply(files[alone], function(file) try(run_file(file)))
)
files <- c(files[!alone], files[alone])
crashed <- vapply(outcomes, function(kinds) is.null(kinds) || inherits(kinds, "try-error"), NA)
for (k in which(crashed)) {
  cat(basename(files[[k]]), "did not finish:", outcomes[[k]], "\n")
}
kinds <- unlist(outcomes[!crashed])
failed <- sum(crashed) + sum(!kinds %in% c("success", "skip"))
cat(sprintf(
  "%d passed, %d failed, %d skipped\n", sum(kinds == "success"), failed, sum(kinds == "skip")
))
quit(status = as.integer(failed > 0L || length(kinds) == 0L))

# Times crossprod() and lm.fit() on a matrix of ten times the memory limit, and on ten times that.
# Usage: Rscript bench/blocks-growth.R [ROWS]
rows <- as.double(c(commandArgs(trailingOnly = TRUE), 1e6)[[1L]])
columns <- 50
limit <- rows * columns * 8 / 10
Sys.setenv(CUARRAY_MEMORY_LIMIT = limit, CUARRAY_COMPILE = "always")
library(cuarray)

seconds <- function(code) system.time(code, gcFirst = FALSE)[["elapsed"]]

measure <- function(rows) {
  x <- rep_len(rnorm(99991), rows * columns)
  dim(x) <- c(rows, columns)
  y <- x[, 1L] + 2 * x[, 2L]
  blocks <- gpu_blocks(x)
  data.frame(
    rows = rows, crossprod = seconds(as_host(crossprod(blocks))),
    lm.fit = seconds(fitted <- as_host(lm.fit(blocks, y)$coefficients)),
    error = max(abs(fitted - c(1, 2, numeric(columns - 2)))),
    peak_over_limit = gpu_stats()$bytes_peak / limit
  )
}

# The first run compiles the kernels.
results <- lapply(c(rows, rows, 10 * rows), measure)[-1L]
print(do.call(rbind, results), digits = 3L, row.names = FALSE)

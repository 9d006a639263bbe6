# Runs two jobs in base R and on the device, and compares the results and the times.
library(cuarray)

network <- function(x) {
  a <- abs(cor(x))^6
  diag(a) <- 0
  k <- colSums(a)
  (crossprod(a) + a) / (outer(k, k, pmin) + 1 - a)
}

file <- commandArgs(trailingOnly = TRUE)
# R ships no expression data. The daily closing prices of four stock indices have the same form:
# here each run of 40 days' returns of one index stands for a gene.
x <- if (length(file) > 0L) {
  readRDS(file[[1L]])
} else {
  returns <- diff(log(datasets::EuStockMarkets))
  windows <- lapply(colnames(returns), function(index) {
    runs <- t(embed(as.vector(returns[, index]), 40L))[, seq(1L, 1800L, by = 3L)]
    `colnames<-`(runs, paste0(index, seq_len(ncol(runs))))
  })
  do.call(cbind, windows)
}

seconds <- function(code) system.time(code)[["elapsed"]]
print(suppressMessages(gpu_info()))

set.seed(1)
cases <- matrix(rnorm(2e4 * 300), ncol = 300)
cat("\nwith_gpu(princomp(x)) of 20000 x 300\n")
first <- seconds(with_gpu(princomp(cases)))
again <- seconds(fit <- with_gpu(princomp(cases)))
base <- seconds(base_fit <- princomp(cases))
fit_agrees <- isTRUE(all.equal(fit, base_fit))
cat(sprintf("agrees with base R: %s\nbase R:  %.3f s\n", fit_agrees, base))
cat(sprintf("cuarray: %.3f s with transfers (first call %.3f s)\n", again, first))

cat("\nThe network of as_gpu(x) of", paste(dim(x), collapse = " x "), "\n")
first <- seconds(as_host(network(as_gpu(x))))
downloads <- gpu_stats()$downloads
again <- seconds(result <- as_host(network(as_gpu(x))))
downloads <- gpu_stats()$downloads - downloads
base <- seconds(expected <- network(x))

same_form <- identical(attributes(result), attributes(expected)) &&
  identical(is.na(result), is.na(expected))
difference <- max(abs(result - expected), 0, na.rm = TRUE)
agrees <- same_form && difference < 1e-10
cat(sprintf("agrees with base R: %s (largest difference %.1e)\n", agrees, difference))
cat(sprintf("base R:  %.3f s\n", base))
cat(sprintf(
  "cuarray: %.3f s with transfers (%d download; first call %.3f s)\n", again, downloads, first
))
quit(status = as.integer(!agrees || !fit_agrees))

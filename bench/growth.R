# Times one operation of each family on some rows and on ten times as many, and prints how its time
# and the memory that it takes have grown. Each should be near 10.
# Usage: Rscript bench/growth.R [ROWS]
Sys.setenv(CUARRAY_COMPILE = "always")
library(cuarray)
rows <- as.double(c(commandArgs(trailingOnly = TRUE), 1e7)[[1L]])

inputs <- function(rows) {
  x <- gpu_rnorm(rows)
  tall <- gpu_array(gpu_rnorm(rows * 10), c(rows, 10))
  places <- gpu_seq(1L, rows)
  gpu_eval(list(
    x = x, tall = tall, y = gpu_rnorm(rows), host = as_host(x), shuffled = order(x),
    group = (places - 1L) %/% 50L, slices = gpu_array(gpu_rnorm(rows * 4), c(4, 4, rows / 4)),
    sparse = gpu_sparse(i = c(places, places), j = c(places, rev(places)), x = c(x * 0 + 4, x / 9)),
    kernel = gpu_kernel(function(x) if (x > 0) log1p(x) else x^2)
  ))
}

operations <- alist(
  as_gpu(host), as_host(x + 1), sum(exp(x) * y), x[x > 0], x[shuffled], cumsum(x), sort(x),
  median(x), rank(x), unique(group), rowsum(x, group), pnorm(x), gpu_rnorm(length(x)), fft(x),
  colSums(tall), cor(tall), lm.fit(tall, y), svd(tall), batch_solve(slices),
  batch_lm(tall, y, group), sparse %*% x, sparse %*% sparse, kernel(x),
  MatrixGenerics::rowVars(tall), MatrixGenerics::rowMedians(tall), MatrixGenerics::rowRanks(tall),
  p.adjust(pnorm(x), "BH"), hclust(dist(x[seq_len(4 * sqrt(length(x)))]), "average"),
  crossprod(gpu_blocks(matrix(host, ncol = 10)))
)

# The first run compiles the kernels. Later ones find its memory free, so the pool need not grow.
measure <- function(operation, data) {
  run <- function() {
    gc()
    before <- gpu_stats()$bytes_allocated
    start <- Sys.time()
    gpu_eval(eval(operation, data))
    ms <- 1000 * as.double(Sys.time() - start, units = "secs")
    c(ms = ms, MB = (gpu_stats()$bytes_allocated - before) / 1e6)
  }
  run()
  on.exit(gpu_trim())
  apply(replicate(3L, run()), 1L, median)
}

set.seed(1)
sizes <- lapply(c(rows, 10 * rows), function(rows) t(sapply(operations, measure, inputs(rows))))
growth <- sizes[[2L]] / sizes[[1L]]
results <- data.frame(
  operation = vapply(operations, deparse1, ""), sizes[[1L]], time_growth = growth[, "ms"],
  memory_growth = growth[, "MB"]
)
options(width = 100L)
print(gpu_info())
print(format(results, digits = 2L, scientific = FALSE), row.names = FALSE, right = FALSE)

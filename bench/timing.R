# How the benchmarks time a function of no arguments.

timed <- function(run) {
  start <- Sys.time()
  result <- gpu_eval(run())
  list(result = result, ms = 1000 * as.double(Sys.time() - start, units = "secs"))
}

# cuarray compiles the kernels that are used enough, beside R. A warm time is one after that.
warm_up <- function(run) {
  started <- Sys.time()
  for (call in 1:40) {
    gpu_eval(run())
    if (Sys.time() > started + 0.2) {
      break
    }
  }
  .Call(cuarray:::C_finish_compiling)
}

# Slow workloads are repeated less, by the same rule as the peers'.
median_ms <- function(run) {
  warm_up(run)
  first <- timed(run)$ms
  more <- if (first > 1500) {
    0L
  } else if (first > 100) {
    2L
  } else {
    10L
  }
  median(c(first, vapply(seq_len(more), function(k) timed(run)$ms, 0)))
}

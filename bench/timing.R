# How the benchmarks time a function of no arguments.

timed <- function(run) {
  start <- Sys.time()
  result <- gpu_eval(run())
  list(result = result, ms = 1000 * as.double(Sys.time() - start, units = "secs"))
}

# cuarray compiles the kernels that are used enough, beside R, and a warm time is one after that.
# The card slows down while it waits for them, so it is kept busy once more.
warm_up <- function(run) {
  exercise <- function(seconds) {
    started <- Sys.time()
    for (call in 1:40) {
      if (Sys.time() < started + seconds) {
        gpu_eval(run())
      }
    }
  }
  exercise(0.2)
  .Call(cuarray:::C_finish_compiling)
  exercise(0.02)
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

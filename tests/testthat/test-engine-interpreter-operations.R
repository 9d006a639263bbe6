# One kernel for several results of one length.
side_by_side <- function(results) {
  count <- length(results[[1L]])
  owner <- gpu_eval(rep(gpu_seq(1, length(results)), each = count))
  merged <- results[[1L]]
  for (k in seq_along(results)[-1L]) {
    merged <- cuarray:::where(owner == k, results[[k]], merged)
  }
  merged
}

test_that("every operation gives the same bits either way", {
  skip_if_not(on_cuda(), "the CPU back end has one way")
  operations <- names(.Call(cuarray:::C_operations))
  for (type in c("integer", "float", "double", "cfloat", "complex")) {
    values <- switch(
      type,
      integer = c(0:3, -7L, NA, .Machine$integer.max),
      float = ,
      double = c(awkward, rnorm(30)),
      outer(awkward[-(8:11)], awkward[-(8:11)], function(a, b) complex(real = a, imaginary = b))
    )
    pairs <- lapply(expand.grid(c(values), c(values)), as_gpu, type)
    results <- function(names) {
      found <- lapply(names, function(name) {
        tryCatch(
          .Call(cuarray:::C_map_many, name, pairs, length(pairs[[1L]]), NULL),
          cuarray_argument_error = function(error) pairs[[1L]]
        )
      })
      side_by_side(found)
    }
    for (group in split(operations, seq_along(operations) %/% 14L)) {
      expect_same_bits(results(group), paste(type, toString(group)))
    }
  }
})

batch_types <- c("double", "float", "complex", "cfloat")

# Orders on both sides of each change of kernel: of lanes, to the libraries, and of teams.
batch_orders <- function(type) {
  if (type == "double") c(1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 65) else c(3, 8, 32, 33)
}

batch_tolerance <- function(type) if (type %in% c("float", "cfloat")) 2e-4 else 1e-11

adjoint <- function(m) Conj(t(m))

# A random matrix whose values the type holds exactly.
random_slice <- function(rows, columns, type) {
  kind <- if (type %in% c("complex", "cfloat")) "complex" else "double"
  matrix(round(256 * random_values(rows * columns, kind)) / 256, rows, columns)
}

# It needs pivoting, and is well conditioned.
regular_slice <- function(order, type) {
  (random_slice(order, order, type) + diag(4 * ceiling(sqrt(order)), order))[
    sample.int(order),
    ,
    drop = FALSE
  ]
}

hermitian_slice <- function(order, type, shift = 0) {
  m <- random_slice(order, order, type)
  m + adjoint(m) + diag(shift, order)
}

definite_slice <- function(order, type) hermitian_slice(order, type, 8 * ceiling(sqrt(order)) + 4)

as_slices <- function(x) {
  x <- as_host(x)
  if (is.list(x)) {
    return(x)
  }
  extents <- c(dim(x)[-length(dim(x))], 1L)
  size <- prod(extents)
  lapply(seq_len(rev(dim(x))[[1L]]), function(k) {
    matrix(x[(k - 1) * size + seq_len(size)], extents[[1L]], extents[[2L]])
  })
}

# Matrices of one size become an array, and others a gpuBatch.
as_batch <- function(slices, type) {
  if (length(unique(lapply(slices, dim))) > 1L) {
    return(gpu_batch(slices, type))
  }
  as_gpu(array(unlist(slices), c(dim(slices[[1L]]), length(slices))), type)
}

# Each slice is compared with the size of its largest element.
expect_slices <- function(actual, expected, type, label = "") {
  actual <- as_slices(actual)
  errors <- unlist(Map(
    function(a, e) {
      if (identical(dim(a), dim(as.matrix(e)))) max(Mod(a - e), 0) / max(Mod(e), 1e-300) else Inf
    },
    actual,
    expected
  ))
  testthat::expect(
    length(actual) == length(expected) && isTRUE(all(errors <= batch_tolerance(type))),
    paste(
      label, type, "slices of", toString(dim(actual[[1L]])), "have errors",
      toString(signif(errors, 2L), 200L)
    )
  )
}

# Calls `check(orders, type)` for each type: with each order repeated, and then with mixed orders.
for_batches <- function(check, types = batch_types) {
  for (type in types) {
    for (order in batch_orders(type)) {
      check(rep(order, if (order <= 8) 37L else 3L), type)
    }
    check(c(2, 33, 1, 7, 4, 16, 32, 3, 12, 40, 5, 20), type)
  }
}

# Runs a batch function on lists of matrices, and checks that it downloads nothing.
on_batches <- function(f, type, operands, ...) {
  batches <- lapply(operands, as_batch, type)
  testthat::expect_identical(counted("downloads", result <- do.call(f, c(batches, list(...)))), 0)
  result
}

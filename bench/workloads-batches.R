# The workloads of batches, in the form that workloads.R describes. A list goes up as a gpuBatch.

normal_slices <- function(rows, columns, count) {
  `dim<-`(as_host(gpu_rnorm(rows * columns * count)), c(rows, columns, count))
}

definite_slices <- function(order, count) {
  as_host(batch_tcrossprod(normal_slices(order, order, count)) + c(diag(order, order)))
}

# A workload whose result is checked against base R's on 200 slices.
sliced <- function(run, one, part = identity) {
  picks <- function(x) round(seq(1, dim(x)[[3L]], length.out = 200))
  reference <- function() {
    inputs <- mget(names(formals(run)))
    on_slice <- function(k) c(do.call(one, lapply(unname(inputs), function(x) x[, , k])))
    c(sapply(picks(inputs[[1L]]), on_slice))
  }
  formals(reference) <- formals(run)
  list(run = run, reference = reference, part = function(result) {
    result <- part(result)
    c(result[, , picks(result)])
  })
}

batch_group <- function(order, count) {
  workloads <- list(
    matmul = sliced(function(a, b) batch_matmul(a, b), `%*%`),
    chol = sliced(function(s) batch_chol(s), chol),
    solve = sliced(function(a, v) batch_solve(a, v), solve),
    inverse = sliced(function(a) batch_solve(a), solve),
    eigen_1e4 = sliced(
      function(few) batch_eigen(few), function(m) eigen(m, symmetric = TRUE)$values,
      function(result) `dim<-`(result$values, c(order, 1, 1e4))
    )
  )
  inputs <- function() {
    s <- definite_slices(order, count)
    list(
      a = normal_slices(order, order, count), b = normal_slices(order, order, count),
      v = normal_slices(order, 1, count), s = s, few = s[, , 1:1e4]
    )
  }
  names(workloads) <- paste0("batch_", names(workloads), "_n", order)
  list(inputs = inputs, workloads = workloads)
}

fit_each_group <- function(x, y, group) {
  fits <- lapply(split(seq_along(y), group), function(rows) {
    .lm.fit(x[rows, ], y[rows])$coefficients
  })
  do.call(rbind, unname(fits))
}

batch_groups <- c(
  Map(batch_group, c(4, 8, 16, 32), c(1e6, 1e6, 1e5, 1e5)),
  list(list(
    inputs = function() {
      s <- definite_slices(32, 1e5)
      orders <- sample(2:32, 1e5, replace = TRUE)
      list(
        mixed = lapply(seq_along(orders), function(k) {
          s[seq_len(orders[[k]]), seq_len(orders[[k]]), k]
        })
      )
    },
    workloads = list(
      batch_chol_mixed = list(run = function(mixed) batch_chol(mixed), plain = function(mixed) {
        lapply(mixed, chol)
      })
    )
  )),
  list(list(
    inputs = function() {
      group <- sample(rep(1:1e5, sample(10:90, 1e5, replace = TRUE)))
      list(x = cbind(1, normal_matrix(length(group), 4)), y = normals(length(group)), group = group)
    },
    workloads = list(
      batch_lm_1e5 = list(
        run = function(x, y, group) batch_lm(x, y, group), plain = fit_each_group,
        part = function(result) unname(result$coefficients)
      )
    )
  ))
)

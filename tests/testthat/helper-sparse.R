# Sparse matrices are compared with the Matrix package.

random_sparse <- function(rows, columns, density = 0.3, named = FALSE) {
  values <- round(stats::rnorm(rows * columns), 2) * (stats::runif(rows * columns) < density)
  labels <- if (named) list(paste0("r", seq_len(rows)), paste0("c", seq_len(columns)))
  general(Matrix::Matrix(values, rows, columns, dimnames = labels, sparse = TRUE))
}

general <- function(x) as(as(as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")

# The five-point Laplacian, which is positive definite and has many double eigenvalues.
grid_matrix <- function(side) {
  line <- Matrix::bandSparse(side, k = -1:1, diagonals = lapply(c(-1, 2, -1), rep, side))
  unit <- Matrix::Diagonal(side)
  general(Matrix::kronecker(line, unit) + Matrix::kronecker(unit, line))
}

# What must agree: the values and labels, and whether they are stored sparsely.
sparse_facts <- function(x) {
  if (!isS4(x)) {
    return(list(sparse = FALSE, values = without_empty_labels(x)))
  }
  stopifnot(validObject(x, test = TRUE))
  list(sparse = is(x, "sparseMatrix"), values = without_empty_labels(as(x, "matrix")))
}

without_empty_labels <- function(x) {
  if (is.matrix(x) && all(lengths(dimnames(x)) == 0L)) unname(x) else x
}

# Each expression gives Matrix's result on the device, with no download. Sparse matrices go up by
# columns and, if `both_forms`, also by rows.
expect_like_matrix <- function(
  code,
  data,
  moved = names(data),
  tolerance = 1e-13,
  both_forms = TRUE
) {
  by_rows <- function(x) if (is(x, "sparseMatrix")) t(as_gpu(Matrix::t(x))) else as_gpu(x)
  for (upload in c(as_gpu, if (both_forms) by_rows)) {
    for (each in code) {
      device_data <- data
      device_data[moved] <- lapply(data[moved], upload)
      expected <- sparse_facts(suppressMessages(eval(each, data, asNamespace("Matrix"))))
      downloads <- counted("downloads", actual <- eval(each, device_data, globalenv()))
      problem <- if (downloads > 0) {
        "it downloaded"
      } else {
        difference(sparse_facts(as_host(actual)), expected, tolerance, TRUE, TRUE)
      }
      testthat::expect(is.null(problem), paste0("`", deparse1(each), "`: ", problem))
    }
  }
}

with_sparse_limits <- function(limits, code) {
  home <- cuarray:::sparse_limits
  withr::defer(list2env(old, home))
  old <- as.list(home)
  list2env(limits, home)
  code
}

# The largest error, relative to the largest expected value.
solution_error <- function(fit, expected) {
  max(abs(as_host(fit$x) - as.vector(expected))) / max(abs(as.vector(expected)))
}

square_solvers <- list(cg = gpu_cg, minres = gpu_minres, bicgstab = gpu_bicgstab, gmres = gpu_gmres)
least_squares_solvers <- list(lsqr = gpu_lsqr, lsmr = gpu_lsmr)

market_matrix <- function(name) Matrix::readMM(reference_file("data", "mtx", paste0(name, ".mtx")))

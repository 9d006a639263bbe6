# The matrices, vectors and preconditioners that iterative methods take.

# A vector on the device, with the length given if that is known.
solver_vector <- function(x, name, count = NULL) {
  x <- dense_matrix_data(x, name)
  if (NCOL(x) != 1L || length(x) != (count %or% length(x))) {
    stop_cuarray(
      "shape", "'", name, "' must be one vector", if (!is.null(count)) paste(" of length", count),
      ", not of ", describe_shape(x)
    )
  }
  reshaped(x)
}

# The norm of values that must be finite.
finite_norm <- function(values, name) {
  size <- euclidean_norm(values)
  if (!is.finite(size)) {
    stop_cuarray("argument", "NA/NaN/Inf in '", name, "', or its norm overflows")
  }
  size
}

solver_matrix <- function(A) {
  A <- sparse_or_dense(A, "A")
  if (length(dim(A)) != 2L) {
    stop_cuarray("shape", "'A' must be a matrix, not of ", describe_shape(A))
  }
  if (is_sparse(A)) A else as_gpu(A)
}

# A matrix as `forward` and `adjoint`, each a layout, a dense matrix that `adjoint` reads
# transposed, or a function.
matrix_maps <- function(A, type, with_adjoint) {
  side <- function(x, by_column) {
    if (!is_sparse(x)) {
      return(gpu_eval(cast(if (by_column) conjugate(x) else x, type, list(dim = dim(x)))))
    }
    layout <- layout_by(x, by_column)
    with_values(layout, cast(if (by_column) conjugate(layout$values) else layout$values, type))
  }
  list(forward = side(A, FALSE), adjoint = if (with_adjoint) side(A, TRUE))
}

apply_map <- function(map, x, adjoint = FALSE) {
  if (is.function(map)) {
    map(x)
  } else if (is.list(map)) {
    .Call(C_layout_times_dense, map, x, 1, NULL)
  } else {
    .Call(C_product, map, c(dim(map), adjoint), x, c(length(x), 1, 0), NULL)
  }
}

# The user's function, held to giving a vector of one length and type.
checked_map <- function(f, name, count, type) {
  force(f)
  function(x) {
    result <- solver_vector(f(x), paste0(name, "(x)"), count)
    if (is.complex(result) && !is.complex(x)) {
      stop_cuarray("argument", "'", name, "' gave complex values, so 'b' must be complex")
    }
    cast(result, type)
  }
}

# Pseudo-random numbers that are the same in every run, and leave R's generator alone.
random_probe <- function(count, number, type) {
  key <- c(7919, 1, number %/% 65536, number %% 65536)
  cast(random_draws("runif", count, -sqrt(3), sqrt(3), key), type)
}

# What a solver needs of A. For a function, the norm is estimated from one product.
linear_system <- function(A, b, x0, least_squares) {
  if (!is.function(A)) {
    A <- solver_matrix(A)
    if (!least_squares && nrow(A) != ncol(A)) {
      stop_cuarray("shape", "'A' (", describe_shape(A), ") must be square: see gpu_lsqr()")
    }
    solver_vector(b, "b", nrow(A))
    type <- algebra_type(
      cast(FALSE, algebra_type(stored_values(A), b)), if (is.complex(x0)) x0 else FALSE
    )
    about <- list(
      matrix = A, type = type, columns = ncol(A), labels = dimnames(A)[[2L]],
      norm = finite_norm(stored_values(A), "A")
    )
    return(c(about, matrix_maps(A, type, least_squares)))
  }
  type <- algebra_type(b, if (is.complex(x0)) x0 else b)
  if (!least_squares) {
    return(list(type = type, columns = length(b), forward = checked_map(A, "A", length(b), type)))
  }
  if (length(formals(args(A))) < 2L) {
    stop_cuarray("argument", "for least squares, a function 'A' must take (x, transpose)")
  }
  columns <- length(solver_vector(A(cast(b, type), TRUE), "A(x)"))
  forward <- checked_map(function(x) A(x, FALSE), "A", length(b), type)
  list(
    type = type, columns = columns, forward = forward,
    adjoint = checked_map(function(x) A(x, TRUE), "A", columns, type),
    norm = finite_norm(forward(random_probe(columns, 0, type)), "A(x)")
  )
}

check_preconditioner <- function(given, system) {
  known <- c("none", "jacobi", "ic0", "ilu0")
  if (is.function(given)) {
    return(given)
  }
  kind <- if (is.character(given)) {
    gsub("[()]", "", tolower(given))
  } else if (is.null(given)) {
    "none"
  }
  if (!isTRUE(kind %in% known)) {
    stop_cuarray(
      "argument", "'preconditioner' must be a function or one of ", toString(dQuote(known, FALSE)),
      ", not ", describe_value(given)
    )
  }
  if (kind != "none" && is.null(system$matrix)) {
    stop_cuarray("argument", "the preconditioner \"", kind, "\" needs 'A' as a matrix")
  }
  kind
}

# What the engine takes: NULL, the inverse of a diagonal, the layout of two factors, or a function.
build_preconditioner <- function(kind, system, method, damp) {
  if (is.function(kind)) {
    return(checked_map(kind, "preconditioner", system$columns, system$type))
  }
  if (kind == "none") {
    return(NULL)
  }
  A <- system$matrix
  if (is.null(system$adjoint)) {
    diagonal <- cast(diag(A), system$type, NULL)
  } else {
    # Least squares are preconditioned by way of their normal equations.
    empty <- system$scales == least_scale
    added <- cast(empty + damp^2, system$type)
    diagonal <- cast(system$scales^2 + empty, system$type)
  }
  require_pivots(diagonal != 0, kind, "a zero on the diagonal")
  if (kind == "jacobi") {
    return(1 / if (method == "minres") abs(diagonal) else diagonal)
  }
  A <- sparse_of_type(as_sparse(A, "A"), system$type)
  if (!is.null(system$adjoint)) {
    A <- crossprod(conjugate_sparse(A), A) + sparse_identity(ncol(A), system$type) * added
  }
  if (kind == "ic0" || !is.null(system$adjoint)) incomplete_cholesky(A) else incomplete_lu(A)
}

require_pivots <- function(usable, kind, problem) {
  failed <- is.na(usable) | !usable
  if (any(failed)) {
    stop_cuarray(
      "numerical", "the preconditioner \"", kind, "\" has ", problem, ", in row ", which.max(failed)
    )
  }
}

incomplete_factors <- function(layout) {
  factors <- with_values(layout, .Call(C_factor_incompletely, layout))
  list(layout = factors, pivots = sparse_diagonal(new_sparse(factors, FALSE)))
}

incomplete_lu <- function(A) {
  factors <- incomplete_factors(layout_by(A, FALSE))
  require_pivots(is.finite(factors$pivots) & factors$pivots != 0, "ilu0", "a zero pivot")
  factors$layout
}

# IC(0) is ILU(0) of a Hermitian matrix, but for the scaling of the factors. It can fail on a
# positive definite matrix, and then a larger diagonal cures it (Manteuffel, 1980).
incomplete_cholesky <- function(A) {
  diagonal <- Re(sparse_diagonal(A))
  require_pivots(diagonal > 0, "ic0", "a diagonal element that is not positive")
  layout <- layout_by(
    sparse_band(A, -Inf, 0) + conjugate_sparse(t(sparse_band(A, -Inf, -1))), FALSE
  )
  on_diagonal <- zero_unless(layout$values, layout$indices == entry_lines(layout))
  for (shift in c(0, 4^(-5:5))) {
    factors <- incomplete_factors(with_values(layout, layout$values + shift * on_diagonal))
    usable <- Re(factors$pivots) > 100 * machine_epsilon(gpu_type(A)) * diagonal
    if (isTRUE(all(usable))) {
      break
    }
  }
  require_pivots(usable, "ic0", "a pivot that is not positive")
  factors$layout
}

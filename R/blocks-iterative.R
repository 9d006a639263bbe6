# gpu_svds() and gpu_lsqr() on blocks. If the tall QR's factor is no larger than a block, one pass
# finds it, and it stands in for the matrix. Otherwise each iteration is a pass that gives
# t(A) %*% A %*% v, so that no vector with a value for each row is kept or sent.

has_small_triangle <- function(A) 8 * (block_columns(A) + 1)^2 <= block_budget()

# Left vectors are found by dividing by the singular values. Below these parts of the largest,
# they would be mostly rounding error.
least_singular_ratios <- c(triangle = 1e-10, passes = 1e-6)

blocks_svds <- function(A, k, center, scale, tol, maxit, condensed = has_small_triangle(A)) {
  A <- as_column_matrix(A)
  scaled <- base::scale(A, center, scale)
  frame <- list(
    center = if (!isFALSE(center)) reshaped(attr(scaled, "scaled:center")),
    scale = reshaped(attr(scaled, "scaled:scale") %or% 1)
  )
  if (isTRUE(any(frame$scale == 0))) {
    stop_cuarray(
      "argument", "cannot rescale a constant/zero column to unit variance: column ",
      which.max(frame$scale == 0)
    )
  }
  # The factor's pass comes first, since it also finds the number of rows.
  triangle <- if (condensed) tall_skinny_qr(A = scaled)
  check_value_count(k, A)
  basis <- if (!condensed) leading_right_vectors(A, frame, k, tol, maxit)
  triangle <- triangle %or% tall_skinny_qr(A = map_blocks("standardised_product", A, basis, frame))
  parts <- svd(triangle, nu = 0L, nv = k)
  values <- parts$d[seq_len(k), drop = FALSE]
  found <- sum(values > least_singular_ratios[[2L - condensed]] * values[[1L]])
  if (found < k) {
    stop_cuarray(
      "numerical", "'k' is ", k, ", but only ", found,
      " singular values of 'A' stand above rounding"
    )
  }
  right <- if (condensed) parts$v else basis %*% parts$v
  left <- map_blocks(
    "standardised_product", A, gpu_eval(right / broadcast(values, dim(right), 2L)), frame
  )
  list(d = values, u = with_row_names(left, NULL), v = right)
}

leading_right_vectors <- function(A, frame, k, tol, maxit) {
  gram <- function(v) {
    product <- fold_blocks("gram_part", "+", A, as_column_matrix(v), frame)[[1L]]
    require_finite(product, "A")
    product
  }
  lanczos(list(gram), block_columns(A), "double", k, identity, tol, maxit, Inf)$bases[[1L]]
}

# A dense block is centred at once, which loses no digits if it lies far from the origin. For a
# sparse one, the `offset` is left to be taken from its products.
centred_block <- function(x, center) {
  if (is.null(center) || is_sparse(x)) {
    list(x = x, offset = center %or% 0)
  } else {
    list(x = eval_async(bare_matrix(x) - broadcast(center, dim(x), 2L)), offset = 0)
  }
}

centred_product <- function(block, v) {
  product <- bare_matrix(block$x %*% v)
  product - broadcast(colSums(v * block$offset), dim(product), 2L)
}

# scale(x) %*% v, with no dense copy of a sparse block.
standardised_product <- structure(keeps_sparse = TRUE, function(x, v, frame) {
  centred_product(centred_block(x, frame$center), v / frame$scale)
})

gram_part <- structure(keeps_sparse = TRUE, function(x, v, frame) {
  block <- centred_block(x, frame$center)
  product <- centred_product(block, v / frame$scale)
  list((reshaped(crossprod(block$x, product)) - block$offset * sum(product)) / frame$scale)
})

blocks_solution <- function(
  method,
  A,
  b,
  maxit,
  x0,
  preconditioner,
  progress,
  rule,
  condensed = has_small_triangle(A)
) {
  if (!method %in% c("lsqr", "lsmr")) {
    refuse_blocks(paste0("gpu_", method, "()"))
  }
  sides <- align_all_blocks(list(A = A, b = b))
  A <- as_column_matrix(sides$A)
  b <- sides$b
  require_real_blocks(A, b)
  if (is.null(b) || block_columns(b) != 1L) {
    stop_cuarray("shape", "'b' must be one vector of length ", block_rows(A))
  }
  if (!condensed) {
    return(solution_by_passes(method, A, b, maxit, x0, preconditioner, rule))
  }
  # Rotating the rows changes none of the method's steps.
  triangle <- tall_skinny_qr(A = A, b = b) %or% gpu_array(0, c(1L, block_columns(A) + 1L))
  small <- `colnames<-`(triangle[, -ncol(triangle), drop = FALSE], A@plan$like$names)
  solve_iteratively(
    method, small, triangle[, ncol(triangle)], maxit, x0, preconditioner, progress, rule
  )
}

# The residual at x and the image of a direction: their squared lengths, and their products with
# t(A).
descent_part <- structure(keeps_sparse = TRUE, function(A, b, x, direction) {
  images <- bare_matrix(A %*% cbind(x, direction, deparse.level = 0))
  both <- eval_async(cbind(reshaped(b) - images[, 1L], images[, 2L]))
  list(squares = colSums(both^2), products = bare_matrix(crossprod(A, both)))
})

# Conjugate gradients for least squares, whose iterates are LSQR's.
# Each pass also judges its starting point by the true residual.
solution_by_passes <- function(method, A, b, maxit, x0, preconditioner, rule) {
  if (method != "lsqr") {
    stop_cuarray(
      "argument", "blocks with ", block_columns(A),
      " columns are too wide for gpu_lsmr(): use gpu_lsqr()"
    )
  }
  columns <- block_columns(A)
  maxit <- iteration_limit(maxit, columns)
  norms <- sqrt(reduce_slices(A, "norm", "columns")$values^2 + rule$damp^2)
  size <- finite_norm(reduce_slices(b, "norm", "all")$values, "b")
  unit <- if (size > 0) 2^floor(log2(size)) else 1
  system <- list(
    type = "double", norm = finite_norm(norms, "A"), scales = pmax(norms, least_scale),
    size = size / unit, labels = A@plan$like$names
  )
  start <- gpu_array(0, columns)
  if (!is.null(x0)) {
    finite_norm(x0 <- solver_vector(x0, "x0", columns), "x0")
    start <- start + x0 * (size > 0) / unit
  }
  found <- descend_by_passes(
    A, b / unit, start, system, rule, maxit, passes_preconditioner(preconditioner, norms)
  )
  solution_of(method, found, system, unit)
}

passes_preconditioner <- function(given, norms) {
  kind <- check_preconditioner(given, list(matrix = TRUE))
  if (is.function(kind)) {
    return(checked_map(kind, "preconditioner", length(norms), "double"))
  }
  if (!kind %in% c("none", "jacobi")) {
    stop_cuarray(
      "argument", "blocks with ", length(norms), " columns are too wide for \"", kind, "\""
    )
  }
  if (kind == "none") identity else function(gradient) gradient / (norms^2 + (norms == 0))
}

descend_by_passes <- function(A, b, x, system, rule, maxit, precondition) {
  damping <- rule$damp^2
  gradient <- fold_blocks("descent_part", "+", A, b, x, x)$products[, 1L] - damping * x
  direction <- 0
  rho <- Inf
  history <- numeric()
  repeat {
    descent <- precondition(gradient)
    last <- rho
    rho <- sum(gradient * descent)
    direction <- gpu_eval(descent + rho / last * direction)
    found <- fold_blocks("descent_part", "+", A, b, x, direction)
    system$adjoint <- function(residual) found$products[, 1L]
    gradient <- found$products[, 1L] - damping * x
    settled <- isTRUE(euclidean_norm(gradient / system$scales) <= residual_rounding(system, x))
    point <- check_convergence(system, rule, x, sqrt(found$squares[1L]), settled)
    history <- c(history, point$norm)
    step <- sum(gradient * direction) / (found$squares[[2L]] + damping * sum(direction^2))
    ends <- c(
      iterations = length(history) > maxit, stagnation = settled, breakdown = !is.finite(step)
    )
    if (point$excess == 0 || any(ends)) {
      reason <- point$met %or% names(which.max(ends))
      return(list(point = point, history = history, reason = reason))
    }
    x <- gpu_eval(x + step * direction)
    gradient <- gradient - step * (found$products[, 2L] + damping * direction)
  }
}

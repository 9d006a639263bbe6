# Whether a point solves a system. No test here depends on the scales of the matrix's columns.

# The scale of an empty column, which can be divided by.
least_scale <- .Machine$double.xmin

# The length of each column of the matrix with its damping rows. That of a function is estimated.
column_scales <- function(system, damp) {
  A <- system$matrix
  unit <- max(system$norm, damp, least_scale)
  squared <- function(values) (abs(as_double_precision(values)) / unit)^2
  squares <- if (is.null(A)) {
    probes <- lapply(1:8, random_probe, count = length(system$b), type = system$type)
    Reduce(`+`, lapply(probes, function(probe) squared(system$adjoint(probe)))) / length(probes)
  } else if (is_sparse(A)) {
    line_sums(layout_by(A, TRUE), squared(layout_by(A, TRUE)$values))
  } else {
    reshaped(colSums(squared(A)))
  }
  gpu_eval(pmax(sqrt(squares + (damp / unit)^2) * unit, least_scale))
}

# With a tolerance of zero, the excess must still show progress.
tolerance_excess <- function(actual, allowed) {
  if (isTRUE(actual <= allowed)) 0 else max(actual / max(allowed, 1e-290), 1)
}

# The true residual at x, and its `excess` over what the rule allows: 0, or a factor. A point is
# `settled` if a recurrence has taken it for the least-squares solution.
check_convergence <- function(
  system,
  rule,
  x,
  residual = system$b - apply_map(system$forward, x),
  settled = FALSE
) {
  point <- list(x = x, residual = gpu_eval(residual))
  extent <- euclidean_norm(x)
  point$norm <- Mod(complex(real = euclidean_norm(point$residual), imaginary = rule$damp * extent))
  excesses <- c(residual = tolerance_excess(point$norm, rule$btol * system$size))
  if (!is.null(system$adjoint)) {
    gradient <- apply_map(system$adjoint, point$residual, TRUE) - rule$damp^2 * x
    gradient <- euclidean_norm(as_double_precision(gradient) / system$scales)
    point$cosine <- gradient / point$norm
    # A small residual is mostly rounding, and so is its direction.
    noise <- if (settled) min(10 * residual_rounding(system, x), rule$atol * system$size) else 0
    excesses[["least_squares"]] <- tolerance_excess(gradient, rule$atol * point$norm + noise)
  }
  excesses[is.na(excesses) | !is.finite(point$norm + extent)] <- Inf
  if (any(excesses == 0) && is_rounding_noise(system, rule, x, extent)) {
    excesses[] <- Inf
  }
  c(point, list(excess = min(excesses), met = if (any(excesses == 0)) names(which.min(excesses))))
}

# About the rounding error in the residual at x.
residual_rounding <- function(system, x) {
  terms <- euclidean_norm(as_double_precision(x) * (system$scales %or% column_scales(system, 0)))
  machine_epsilon(system$type) * (system$size + terms)
}

# Whether x is so large that a small residual could only be luck in the rounding.
is_rounding_noise <- function(system, rule, x, extent) {
  epsilon <- machine_epsilon(system$type)
  limit <- 100 * max(rule$btol, sqrt(epsilon)) * system$size
  isTRUE(epsilon * system$norm * extent > limit) && residual_rounding(system, x) > limit
}

# Runs the engine's solvers until the true residual agrees with them.

# These two are in the order of inst/kernels/sparse/job.h, which lacks the last reason.
solver_names <- c(
  cg = "CG", minres = "MINRES", bicgstab = "BiCGSTAB", gmres = "GMRES", lsqr = "LSQR", lsmr = "LSMR"
)
stop_reasons <- c(
  residual = "the residual is within the tolerance",
  least_squares = "the least-squares solution is within the tolerance",
  iterations = "the limit on iterations, 'maxit', was reached",
  condition = "the condition number passed 'conlim'", stagnation = "the residual stopped falling",
  breakdown = "breakdown, at a division by zero",
  indefinite = "breakdown, because the matrix is not positive definite",
  preconditioner = "breakdown, because the preconditioner is not positive definite",
  overflow = "breakdown, at a value that is not finite",
  singular = "the matrix is singular or nearly so; gpu_lsmr() finds least-squares solutions",
  range = "the solution is too large or too small for its type"
)

solve_iteratively <- function(method, A, b, maxit, x0, preconditioner, progress, rule) {
  force(rule)
  if (is_blocks(A)) {
    return(blocks_solution(method, A, b, maxit, x0, preconditioner, progress, rule))
  }
  b <- solver_vector(b, "b")
  x0 <- if (!is.null(x0)) solver_vector(x0, "x0")
  system <- linear_system(A, b, x0, method %in% c("lsqr", "lsmr"))
  maxit <- iteration_limit(maxit, system$columns)
  preconditioner <- check_preconditioner(preconditioner, system)
  size <- finite_norm(b, "b")
  if (!is.null(x0)) {
    finite_norm(solver_vector(x0, "x0", system$columns), "x0")
  }
  # A power of two brings b near 1 without rounding, so that squares neither overflow nor underflow.
  reach <- if (is_single(system$type)) 125 else 1020
  unit <- 2^max(min(round(log2(size)), reach), -reach)
  system$b <- gpu_eval(cast(b, system$type) / unit)
  system$size <- size / unit
  if (!is.null(system$adjoint)) {
    system$scales <- column_scales(system, rule$damp)
  }
  start <- if (is.null(x0) || size == 0) {
    check_convergence(system, rule, cast(recycle(0, system$columns), system$type), system$b)
  } else {
    check_convergence(system, rule, cast(x0, system$type) / unit)
  }
  report <- progress_reporter(progress, method, system$size)
  if (start$excess > 0) {
    system$preconditioner <- build_preconditioner(preconditioner, system, method, rule$damp)
  }
  found <- run_until_true(method, system, rule, start, maxit, report)
  solution_of(method, found, system, unit)
}

iteration_limit <- function(maxit, columns) {
  min(trunc(check_number(maxit %or% max(20 * columns, 1000), "maxit", TRUE)), 2^52)
}

# Rounding parts a recurrence from the true residual, and starting again brings them together.
run_until_true <- function(method, system, rule, start, maxit, report) {
  point <- start
  history <- point$norm
  reason <- if (is.finite(point$norm)) "iterations" else "overflow"
  tightening <- 1
  failures <- 0L
  first <- NULL
  while (point$excess > 0 && length(history) <= maxit && reason == "iterations") {
    done <- length(history) - 1
    run <- run_method(method, system, rule, point, maxit - done, tightening, report(done))
    first <- first %or% run
    history <- c(history, run$residuals)
    failures <- failures + !(run$point$excess < point$excess / 2)
    if (!is.finite(run$point$norm)) {
      reason <- "overflow"
      break
    }
    point <- run$point
    reason <- run$reason
    if (reason %in% c("residual", "least_squares")) {
      reason <- if (failures < 2L) "iterations" else "stagnation"
      tightening <- tightening / min(2 * point$excess, 100)
    } else if (failures < 2L && may_recover(method, reason)) {
      reason <- "iterations"
    }
  }
  history[[length(history)]] <- point$norm
  found <- list(point = point, history = history, reason = point$met %or% reason)
  if (point$excess > 0 && method %in% c("minres", "gmres") && length(first$residuals) > 0L) {
    found <- before_divergence(found, first, system, function(iterations) {
      run_method(method, system, rule, start, iterations, 1, NULL)$point
    })
  }
  found
}

may_recover <- function(method, reason) {
  reason == "singular" || (reason == "breakdown" && method == "bicgstab")
}

# With no solution to find, MINRES and GMRES reach the least residual, and then rounding throws x
# far away while their recurrences go on falling. Runs repeat exactly, so `point_after` can go back
# to where the first one `run` had done its useful work.
before_divergence <- function(found, run, system, point_after) {
  slack <- 1.001
  is_true <- function(point, iterations) isTRUE(point$norm <= slack * run$residuals[[iterations]])
  last <- length(run$residuals)
  diverged <- !is_true(run$point, last)
  if (
    found$point$norm <= sqrt(machine_epsilon(system$type)) * system$size ||
      (!diverged && run$reason == "iterations")
  ) {
    return(found)
  }
  trusted <- if (diverged) 1L else last
  while (last - trusted > 1L) {
    middle <- min((trusted + last) %/% 2L, 2L * trusted)
    if (is_true(point_after(middle), middle)) trusted <- middle else last <- middle
  }
  useful <- which.max(run$residuals <= slack * run$residuals[[trusted]])
  point <- if (length(useful) == 1L) point_after(useful)
  if (!isTRUE(point$norm <= slack^2 * found$point$norm)) {
    return(found)
  }
  reason <- point$met %or% if (diverged) "singular" else found$reason
  list(point = point, history = c(found$history[seq_len(useful)], point$norm), reason = reason)
}

run_method <- function(method, system, rule, point, iterations, tightening, report) {
  epsilon <- machine_epsilon(system$type)
  atol <- max(tightening * rule$atol, epsilon / 100)
  run <- .Call(
    C_run_solver,
    list(
      method = match(method, names(solver_names)) - 1L, forward = system$forward,
      adjoint = system$adjoint, preconditioner = system$preconditioner, b = system$b, x = point$x,
      residual = point$residual, residual_norm = point$norm, iterations = iterations,
      threshold = max(tightening * rule$btol, epsilon / 100) * system$size,
      slope = atol * slope_unit(system), slope_share = atol / (point$cosine %or% 1),
      conlim = rule$conlim %or% (0.1 / epsilon), damp = rule$damp,
      restart = min(rule$restart, system$columns, iterations), report = report
    )
  )
  reason <- names(stop_reasons)[[run$stop]]
  point <- check_convergence(system, rule, run$x, settled = reason == "least_squares")
  list(point = point, residuals = run$residuals, reason = reason)
}

# The engine's gradient is that of the preconditioned matrix, whose columns are at least this long.
slope_unit <- function(system) {
  if (is.null(system$scales) || is.function(system$preconditioner)) {
    Inf
  } else if (is.null(system$preconditioner)) {
    min(ifelse(system$scales > least_scale, system$scales, Inf))
  } else {
    1
  }
}

# For the iterations done before a run, gives what the engine is to call during it.
progress_reporter <- function(progress, method, size) {
  seconds <- if (is.numeric(progress)) {
    check_number(progress, "progress")
  } else if (check_flag(progress, "progress")) {
    2
  }
  if (is.null(seconds)) {
    return(function(before) NULL)
  }
  last <- seconds_now()
  function(before) {
    function(iterations, residual) {
      if (seconds_now() - last >= seconds) {
        last <<- seconds_now()
        message(sprintf(
          "%s: iteration %.0f, relative residual %.2e", solver_names[[method]], before + iterations,
          residual / size
        ))
      }
    }
  }
}

solution_of <- function(method, found, system, unit) {
  x <- gpu_eval(found$point$x * unit)
  # The solution may overflow or underflow as it is scaled back.
  lost <- euclidean_norm(x / unit - found$point$x)
  if (!isTRUE(lost == 0 || lost <= machine_epsilon(system$type) * euclidean_norm(found$point$x))) {
    found$point$excess <- Inf
    found$reason <- "range"
    found$history[[length(found$history)]] <- NaN
  }
  iterations <- length(found$history) - 1L
  result <- list(
    x = reshaped(x, list(names = system$labels)),
    converged = found$point$excess == 0, iterations = iterations,
    reason = stop_reasons[[found$reason]],
    residuals = if (system$size > 0) found$history / system$size else 0,
    method = solver_names[[method]]
  )
  if (!result$converged) {
    message <- sprintf(
      "%s did not converge in %.0f iterations: %s; the relative residual is %.3g", result$method,
      iterations, result$reason, result$residuals[[iterations + 1L]]
    )
    warning(warningCondition(message, class = "cuarray_convergence_warning"))
  }
  structure(result, class = "gpu_solution")
}

array_glm_fit <- function(
  x,
  y,
  weights = rep.int(1, nobs),
  start = NULL,
  etastart = NULL,
  mustart = NULL,
  offset = rep.int(0, nobs),
  family = gaussian(),
  control = list(),
  intercept = TRUE,
  singular.ok = TRUE
) {
  nobs <- NROW(y)
  given <- list(
    x = frame_as_matrix(x), y = y, weights = if (!missing(weights)) weights, start = start,
    etastart = etastart, mustart = mustart, offset = if (!missing(offset)) offset
  )
  if (is.factor(y) && is.list(family) && isTRUE(grepl("binomial$", family$family))) {
    given$y <- `names<-`(y != levels(y)[[1L]], names(y))
  }
  if (is_operand(given$x)) {
    given$x <- as_column_matrix(given$x)
  }
  if (nobs == 0L || !call_with(can_fit, given)) {
    options <- list(
      family = family, control = control, intercept = intercept, singular.ok = singular.ok
    )
    return(call_with(checked_on_host, c("glm.fit", given, options)))
  }
  control <- with_error_class("argument", do.call(glm.control, control))
  model <- glm_model(given, family)
  model$first <- first_glm_point(model)
  fit <- reweighted_least_squares(model, control, singular.ok)
  warn_of_glm(fit, family)
  glm_result(model, fit, family, check_flag(intercept, "intercept"))
}

# The data as bare doubles on the device, the family's functions, and what was said of the start.
# The loop reaches the data only through `point_at`, `problem_at` and `is_valid`.
glm_model <- function(given, family) {
  exempt <- c("start", if (length(given$offset) == 1L) "offset")
  call_with(require_same_rows, given[!names(given) %in% exempt])
  x <- as_gpu(given$x)
  bare <- function(values, default = NULL) {
    values <- values %or% default
    if (!is.null(values)) rep(cast(values, "double", NULL), length.out = nrow(x))
  }
  functions <- device_family(family)
  variables <- list(
    x = x, y = as_gpu(given$y), weights = bare(given$weights, 1), offset = bare(given$offset, 0),
    nobs = nrow(x), start = given$start, etastart = given$etastart, mustart = given$mustart
  )
  initial <- initialise_family(family, variables)
  if (NCOL(initial$y) != 1L) {
    stop_cuarray("shape", "'y' must have one column for this family, not ", NCOL(initial$y))
  }
  list(
    x = x, design = bare_matrix(x), y = bare(initial$y), weights = bare(initial$weights),
    offset = variables$offset, trials = initial$n, family = functions,
    labels = if (is.matrix(given$y)) rownames(given$y) else names(given$y), response = initial$y,
    prior_weights = if (!is.double(given$weights) && NCOL(given$y) == 1L) given$weights,
    start = given$start, etastart = bare(given$etastart),
    mustart = bare(given$mustart, initial$mustart), point_at = glm_point,
    problem_at = working_problem, is_valid = is_valid_point
  )
}

first_glm_point <- function(model) {
  if (is.null(model$etastart) && !is.null(model$start)) {
    if (length(model$start) != ncol(model$x)) {
      stop_cuarray(
        "shape", "length of 'start' should equal ", ncol(model$x), ", not ", length(model$start)
      )
    }
    point <- glm_point(model, bare_matrix(model$start))
  } else {
    point <- glm_point(model, NULL, model$etastart %or% model$family$linkfun(model$mustart))
  }
  if (!is_valid_point(model, point)) {
    stop_cuarray("numerical", "cannot find valid starting values: please specify some")
  }
  point
}

is_valid_point <- function(model, point) isTRUE(model$family$valid(point$eta, point$mu))

glm_point <- function(
  model,
  coefficients,
  eta = reshaped(model$design %*% coefficients) + model$offset
) {
  mu <- model$family$linkinv(eta)
  deviance <- sum(model$family$dev.resids(model$y, mu, model$weights))
  list(coefficients = coefficients, eta = eta, mu = mu, deviance = deviance)
}

working_weights <- function(model, point) {
  variance <- model$family$variance(point$mu)
  slope <- model$family$mu.eta(point$eta)
  weighted <- model$weights > 0
  if (!isTRUE(all(!weighted | (variance != 0 & !is.na(slope))))) {
    stop_cuarray("numerical", "0s or NAs in V(mu), or NAs in d(mu)/d(eta)")
  }
  informative <- weighted & slope != 0
  weights <- where(informative, model$weights * slope^2 / variance, 0)
  list(slope = slope, informative = informative, weights = weights)
}

# The weighted least-squares problem whose solution is the next step from a point.
working_problem <- function(model, point, may_be_empty = FALSE) {
  working <- working_weights(model, point)
  if (!may_be_empty && !any(working$informative)) {
    stop_cuarray("numerical", "no observations are informative")
  }
  if (!isTRUE(all(working$weights >= 0))) {
    stop_cuarray("numerical", "the working weights are negative or NA")
  }
  response <- point$eta - model$offset + (model$y - point$mu) / working$slope
  c(weighted_problem(model$x, response, working$weights), working["weights"])
}

# Halves the step from the last point until the new one is acceptable.
shortened_step <- function(model, last, point, control, acceptable, why) {
  if (acceptable(point)) {
    return(point)
  }
  if (is.null(last$coefficients)) {
    stop_cuarray(
      "numerical", "no valid set of coefficients has been found: please supply starting values"
    )
  }
  warning("step size truncated", why, call. = FALSE)
  for (halving in seq_len(control$maxit)) {
    point <- model$point_at(model, (point$coefficients + last$coefficients) / 2)
    if (acceptable(point)) {
      if (control$trace) {
        cat("Step halved: new deviance = ", point$deviance, "\n", sep = "")
      }
      return(c(point, boundary = TRUE))
    }
  }
  stop_cuarray("numerical", "cannot correct step size")
}

reweighted_least_squares <- function(model, control, singular.ok) {
  tol <- min(1e-07, control$epsilon / 1000)
  point <- model$first
  for (iteration in seq_len(control$maxit)) {
    last <- point
    problem <- model$problem_at(model, last)
    solved <- least_squares(problem$x, problem$y, tol)
    if (!all(is.finite(solved$coefficients))) {
      stop_cuarray("numerical", "non-finite coefficients at iteration ", iteration)
    }
    require_full_rank(solved, singular.ok)
    point <- model$point_at(model, solved$coefficients)
    if (control$trace) {
      cat("Deviance = ", point$deviance, " Iterations - ", iteration, "\n", sep = "")
    }
    finite <- function(point) is.finite(point$deviance)
    point <- shortened_step(model, last, point, control, finite, " due to divergence")
    valid <- function(point) model$is_valid(model, point)
    point <- shortened_step(model, last, point, control, valid, ": out of bounds")
    change <- abs(point$deviance - last$deviance) / (0.1 + abs(point$deviance))
    converged <- isTRUE(change < control$epsilon)
    if (converged) {
      break
    }
  }
  c(
    point,
    list(
      problem = problem, solved = solved, tol = tol, iterations = iteration, converged = converged
    )
  )
}

warn_of_glm <- function(fit, family) {
  near <- 10 * .Machine$double.eps
  concerns <- c(
    "algorithm did not converge" = !fit$converged,
    "algorithm stopped at boundary value" = isTRUE(fit$boundary),
    "fitted probabilities numerically 0 or 1 occurred" = identical(family$family, "binomial") &&
      any(fit$mu > 1 - near | fit$mu < near),
    "fitted rates numerically 0 occurred" = identical(family$family, "poisson") &&
      any(fit$mu < near)
  )
  for (concern in names(concerns)[concerns]) {
    warning("glm.fit: ", concern, call. = FALSE)
  }
}

# The square factor R, which has ones on its diagonal below the last row of a wide problem.
glm_triangle <- function(factored, labels) {
  square <- identity_matrix(ncol(factored), ncol(factored), "double")
  rows <- seq_len(min(dim(factored)))
  square[rows, ] <- factored[rows, , drop = FALSE]
  reshaped(triangular_part(square), list(dim = dim(square), dimnames = list(labels, labels)))
}

glm_result <- function(model, fit, family, intercept) {
  functions <- model$family
  named <- function(values) reshaped(values, list(names = bare_labels(model$labels)))
  like_response <- function(values) {
    `names<-`(reshaped(values, plain_attributes(model$response)), model$labels)
  }
  null_mean <- if (intercept) {
    sum(model$weights * model$y) / sum(model$weights)
  } else {
    functions$linkinv(model$offset)
  }
  by_case <- list(
    residuals = like_response((model$y - fit$mu) / functions$mu.eta(fit$eta)),
    fitted.values = named(fit$mu), linear.predictors = named(fit$eta),
    weights = named(fit$problem$weights),
    prior.weights = named(model$prior_weights %or% model$weights), y = like_response(model$response)
  )
  overall <- list(
    aic = functions$aic(model$y, model$trials, fit$mu, model$weights, fit$deviance),
    null.deviance = sum(functions$dev.resids(model$y, null_mean, model$weights)),
    cases = sum(model$weights != 0)
  )
  assembled_glm(fit, family, colnames(model$x), by_case, overall, intercept)
}

assembled_glm <- function(fit, family, labels, by_case, overall, intercept) {
  solved <- fit$solved
  details <- solved$details()
  attributes <- list(dim = NULL, dimnames = fit$problem$attributes$dimnames)
  decomposition <- fit_decomposition(solved, details, attributes, fit$tol)
  effect_labels <- effect_names(solved, labels, nrow(details$effects))
  list(
    coefficients = reshaped(
      reported_coefficients(solved, fit$coefficients), list(names = bare_labels(labels))
    ),
    residuals = by_case$residuals, fitted.values = by_case$fitted.values,
    effects = reshaped(details$effects, list(names = effect_labels)),
    R = glm_triangle(details$qr, labels[solved$pivot]), rank = solved$rank,
    qr = structure(decomposition[c("qr", "rank", "qraux", "pivot", "tol")], class = "qr"),
    family = family, linear.predictors = by_case$linear.predictors, deviance = fit$deviance,
    aic = overall$aic + 2 * solved$rank, null.deviance = overall$null.deviance,
    iter = fit$iterations, weights = by_case$weights, prior.weights = by_case$prior.weights,
    df.residual = overall$cases - solved$rank, df.null = overall$cases - intercept, y = by_case$y,
    converged = fit$converged, boundary = isTRUE(fit$boundary)
  )
}

# glm.fit() on blocks. One pass judges a point and condenses the next step's problem, so the loop
# for arrays takes one pass for each iteration.

blocks_glm_fit <- function(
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
  device_family(family)
  if (is.factor(y) && isTRUE(grepl("binomial$", family$family))) {
    y <- `names<-`(y != levels(y)[[1L]], names(y))
  }
  data <- fit_blocks(list(
    x = x, y = y, weights = if (!missing(weights)) weights, etastart = etastart,
    mustart = mustart, offset = if (!missing(offset)) offset
  ))
  data$x <- as_column_matrix(data$x)
  control <- with_error_class("argument", do.call(glm.control, control))
  model <- list(
    data = data, settings = list(family = serializable_family(family), start = start),
    point_at = blocks_point, problem_at = blocks_working_problem,
    is_valid = function(model, point) point$valid
  )
  model$first <- blocks_point(model, NULL)
  # The family has now said what it thinks of the data.
  model$settings$quiet <- TRUE
  fit <- reweighted_least_squares(model, control, singular.ok)
  blocks_glm_result(model, fit, family, check_flag(intercept, "intercept"))
}

# A family's functions share a frame, which may hold the caller's frame and so its data. Each gets a
# copy of just the variables that it names.
serializable_family <- function(family) {
  family$simulate <- NULL
  family[] <- lapply(family, function(part) {
    home <- if (typeof(part) == "closure") environment(part)
    if (
      !is.null(home) && !identical(home, topenv(home)) && identical(parent.env(home), topenv(home))
    ) {
      used <- intersect(
        setdiff(all.names(as.call(c(quote(c), formals(part), body(part)))), names(formals(part))),
        ls(home, all.names = TRUE)
      )
      environment(part) <- list2env(mget(used, home), parent = topenv(home))
    }
    part
  })
  family
}

# Calls `f(name, ..., settings, the data by name)`.
with_glm_data <- function(f, model, ...) {
  call_with(f, c(list(...), list(settings = model$settings), model$data))
}

block_model <- function(settings, ...) {
  given <- c(list(...), list(start = settings$start))
  if (isTRUE(settings$quiet)) {
    suppressWarnings(glm_model(given, settings$family))
  } else {
    glm_model(given, settings$family)
  }
}

# NULL stands for the starting point.
block_point <- function(model, coefficients) {
  if (is.null(coefficients)) first_glm_point(model) else glm_point(model, coefficients)
}

point_part <- function(coefficients, settings, ...) {
  model <- block_model(settings, ...)
  if (length(model$y) == 0L) {
    stop_cuarray("argument", "0 (non-NA) cases")
  }
  point <- block_point(model, coefficients)
  valid <- is_valid_point(model, point)
  totals <- if (is.null(coefficients)) {
    c(
      rows = length(model$y), cases = sum(model$weights != 0), weight = sum(model$weights),
      response = sum(model$weights * model$y), grouped = sum(model$trials > 1)
    )
  }
  # This is last, so that it runs while the next block is read. A fault in it matters only if the
  # loop goes on from this point.
  triangle <- if (valid && is.finite(point$deviance) || is.null(coefficients)) {
    tryCatch(
      qr_triangle(working_problem(model, point, may_be_empty = TRUE)[c("x", "y")]),
      cuarray_numerical_error = conditionMessage
    )
  }
  list(
    triangle = if (is_array(triangle)) triangle, deviance = point$deviance, valid = valid,
    fault = if (is.character(triangle)) triangle, totals = totals
  )
}

blocks_point <- function(model, coefficients) {
  rules <- c("merge_triangles", "+", "&", "union", "+")
  point <- with_glm_data(fold_blocks, model, "point_part", rules, coefficients)
  start <- model$settings$start
  point$coefficients <- coefficients %or%
    (if (!is.null(start) && is.null(model$data$etastart)) bare_matrix(start))
  c(point, list(from = coefficients))
}

blocks_working_problem <- function(model, point) {
  if (!is.null(point$fault) || is.null(point$triangle)) {
    stop_cuarray("numerical", point$fault[1L] %or% "no observations are informative")
  }
  c(condensed_problem(point$triangle, block_columns(model$data$x)), list(from = point$from))
}

# How each family's AIC divides among blocks. Its dispersion is the deviance over a `total`, and it
# adds a constant for that parameter.
aic_totals <- c(gaussian = "rows", Gamma = "weight", inverse.gaussian = "weight")

block_aic <- function(model, mu, deviance, totals, name) {
  if (isTRUE(name %in% names(aic_totals))) {
    own <- c(rows = length(mu), weight = sum(model$weights))[[aic_totals[[name]]]]
    share <- own / totals[[aic_totals[[name]]]]
    if (share == 0) {
      0
    } else {
      model$family$aic(model$y, model$trials, mu, model$weights, deviance * share) - 2 + 2 * share
    }
  } else if (identical(name, "binomial") && totals[["grouped"]] > 0) {
    # A row of no weight tells the family that some rows have several trials.
    model$family$aic(
      c(model$y, 0), c(as_gpu(model$trials), 2), c(mu, 0.5), c(model$weights, 0), deviance
    )
  } else if (isTRUE(grepl("^(binomial|poisson)$|^Negative Binomial", name))) {
    model$family$aic(model$y, model$trials, mu, model$weights, deviance)
  } else {
    NA_real_
  }
}

closing_part <- function(fit, totals, intercept, settings, ...) {
  model <- block_model(settings, ...)
  mu <- glm_point(model, fit$coefficients)$mu
  null_mean <- if (intercept) {
    totals[["response"]] / totals[["weight"]]
  } else {
    model$family$linkinv(model$offset)
  }
  list(
    aic = block_aic(model, mu, fit$deviance, totals, settings$family$family),
    null_deviance = sum(model$family$dev.resids(model$y, null_mean, model$weights)), mu = range(mu)
  )
}

# One of the parts of a fit that have a value for each row.
glm_cases <- function(part, coefficients, settings, ...) {
  model <- block_model(settings, ...)
  if (part %in% c("y", "prior")) {
    return(reshaped(if (part == "y") model$response else model$prior_weights %or% model$weights))
  }
  point <- block_point(model, coefficients)
  switch(
    part,
    eta = point$eta,
    mu = point$mu,
    residuals = (model$y - point$mu) / model$family$mu.eta(point$eta),
    weights = working_weights(model, point)$weights
  )
}

blocks_glm_result <- function(model, fit, family, intercept) {
  totals <- model$first$totals
  closing <- with_glm_data(
    fold_blocks, model, "closing_part", c("+", "+", "range"), fit[c("coefficients", "deviance")],
    totals, intercept
  )
  warn_of_glm(c(fit, closing["mu"]), family)
  x <- model$data$x
  y <- model$data$y
  # Made-up rows might not suit the family, so these are recorded with no prototype.
  cases <- function(part, coefficients = fit$coefficients) {
    plan <- with_glm_data(
      function(...) join_plans("glm_cases", list(...)), model, part, coefficients
    )
    new_blocks(plan$steps, plan$partition, list(type = "double"), y@plan$row_names, plan$leases)
  }
  fit$problem$attributes <- list(dimnames = labels_or_null(list(NULL, x@plan$like$names)))
  by_case <- list(
    residuals = cases("residuals"), fitted.values = cases("mu"), linear.predictors = cases("eta"),
    weights = cases("weights", fit$problem$from), prior.weights = cases("prior"), y = cases("y")
  )
  overall <- list(
    aic = closing$aic, null.deviance = closing$null_deviance,
    cases = integer_if_fits(totals[["cases"]])
  )
  assembled_glm(fit, family, x@plan$like$names, by_case, overall, intercept)
}

# Whole R functions that are differentiated, mapped or replayed, in the form that workloads.R
# describes. peers_functions.py has them in JAX.

logistic_loss <- function(par, design, event) {
  link <- design %*% par
  sum(par^2) / 2 + sum(log1p(exp(link)) - event * link)
}

# Negative binomial counts with a random intercept for each group.
counts_loss <- function(par, dose, count, group) {
  effects <- par[-(1:4)]
  expected <- exp(par[1] + par[2] * dose + effects[group])
  -sum(dnbinom(count, exp(par[3]), mu = expected, log = TRUE)) -
    sum(dnorm(effects, sd = exp(par[4]), log = TRUE))
}

process_loss <- function(par, gaps, response) {
  covariance <- exp(par[1]) * exp(-gaps / exp(par[2]))
  diag(covariance) <- diag(covariance) + exp(par[3])
  root <- chol(covariance)
  sum(backsolve(root, response, transpose = TRUE)^2) / 2 + sum(log(diag(root)))
}

# Normal components with diagonal covariances. Each has a column of means, log precisions and a
# log weight.
mixture_loss <- function(par, points) {
  par <- matrix(par, 33)
  means <- par[1:16, ]
  precisions <- exp(par[17:32, ])
  weights <- par[33, ] - log(sum(exp(par[33, ])))
  constants <- weights + colSums(par[17:32, ] - means^2 * precisions) / 2
  terms <- sweep(points %*% (means * precisions) - points^2 %*% precisions / 2, 2, constants, "+")
  largest <- apply(terms, 1, max)
  -sum(log(rowSums(exp(terms - largest))) + largest)
}

# The error is the value's, once a difference quotient has borne out the gradient.
gradient_group <- function(name, loss, inputs) {
  error <- function(result, par, ...) {
    direction <- result$gradient / sqrt(sum(result$gradient^2))
    slope <- (loss(par + 1e-5 * direction, ...) - loss(par - 1e-5 * direction, ...)) / 2e-5
    stopifnot(abs(slope / sum(result$gradient * direction) - 1) < 1e-6)
    abs(result$value / do.call(loss, as_host(list(par, ...))) - 1)
  }
  workload <- list(
    run = gpu_gradient(loss), on_host = "par", plain = FALSE, planned = TRUE, error = error
  )
  list(inputs = inputs, workloads = `names<-`(list(workload), name))
}

logistic_inputs <- function(rows, columns) {
  function() {
    list(
      par = rnorm(columns) / 10, design = matrix(rnorm(rows * columns), rows),
      event = as.double(runif(rows) < 0.5)
    )
  }
}

# A map whose first slices base R checks, by `reference`.
checked_map <- function(run, reference, ...) {
  list(run = run, reference = reference, part = function(result) result[1:200], ...)
}

welch_statistics <- function(levels, treated) {
  apply(levels, 1, function(row) {
    difference <- mean(row[treated]) - mean(row[!treated])
    difference / sqrt(var(row[treated]) / sum(treated) + var(row[!treated]) / sum(!treated))
  })
}

outlyingness <- function(levels) {
  apply(levels, 1, function(row) max(abs(row - median(row))) / mad(row))
}

kalman_likelihoods <- function(series, transition, loading) {
  apply(series, 2, function(observations) {
    state <- numeric(4)
    covariance <- diag(4)
    likelihood <- 0
    for (observed in observations) {
      state <- drop(transition %*% state)
      covariance <- transition %*% covariance %*% t(transition) + diag(0.1, 4)
      gain <- drop(covariance %*% loading)
      variance <- sum(loading * gain) + 1
      innovation <- observed - sum(loading * state)
      state <- state + gain * innovation / variance
      covariance <- covariance - outer(gain, gain) / variance
      likelihood <- likelihood + dnorm(innovation, 0, sqrt(variance), log = TRUE)
    }
    likelihood
  })
}

metropolis_chains <- function(par, design, event) {
  gpu_replicate(4096, {
    loss <- logistic_loss(par, design, event)
    for (step in 1:1000) {
      candidate <- par + rnorm(length(par), sd = 0.04)
      candidate_loss <- logistic_loss(candidate, design, event)
      if (log(runif(1)) < loss - candidate_loss) {
        par <- candidate
        loss <- candidate_loss
      }
    }
    par
  })
}

# Replicates cannot equal base R's, so their centres and spreads are compared with what is expected.
replicates_like <- function(result, centres, spreads) {
  result <- rbind(result)
  stopifnot(
    abs(rowMeans(result) - centres) < spreads / 5, abs(apply(result, 1, sd) / spreads - 1) < 0.1
  )
  NA
}

like_fit <- function(result, fit) {
  replicates_like(result, coef(fit), sqrt(diag(vcov(fit))))
}

function_groups <- list(
  gradient_group("grad_logistic", logistic_loss, logistic_inputs(581012, 55)),
  gradient_group("grad_small", logistic_loss, logistic_inputs(1000, 10)),
  gradient_group("grad_counts", counts_loss, function() {
    list(
      par = c(0.5, 0.1, 1, 0, rnorm(1e5) / 10), dose = normals(1e7),
      count = as.double(rpois(1e7, 2)), group = sample(1e5, 1e7, TRUE)
    )
  }),
  gradient_group("grad_process", process_loss, function() {
    places <- runif(4096)
    list(par = c(0, -3, -2), gaps = outer(places, places, "-")^2, response = rnorm(4096))
  }),
  gradient_group("grad_mixture", mixture_loss, function() {
    list(par = rnorm(33 * 32) / 10, points = normal_matrix(1e6, 16))
  }),
  list(
    inputs = function() list(levels = normal_matrix(1e6, 60), treated = rep(c(TRUE, FALSE), 30)),
    workloads = list(
      map_rows = checked_map(
        welch_statistics, function(levels, ...) welch_statistics(levels[1:200, ], ...),
        on_host = "treated"
      ),
      map_robust = checked_map(outlyingness, function(levels) outlyingness(levels[1:200, ]))
    )
  ),
  list(
    inputs = function() list(x = rnorm(1e4), y = rnorm(1e4), design = normal_matrix(1e4, 20)),
    workloads = list(
      map_permutations = list(
        run = function(x, y) gpu_replicate(1e4, cor(x, sample(y))), plain = FALSE,
        error = function(result, x, y) replicates_like(result, 0, 0.01)
      ),
      map_bootstrap = list(
        run = function(design, y) {
          gpu_replicate(2000, {
            rows <- sample(nrow(design), replace = TRUE)
            drop(solve(crossprod(design[rows, ]), crossprod(design[rows, ], y[rows])))
          })
        },
        plain = FALSE,
        error = function(result, design, y) like_fit(result, lm(as_host(y) ~ as_host(design) - 1))
      )
    )
  ),
  list(
    inputs = logistic_inputs(1000, 10),
    workloads = list(map_chains = list(
      run = metropolis_chains, on_host = "par", plain = FALSE,
      error = function(result, par, design, event) {
        like_fit(result, glm(as_host(event) ~ as_host(design) - 1, binomial))
      }
    ))
  ),
  list(
    inputs = function() {
      list(
        series = normal_matrix(500, 1e5), transition = diag(0.8, 4) + 0.02,
        loading = c(1, 0.5, 0, 0.2)
      )
    },
    workloads = list(map_kalman = checked_map(
      kalman_likelihoods, function(series, ...) kalman_likelihoods(series[, 1:200], ...),
      on_host = c("transition", "loading"), planned = TRUE
    ))
  ),
  list(
    inputs = loop_groups[[1L]]$inputs,
    workloads = lapply(
      `names<-`(loop_groups[[1L]]$workloads, c("jit_factorise", "jit_descent")),
      function(loop) list(run = gpu_jit(loop$run), plain = loop$run, planned = TRUE)
    )
  )
)

# Loops of steps too small to hide the cost of a call, in the form that workloads.R describes.

# Lee and Seung's multiplicative updates for a non-negative factorisation.
factorise <- function(target, left, right, steps) {
  for (step in seq_len(steps)) {
    right <- right * crossprod(left, target) / (crossprod(left) %*% right + 1e-9)
    left <- left * tcrossprod(target, right) / (left %*% tcrossprod(right) + 1e-9)
  }
  left %*% right
}

# Proximal gradient descent for a logistic lasso.
descend <- function(start, design, event, steps) {
  for (step in seq_len(steps)) {
    moved <- start - drop(crossprod(design, plogis(design %*% start) - event)) / nrow(design)
    start <- sign(moved) * pmax(abs(moved) - 0.005, 0)
  }
  start
}

loop_groups <- list(list(
  inputs = function() {
    list(
      target = abs(normal_matrix(1000, 200)), left = abs(normal_matrix(1000, 10)),
      right = abs(normal_matrix(10, 200)), start = normals(50) / 10,
      design = normal_matrix(5000, 50), event = as.double(runif(5000) < 0.5)
    )
  },
  workloads = list(
    loop_factorise = list(
      steps = 2000, run = function(target, left, right) factorise(target, left, right, 2000)
    ),
    loop_descent = list(
      steps = 5000, run = function(start, design, event) descend(start, design, event, 5000)
    )
  )
))

# A random smooth program on vectors of six, which has a branch, a loop and an assignment.
random_vector_code <- function(depth) {
  if (depth == 0L) {
    return(pick_one(expression(x, v, v, w, x[c(2, 2, 6, 1, 3, 3)], rev(v))))
  }
  form <- pick_one(expression(
    A + B, A - B, A * B, A / (2 + B^2), sin(A), tanh(A), log1p(exp(A)), plogis(A, B),
    pmax(A, B + 0.1),
    ifelse(A > 0.05, B, -B / 2), cumsum(A) / 3, sort(A + 1:6 / 100), A - mean(B),
    A / sqrt(1 + sum(B^2)),
    drop(m %*% A), c(t(matrix(A, 2))), c(A[1:2], 1, B[4:6]), rep(rowSums(matrix(A, 3)), 2),
    solve(diag(6) + tcrossprod(A), B), replace(A, c(5, 2), B[1]), dnorm(A, B, 2, log = TRUE),
    if (sum(A) > 0.05) B else cos(B), A * max(B) / 2, A + sum(B[B > 0.05]) / 4
  ))
  parts <- list(A = random_vector_code(depth - 1L), B = random_vector_code(depth - 1L))
  do.call(substitute, list(form, lapply(parts, function(part) call("(", part))))
}

random_vector_function <- function(scope) {
  eval(envir = scope, bquote(function(x) {
    v <- x / 2
    for (round in 1:2) {
      v <- tanh(.(random_vector_code(2L)))
      v[round] <- sum(.(random_vector_code(1L))) / 6
    }
    sum(.(random_vector_code(2L)) * w)
  }))
}

test_that("random programs agree with R when replayed and mapped, and with numDeriv", {
  for (seed in 1:30) {
    set.seed(seed)
    w <- rnorm(6)
    m <- matrix(rnorm(36), 6) / 2
    f <- random_vector_function(environment())
    points <- matrix(rnorm(6 * 4), 6)
    replayed <- gpu_jit(f)
    expected <- base::apply(points, 2L, f)
    expect_equal(base::apply(points, 2L, replayed), expected, label = paste("seed", seed))
    near <- points[, 1L] + matrix(rnorm(6 * 40), 6) / 200
    expect_mapped(f, near, 2L, tolerance = 1e-8, label = paste("seed", seed))
    expect_gradient(f, points[, 1L], second = seed %% 5L == 0L, label = paste("seed", seed))
  }
})
